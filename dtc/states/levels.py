"""Levels, which words cannot see. A level counts if it steps, and not if it drifts.

Each channel has two: that of its values, and that of their roughness. Here both are "channels".
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from dtc.states.blocks import Means, block_means, joined, run_edges
from dtc.states.sharp import sharp_changes

RATIO, RARITY = 9, 20  # as `sharp_changes` takes them; a straight drift has a ratio of 4
STEP = 2  # as a feature: more than the words that a step itself spells can blur
SPIKE = 10  # deviations from the running median, past which a value is clipped
APART = 5  # two levels differ by this many times the channel's wander around them
CERTAIN = 30  # a step of this many counts, however large the others are
LEAST_STEP = 0.3  # else it must be this share of the channel's largest,
LEAST_CLARITY = 0.75  # and its channel nearly as clear as the clearest


class Levels(NamedTuple):
    """How each channel's level becomes a feature, in which its smallest step is `STEP`."""

    low: np.ndarray  # (channels,)
    high: np.ndarray
    gain: np.ndarray  # 0 if the channel does not step

    def features(self, means: np.ndarray) -> np.ndarray:
        """(blocks, channels that step), from the blocks' means (blocks, channels)."""
        return ((means.clip(self.low, self.high) - self.low) * self.gain)[:, self.gain > 0]


def block_heights(x: np.ndarray, size: int) -> np.ndarray:
    """(blocks, 2 × channels): the mean of each channel of `x`, and then the roughness of each."""
    roughness = (np.log1p(np.abs(np.diff(channel, prepend=channel[:1]))) for channel in x)
    return np.column_stack([block_means(values, size) for values in chain(x, roughness)])


def find_levels(means: np.ndarray, shortest: int) -> tuple[Levels, np.ndarray]:
    """The levels of the blocks' means (blocks, channels), and those means with only their steps."""
    stepped, clarity = np.zeros(means.shape), np.zeros(means.shape[1])
    for channel, values in enumerate(means.T):
        stepped[:, channel], clarity[channel] = _steps(values, shortest)
    stepped[:, clarity < min(CERTAIN, LEAST_CLARITY * clarity.max())] = 0
    smallest = [np.diff(np.unique(channel)).min(initial=np.inf) for channel in stepped.T]
    return Levels(stepped.min(axis=0), stepped.max(axis=0), STEP / np.array(smallest)), stepped


def level_cuts(stepped: np.ndarray) -> np.ndarray:
    return np.unique(np.concatenate([run_edges(channel)[1:-1] for channel in stepped.T]))


def _steps(values: np.ndarray, shortest: int) -> tuple[np.ndarray, float]:
    """One channel as a few levels, and its largest step in units of its wander around them."""
    usual = median_filter(values, shortest)
    values = values.clip(usual - SPIKE, usual + SPIKE)
    means = Means(values[:, None])
    edges = joined(sharp_changes(means, shortest, RATIO, RARITY), len(values))
    lengths, heights = np.diff(edges), means.between(edges)[:, 0]

    def wander(levels: np.ndarray, run: float) -> float:
        """Around the runs' `levels`, over a quarter of a run of this length."""
        rest = values - levels.repeat(lengths)
        return float(uniform_filter1d(rest, max(1, int(run / 4))).std()) + 1e-6

    noise = wander(heights, float(np.median(lengths)))
    certain = len(heights) > 2 and np.median(np.abs(np.diff(heights))) > CERTAIN * noise
    group = heights.argsort().argsort()  # the runs' levels, numbered upwards
    while group.max():
        levels = np.bincount(group, heights * lengths) / np.bincount(group, lengths)
        gaps = np.diff(levels)
        if gaps.min() > max(APART * noise, min(LEAST_STEP * gaps.max(), CERTAIN * noise)):
            # Joining levels adds to the wander, and chance fakes a brief level most easily.
            briefest = (np.bincount(group, lengths) / np.bincount(group)).min()
            actual = noise if certain else wander(levels[group], briefest)
            if gaps.min() > APART * actual:
                return levels[group].repeat(lengths), gaps.max() / actual
        group[group > gaps.argmin()] -= 1
    return np.zeros(len(values)), 0
