"""Views: different descriptions of the same series. Each can see groups that the others miss."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.centring import centred
from dtc.recipes.multiscale.likeness import PATTERN_VIEWS, POINTWISE, Likeness
from dtc.recipes.multiscale.words import Pooled, SizedScale, make_scales

MAX_POINTS = 1024  # in the view of the values, over all channels
MAX_POINTS_ALONE = 16384  # where it is the only view
THRESHOLD_SERIES = 64
FAR = 10  # times the typical size, past which a series is drawn in


def root(x: Tensor) -> Tensor:
    """The square root, in place. `sqrt` is several times slower where most entries are zero."""
    return x.rsqrt_().reciprocal_()


def _words(scales: list[Pooled]) -> Tensor:
    return root(torch.cat([scale.words for scale in scales], dim=1))


def _sized_words(scales: list[Pooled]) -> Tensor:
    return root(torch.cat([s.sized_words for s in scales if s.sized_words is not None], dim=1))


def _peaks(scales: list[Pooled]) -> Tensor:
    return root(torch.cat([scale.peaks for scale in scales], dim=1).clamp_min_(0))


class View(NamedTuple):
    features: Callable[[list[Pooled]], Tensor] | None  # None: the series itself
    fine: bool = False  # reads the finer half of the scales alone
    standardise: bool = False


VIEWS = {
    "words": View(_words, standardise=True),
    "fine words": View(_words, fine=True),
    "sized words": View(_sized_words, fine=True),
    "peaks": View(_peaks),
    "values": View(None),
}


def views_for(by: str) -> tuple[str, ...]:
    return ("values",) if by in POINTWISE else PATTERN_VIEWS if by == "pattern" else tuple(VIEWS)


class Describer(nn.Module):
    """Series in the user's units to the features (b, size) of each of its views."""

    centre: Tensor
    radius: Tensor  # a typical series' distance from the centre
    deviation: Tensor  # and from its own mean

    def __init__(self, channels: int, length: int, views: Sequence[str], by: str = "auto") -> None:
        super().__init__()
        self.views = list(views)
        self.likeness = Likeness(by, channels)
        self.scales = (
            [] if by in POINTWISE else make_scales(channels, length, "sized words" in views)
        )
        self.layers = nn.ModuleList(self.scales)
        most = MAX_POINTS_ALONE if by in POINTWISE else MAX_POINTS
        self.points = min(length, max(8, most // channels))
        for name in ("centre", "radius", "deviation"):
            self.register_buffer(name, torch.ones(channels, 1, dtype=torch.float64))

    def draw(self, x: Tensor, generator: torch.Generator) -> None:
        """Measure units on `x`, by medians so that no outlier sets them, and draw the kernels."""
        self.likeness.fit(x)
        x = self.likeness(x)
        self.centre.copy_(x.mean(dim=2, keepdim=True).median(dim=0).values)
        self.radius.copy_(_typical_size(x - self.centre))
        self.deviation.copy_(_typical_size(centred(x)))
        for scale in self.scales:
            scale.draw(x.shape[1], generator)
        shapes = self.shapes(x[:: -(-len(x) // THRESHOLD_SERIES)])
        for scale in self.scales:
            if isinstance(scale, SizedScale):
                scale.set_thresholds(shapes, generator)

    def shapes(self, x: Tensor) -> Tensor:
        """What the kernels read: each series, as `likeness` has left it, about its own mean."""
        return _drawn_in(centred(x) / self.deviation)

    def pool(self, x: Tensor, fine: bool = False) -> list[Pooled]:
        shapes = self.shapes(x)
        return [scale(shapes) for scale in self.scales[: self._count(fine)]]

    def forward(self, x: Tensor) -> dict[str, Tensor]:
        x, views = self.likeness(x), [VIEWS[name] for name in self.views]
        fine = [view.fine for view in views if view.features]
        pooled = self.pool(x, all(fine)) if fine else []
        features = (
            view.features(pooled[: self._count(view.fine)]) if view.features else self._values(x)
            for view in views
        )
        return {name: block.flatten(1) for name, block in zip(self.views, features, strict=True)}

    def _count(self, fine: bool) -> int:
        return len(self.scales) // 2 if fine else len(self.scales)

    def _values(self, x: Tensor) -> Tensor:
        return F.adaptive_avg_pool1d(_drawn_in((x - self.centre) / self.radius), self.points)


def _typical_size(x: Tensor) -> Tensor:
    """(channels, 1): the median size of the series that are not zero, or 1 if all are."""
    sizes = x.abs().mean(dim=2, keepdim=True)
    return sizes.where(sizes > 0, torch.nan).nanmedian(dim=0).values.nan_to_num(1)


def _drawn_in(x: Tensor) -> Tensor:
    """As float32, with far outliers brought near, lest they take over the principal components."""
    excess = (x.abs().mean(dim=(1, 2), keepdim=True) / FAR).clamp_min(1)
    return (x * ((1 + excess.log() / FAR) / excess)).float()
