"""Views: different descriptions of the same series. Each can see groups that the others miss."""

from collections.abc import Sequence

import numpy as np

from dtc.data.centring import centred
from dtc.features.uneven import SPARSE_POINTS, rhythm_units
from dtc.features.words import TAPS, Scale, Sums, run_means
from dtc.recipes.multiscale.likeness import PATTERN_VIEWS, POINTWISE, Likeness

VIEWS = (*PATTERN_VIEWS, "values")
WORDS = 64  # over all scales
MAX_POINTS = 1024  # in the view of the values, over all channels
MAX_POINTS_ALONE = 16384  # where it is the only view
FAR = 10  # times the typical size, past which a series is drawn in


def views_for(by: str, length: int) -> tuple[str, ...]:
    if by in POINTWISE or (by == "samples" and length <= SPARSE_POINTS):
        return ("values",)
    return PATTERN_VIEWS if by == "pattern" else VIEWS


class Describer:
    """Series in the user's units to the features (b, size) of each of its views."""

    def __init__(
        self, channels: int, length: int, views: Sequence[str], by: str, words: int = WORDS
    ) -> None:
        self.views, self.device = list(views), "cpu"
        self.likeness = Likeness(by, channels, length)
        alone = len(views_for(by, length)) == 1
        self.scales = [] if alone else _scales(channels, length, words, "sized words" in views)
        most = MAX_POINTS_ALONE if alone else MAX_POINTS
        self.points = min(length, max(8, most // channels))
        # `radius` is a typical series' distance from the centre, and `deviation` from its own mean.
        self.centre, self.radius, self.deviation = np.ones((3, channels, 1))

    def slots(self) -> dict[str, tuple[object, str]]:
        """The owner and attribute of each array, by its name in a saved model."""
        units = ("centre", "radius", "deviation")
        slots: dict[str, tuple[object, str]] = {name: (self, name) for name in units}
        slots["likeness.floors"] = self.likeness, "floors"
        if drift := self.likeness.drift:
            slots |= {f"drift.{name}": (drift.projection, name) for name in drift.projection.ARRAYS}
            slots |= {f"drift.{name}": (drift, name) for name in ("units", "response")}
        for place, scale in enumerate(self.scales):
            names = ("channels", "kernels", "thresholds")
            slots |= {f"layers.{place}.{name}": (scale, name) for name in names}
        return {name: slot for name, slot in slots.items() if getattr(*slot).size}

    def draw(self, x: np.ndarray, random: np.random.Generator) -> None:
        """Measure units on `x`, by medians so that no outlier sets them, and draw the kernels."""
        self.likeness.fit(x)
        x = self.likeness(x)
        self.centre = np.median(x.mean(axis=2, keepdims=True), axis=0)
        self.radius, self.deviation = _typical_size(x - self.centre), _typical_size(centred(x))
        if self.likeness.by == "level":  # channels in unlike units count alike
            self.radius *= _deviation((x[..., :1] - self.centre) / self.radius)
        if self.likeness.by == "period":
            self.radius = rhythm_units(x[..., 0])[:, None]
        shapes = self.shapes(x)
        for scale in self.scales:
            scale.draw(x.shape[1], random)
            scale.set_thresholds(shapes, random)

    def shapes(self, x: np.ndarray) -> np.ndarray:
        """What the kernels read: each series, as `likeness` has left it, about its own mean."""
        return _drawn_in(centred(x) / self.deviation)

    def __call__(self, x: np.ndarray) -> dict[str, np.ndarray]:
        x, features = self.likeness(x), {}
        if self.scales:
            shapes, sums = self.shapes(x), Sums()
            pooled = [scale.pool(shapes, self.device, sums) for scale in self.scales]
            words, peaks, sized = (np.concatenate(p, axis=1) for p in zip(*pooled, strict=True))
            for block in (words, np.maximum(peaks, 0, out=peaks), sized):
                np.sqrt(block, out=block)
            fine = words[:, : words.shape[1] // 2]
            features = {"words": words, "fine words": fine, "sized words": sized, "peaks": peaks}
        return {
            view: features[view] if view in features else self._values(x) for view in self.views
        }

    def _values(self, x: np.ndarray) -> np.ndarray:
        values = _drawn_in((x - self.centre) / self.radius)
        if self.points < x.shape[2]:
            edges = np.arange(self.points + 1) * x.shape[2]
            values = run_means(values, edges[:-1] // self.points, -(-edges[1:] // self.points))
        return values.reshape(len(x), -1)


def _scales(channels: int, length: int, words: int, sized: bool) -> list[Scale]:
    """Dilations 1, 2, 4, ... while a kernel fits. With `sized`, the finer half have thresholds."""
    octaves = max(1, ((length - 1) // (TAPS - 1)).bit_length())
    words = round(words / (2 * min(octaves, 8)))
    return [
        Scale(channels, 2 ** (place // 2), place % 2 == 1, words, sized and place < octaves)
        for place in range(2 * octaves)
    ]


def _typical_size(x: np.ndarray) -> np.ndarray:
    """(channels, 1): the median size of the series that are not zero, or 1 if all are."""
    sizes = np.abs(x).mean(axis=2).T
    return np.array([[np.median(own[own > 0]) if own.any() else 1.0] for own in sizes])


def _deviation(levels: np.ndarray) -> np.ndarray:
    """Of levels (n, channels, 1), of which the extremes count for less; 1 if there is none."""
    deviation = levels.clip(*np.quantile(levels, [0.02, 0.98], axis=0)).std(axis=0)
    return np.where(deviation > 0, deviation, 1)


def _drawn_in(x: np.ndarray) -> np.ndarray:
    """As float32, with far outliers brought near, lest they take over the principal components."""
    excess = np.maximum(np.abs(x).mean(axis=(1, 2), keepdims=True) / FAR, 1)
    return (x * ((1 + np.log(excess) / FAR) / excess)).astype(np.float32)
