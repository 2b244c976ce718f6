"""What "alike" means: how the series are prepared, and which views then read them."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.centring import centred

WIDE_SPAN = 30  # between small and large positive values, from which ratios replace differences
ROUNDING = 1e-12  # a deviation below this share of the values' size counts as none
PRINTED = 1e-5  # likewise a mean, as in series that were centred and then saved as text

# These compare series step by step, so the view of the values is their only one.
POINTWISE = ("curve", "level", "changes")
PATTERN_VIEWS = ("words", "fine words", "sized words", "peaks")


class Likeness(nn.Module):
    """Removes from series (b, channels, length) what `by` says to ignore."""

    # For each channel, the size below which ratios give way to differences. 0: no ratios at all.
    floors: Tensor

    def __init__(self, by: str, channels: int) -> None:
        super().__init__()
        self.by = by
        floors = torch.zeros(channels, 1, dtype=torch.float64)
        self.register_buffer("floors", floors, persistent=by in ("level", "changes"))

    def fit(self, x: Tensor) -> None:
        if self.by in ("level", "changes"):
            compared = _level(x) if self.by == "level" else x
            for floor, channel in zip(self.floors, compared.unbind(dim=1), strict=True):
                floor.fill_(_floor(channel.flatten()))

    def forward(self, x: Tensor) -> Tensor:
        if self.by == "level":
            return self._in_ratios(_level(x)).expand_as(x)
        if self.by == "changes":
            values = self._in_ratios(x)
            return F.pad(_standardised(values.diff(), values), (1, 0))
        return x if self.by == "auto" else _standardised(x, x)

    def _in_ratios(self, x: Tensor) -> Tensor:
        # asinh is the logarithm for large values, and still has an answer at zero and below.
        return torch.where(self.floors > 0, torch.asinh(x / self.floors), x)


def _level(x: Tensor) -> Tensor:
    mean = x.mean(dim=2, keepdim=True)
    return mean.where(mean.abs() > PRINTED * x.abs().mean(dim=2, keepdim=True), 0)


def _floor(values: Tensor) -> float:
    positive = values[values > 0].sort().values
    if (values < 0).any() or len(positive) == 0:
        return 0.0
    spared = len(positive) // 50  # so that no outlier decides
    if positive[-1 - spared] < WIDE_SPAN * positive[spared]:
        return 0.0
    return float(positive[0]) / (100 if len(positive) == len(values) else 1)


def _standardised(x: Tensor, source: Tensor) -> Tensor:
    """Zero mean and unit deviation. What varies only by the rounding of `source` becomes zeros."""
    size = source.abs().amax(dim=2, keepdim=True)
    x = centred(x / size.where(size > 0, 1))
    deviation = x.std(dim=2, correction=0, keepdim=True)
    return torch.where(deviation > ROUNDING, x / deviation, 0)
