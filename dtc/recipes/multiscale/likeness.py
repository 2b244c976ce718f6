"""What "alike" means: how the series are prepared, and which views then read them."""

import numpy as np

from dtc.data.series import z_normalize
from dtc.recipes.multiscale.drift import Drift

WIDE_SPAN = 30  # between small and large positive values, from which ratios replace differences
ROUNDING = 1e-12  # a deviation below this share of the values' size counts as none
PRINTED = 1e-5  # likewise a mean, as in series that were centred and then saved as text

# These compare series step by step, so the view of the values is their only one.
POINTWISE = ("curve", "level", "changes", "period")
PATTERN_VIEWS = ("words", "fine words", "sized words", "peaks")


class Likeness:
    """Removes from series (b, channels, length) what `by` says to ignore."""

    def __init__(self, by: str, channels: int, length: int) -> None:
        self.by = by
        self.drift = Drift(channels, length) if by == "recurring" else None
        # For each channel, the size below which ratios give way to differences. 0: no ratios.
        self.floors = np.zeros((channels if by in ("level", "changes") else 0, 1))

    def fit(self, x: np.ndarray) -> None:
        if len(self.floors):
            compared = _level(x) if self.by == "level" else x
            self.floors = np.array([[_floor(channel)] for channel in compared.swapaxes(0, 1)])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self.drift:
            return self.drift(x)
        if self.by == "level":
            return np.broadcast_to(self._in_ratios(_level(x)), x.shape)
        if self.by == "changes":
            values = self._in_ratios(x)
            return np.pad(_standardised(np.diff(values), values), ((0, 0), (0, 0), (1, 0)))
        return _standardised(x, x) if self.by in ("curve", "pattern") else x

    def _in_ratios(self, x: np.ndarray) -> np.ndarray:
        # asinh is the logarithm for large values, and still has an answer at zero and below.
        ratios = self.floors > 0
        return np.where(ratios, np.arcsinh(x / np.where(ratios, self.floors, 1)), x)


def _level(x: np.ndarray) -> np.ndarray:
    mean = x.mean(axis=2, keepdims=True)
    return np.where(np.abs(mean) > PRINTED * np.abs(x).mean(axis=2, keepdims=True), mean, 0)


def _floor(values: np.ndarray) -> float:
    positive = np.sort(values[values > 0])
    if (values < 0).any() or len(positive) == 0:
        return 0.0
    spared = len(positive) // 50  # so that no outlier decides
    if positive[-1 - spared] < WIDE_SPAN * positive[spared]:
        return 0.0
    return float(positive[0]) / (100 if len(positive) == values.size else 1)


def _standardised(x: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Zero mean and unit deviation. What varies only by the rounding of `source` becomes zeros."""
    size = np.abs(source).max(axis=2, keepdims=True)
    return z_normalize(x) * (np.ptp(x, axis=2, keepdims=True) > ROUNDING * size)
