"""Plain measures of the series, from which every word about the clusters is made.

Each is taken on the file's own values, with nothing filled in, stretched or scaled. They do not
come from the model, so they describe any recipe's clusters.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import extent
from dtc.report.arithmetic import mean, nonzero, run_means, z_scored
from dtc.report.clock import Clock
from dtc.report.explanation import sample_rows
from dtc.report.rhythm import periods
from dtc.report.sketches import band_edges

SAMPLE_SERIES, SAMPLE_VALUES = 5000, 2**22  # beyond either, a sample is measured
FEWEST = (3, 30)  # that stand for a cluster, however rare: of very long series, and of others
CURVE_POINTS = 96
WIDE = 20  # positive numbers span orders of magnitude if the large are so many times the small


class Measures:
    """Unless it says otherwise, a measure is (series, channels)."""

    def __init__(self, dataset: Dataset, groupings: Iterable[np.ndarray]) -> None:
        room, rows = SAMPLE_VALUES // dataset.values[0].size, []
        for clusters in groupings:
            fewest = int(np.clip(room // (int(clusters.max()) + 1), *FEWEST))
            rows.append(sample_rows(clusters, min(SAMPLE_SERIES, room), fewest))
        self.dataset, self.clock = dataset, Clock.of(dataset)
        self.rows = np.unique(np.concatenate(rows))
        self.values = dataset.values[self.rows].astype(np.float64)
        self.level = mean(self.values)
        self.lowest = np.fmin.reduce(self.values, axis=2)
        self.size = np.fmax.reduce(self.values, axis=2) - self.lowest
        first, last, self.observed = extent(self.values)
        self.lengths = last - first + 1
        self.ragged = dataset.times is None and last.min() < 0.8 * last.max()
        self._curves: dict[str, np.ndarray] = {}

    @cached_property
    def positive(self) -> np.ndarray:
        """(channels,): whether a channel is never negative, so that its ratios mean something."""
        return self.lowest.min(axis=0) >= 0

    @cached_property
    def in_ratios(self) -> np.ndarray:
        """(channels,): whether the series are positive, and differ by orders of magnitude."""
        small, large = np.quantile(self.level, (0.1, 0.9), axis=0)
        return self.positive & (small > 0) & (large > WIDE * small)

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The first value and the last."""
        known = ~np.isnan(self.values)
        steps = known.argmax(axis=2), -1 - known[..., ::-1].argmax(axis=2)
        first, last = (np.take_along_axis(self.values, at[..., None], 2)[..., 0] for at in steps)
        return first, last

    @cached_property
    def above(self) -> np.ndarray:
        """The share of the values that lie above the series' mean."""
        return np.sum(self.values > self.level[..., None], 2) / np.sum(~np.isnan(self.values), 2)

    @cached_property
    def crossing(self) -> np.ndarray:
        """The mean number of steps between two crossings of the mean. NaN if there are none."""
        sides = np.where(np.isnan(self.values), np.nan, self.values > self.level[..., None])
        return 1 / nonzero(mean(np.abs(np.diff(sides))))

    @cached_property
    def period(self) -> np.ndarray:
        """(series,) in steps, or NaN."""
        return periods(self.values)

    @cached_property
    def changes(self) -> np.ndarray:
        """(series, channels, length - 1): since the value before, as a share of it if positive."""
        steps = np.where(np.isnan(self.values), 0, np.arange(self.values.shape[2]))
        before = np.take_along_axis(self.values, np.maximum.accumulate(steps, axis=2), 2)[..., :-1]
        relative = (self.lowest > 0).all(axis=0)[:, None]
        return (self.values[..., 1:] - before) / np.where(relative, before, 1)

    def curves(self, clock: Clock) -> np.ndarray:
        """(series, channels, few): the z-scored series on this clock, averaged by stretch."""
        if clock.title not in self._curves:
            shapes = z_scored(clock.fold(self.values))
            self._curves[clock.title] = run_means(shapes, curve_edges(clock)[:-1])
        return self._curves[clock.title]


def curve_edges(clock: Clock) -> np.ndarray:
    return band_edges(len(clock.values), CURVE_POINTS)
