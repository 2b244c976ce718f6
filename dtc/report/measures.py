"""Plain measures of a sample of the series, from which every word about the clusters is made.

They come from the data alone, not from the model, so they describe any recipe's clusters.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import extent, stretch
from dtc.report.explanation import sample_rows

SAMPLE_SERIES = 1000
SAMPLE_VALUES = 2**19
FEWEST = (3, 12)  # that stand for a cluster, however rare: of very long series, and of others
CURVE_POINTS = 64
BANDS = 12
SHORTEST_TEXTURE = 16  # steps
IN_STEP = 0.6  # series rise and fall together if their mean keeps this share of their swing
WIDE = 20  # positive numbers span orders of magnitude if the large are so many times the small
NEGLIGIBLE = 0.01  # of a usual swing: what rounding leaves of level and size in normalised data


@dataclass(frozen=True)
class Measures:
    rows: np.ndarray  # (m,) of the data
    clusters: np.ndarray  # (m,)
    weights: np.ndarray  # (m,) the share of all series that each stands for
    observed: np.ndarray  # (m,) how many values each has
    lengths: np.ndarray  # (m,) in steps
    series: np.ndarray  # (m, channels, length) complete, and stretched to one length

    @classmethod
    def of(cls, dataset: Dataset, clusters: np.ndarray) -> Self:
        size = min(SAMPLE_SERIES, SAMPLE_VALUES // dataset.values[0].size)
        each = 8 * SAMPLE_VALUES // (dataset.values[0].size * (int(clusters.max()) + 1))
        rows = sample_rows(clusters, size, int(np.clip(each, *FEWEST)))
        own = clusters[rows]
        weights = np.bincount(clusters)[own] / np.bincount(own)[own] / len(clusters)
        given = dataset.values[rows].astype(np.float64)
        width = given.shape[2]
        lengths = extent(given)[1] + 1 if dataset.times is None else np.full(len(rows), width)
        length = max(2, int(np.median(lengths)))
        series = given[..., :length].copy()
        uneven = np.isnan(series).any(axis=2) | (lengths != length)[:, None]
        for row, channel in np.argwhere(uneven):
            series[row, channel] = stretch(given[row, channel, : lengths[row]], length)
        return cls(rows, own, weights, np.sum(~np.isnan(given), axis=(1, 2)), lengths, series)

    @cached_property
    def level(self) -> np.ndarray:
        """(m, channels): the mean."""
        return self.series.mean(axis=2)

    @cached_property
    def size(self) -> np.ndarray:
        """(m, channels): the range, from the lowest value to the highest."""
        return np.ptp(self.series, axis=2)

    @cached_property
    def unit(self) -> np.ndarray:
        """The series, each from 0 at its lowest to 1 at its highest."""
        return ratio(self.series - self.series.min(axis=2, keepdims=True), self.size[..., None])

    @cached_property
    def shape(self) -> np.ndarray:
        """The series, z-scored."""
        return z_scored(self.unit)

    @cached_property
    def curve(self) -> np.ndarray:
        """The shapes, averaged down to a few points."""
        return binned(self.shape, CURVE_POINTS)

    @cached_property
    def power(self) -> np.ndarray:
        """(m, channels, frequencies): the share of the variance at 1, 2, ... cycles per series."""
        power = np.abs(np.fft.rfft(self.shape)[..., 1:]) ** 2
        return ratio(power, power.sum(axis=2, keepdims=True))

    @cached_property
    def in_ratios(self) -> np.ndarray:
        """(channels,): whether the series are positive, and differ by orders of magnitude."""
        small, large = np.quantile(self.level, (0.1, 0.9), axis=0)
        return (self.series.min(axis=(0, 2)) >= 0) & (small > 0) & (large > WIDE * small)

    @cached_property
    def moves(self) -> np.ndarray:
        """The changes from step to step, z-scored. Those of positive series count as ratios."""
        positive = self.series.min(axis=(0, 2), keepdims=True) > 0
        changes = np.diff(np.log(self.series, out=self.series.copy(), where=positive), axis=2)
        return z_scored(ratio(changes, np.abs(changes).max(axis=2, keepdims=True)))

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        """For each aspect in which the series differ, (m, channels, any): near means alike."""
        features = {
            "level": self._comparable(self.level),
            "size": self._comparable(self.size),
            "timing": self.curve,
            "changes": self.moves,
        }
        if self.series.shape[2] >= SHORTEST_TEXTURE:
            features["texture"] = self._texture()
        return {name: one for name, one in features.items() if np.ptp(one, axis=0).max() > 1e-9}

    def differs(self, numbers: np.ndarray) -> np.ndarray:
        """(channels,): whether the series' levels or sizes differ by more than rounding."""
        return np.ptp(numbers, axis=0) > NEGLIGIBLE * np.median(self.size, axis=0)

    def _comparable(self, numbers: np.ndarray) -> np.ndarray:
        """Levels or sizes, in ratios where those fit, with an equal say for each channel."""
        small = np.quantile(numbers, 0.1, axis=0)
        scaled = np.where(self.in_ratios, np.arcsinh(ratio(numbers, small)), numbers)
        scaled = ratio(scaled - scaled.min(axis=0), np.ptp(scaled, axis=0))
        return (z_scored(scaled.T).T * self.differs(numbers))[..., None]

    def _texture(self) -> np.ndarray:
        """What is the same wherever it occurs: the spectrum, and the spread of the values."""
        edges = np.unique(np.geomspace(1, self.power.shape[2], BANDS).astype(int)) - 1
        bands = np.sqrt(np.add.reduceat(self.power, edges, axis=2))
        values = binned(np.sort(self.shape, axis=2), 8)
        return np.concatenate([bands, values / np.sqrt(values.shape[2])], axis=2)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero where `bottom` is."""
    return top / np.where(bottom > 0, bottom, np.inf)


def z_scored(values: np.ndarray) -> np.ndarray:
    """Along the last axis, for values near 1 in size. What only rounding varies becomes zero."""
    deviation = values.std(axis=-1, keepdims=True)
    return ratio(values - values.mean(axis=-1, keepdims=True), deviation * (deviation > 1e-9))


def bin_starts(length: int, most: int) -> np.ndarray:
    return np.linspace(0, length, min(length, most), endpoint=False).astype(int)


def binned(values: np.ndarray, most: int) -> np.ndarray:
    """Means over at most so many stretches of the last axis."""
    starts = bin_starts(values.shape[-1], most)
    return np.add.reduceat(values, starts, axis=-1) / np.diff(starts, append=values.shape[-1])
