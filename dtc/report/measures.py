"""Plain measures of the series, from which every word about the clusters is made.

Each is taken on the file's own values, with nothing filled in, stretched or scaled. They do not
come from the model, so they describe any recipe's clusters.
"""

from functools import cached_property

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import extent
from dtc.report.arithmetic import mean, means_at, nonzero, z_scored
from dtc.report.rhythm import periods
from dtc.report.views import views_of

SAMPLE_SERIES, SAMPLE_VALUES = 5000, 2**22  # beyond either, a sample is measured
FEWEST = (3, 30)  # that stand for a cluster, however rare: of very long series, and of others
WIDE = 20  # positive numbers span orders of magnitude if the large are so many times the small


class Measures:
    """Unless it says otherwise, a measure is (series, channels)."""

    def __init__(self, dataset: Dataset, groupings: dict[str, np.ndarray]) -> None:
        room, rows = SAMPLE_VALUES // dataset.values[0].size, []
        for clusters in groupings.values():
            fewest = int(np.clip(room // (int(clusters.max()) + 1), *FEWEST))
            rows.append(sample_rows(clusters, min(SAMPLE_SERIES, room), fewest))
        self.dataset, self.rows = dataset, np.unique(np.concatenate(rows))
        self.views = views_of(dataset, [*groupings])
        self.values = dataset.values[self.rows].astype(np.float64)
        own = self.values if dataset.sample_values is None else dataset.sample_values[self.rows]
        self.level, self.lowest = mean(own), np.fmin.reduce(own, axis=2)
        self.size = np.fmax.reduce(own, axis=2) - self.lowest
        sides = np.where(np.isnan(own), np.nan, own > self.level[..., None])
        self.above = mean(sides)  # the share of the values that lie above the mean
        # The mean steps between two crossings of the mean. Uneven samples miss most of those.
        self.crossing = 1 / nonzero(mean(np.abs(np.diff(sides))) * (own is self.values))
        first, last, self.observed = extent(self.values)
        self.lengths = last - first + 1
        self.ragged = dataset.times is None and last.min() < 0.8 * last.max()
        # For each channel: whether it is never negative, and also spans orders of magnitude.
        small, large = np.quantile(self.level, (0.1, 0.9), axis=0)
        self.positive = self.lowest.min(axis=0) >= 0
        self.in_ratios = self.positive & (small > 0) & (large > WIDE * small)
        # In each view, the z-scored series, averaged down to a few points.
        scored = ((view, z_scored(view.values[self.rows] + 0.0)) for view in self.views)
        self.curves = {view: means_at(own, view.stretches) for view, own in scored}

    @cached_property
    def period(self) -> np.ndarray:
        """(series,) in steps, or NaN."""
        found = self.views[-1].periods
        return periods(self.values) if found is None else found[self.rows]

    @cached_property
    def changes(self) -> np.ndarray:
        """(series, channels, length - 1): since the value before, as a share of it if positive."""
        steps = np.where(np.isnan(self.values), 0, np.arange(self.values.shape[2]))
        before = np.take_along_axis(self.values, np.maximum.accumulate(steps, axis=2), 2)[..., :-1]
        relative = (self.lowest > 0).all(axis=0)[:, None]
        return (self.values[..., 1:] - before) / np.where(relative, before, 1)


def sample_rows(clusters: np.ndarray, size: int, fewest: int) -> np.ndarray:
    """`size` random rows, and more where a cluster would have under `fewest`."""
    shuffled = np.random.default_rng(0).permutation(len(clusters))
    few = [shuffled[clusters[shuffled] == cluster][:fewest] for cluster in np.unique(clusters)]
    return np.unique(np.concatenate([shuffled[:size], *few]))
