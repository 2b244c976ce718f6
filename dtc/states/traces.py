"""A recording as traces: one number a step, in which a change of state shows as a switch."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from dtc.states.blocks import block_size
from dtc.states.cleaning import rounding, steadied, without_blips
from dtc.states.profile import Profiler

FEWEST_STEPS = 16  # in a trace
SMOOTH_REST = 0.02  # the share of its variance that a pure cycle keeps once it is taken out
WORDS = -1  # stands for a direction among the words, where other traces have a number


class Observed(NamedTuple):
    """A recording in a model's units."""

    x: np.ndarray  # (channels, steps), NaN in long gaps
    even: np.ndarray  # (steps,): a mask of those in which rhythms are read
    seams: np.ndarray  # the steps that follow a gap

    def spelled(self, channels: np.ndarray) -> np.ndarray:
        """A mask of the steps that have words."""
        return self.even & ~np.isnan(self.x)[channels].any(axis=0)

    def for_words(self, channels: np.ndarray) -> np.ndarray:
        steps = self.spelled(channels)
        return np.array([without_blips(self.x[channel][steps]) for channel in channels])

    def moves(self, channel: int, lag: int = 1) -> np.ndarray:
        """(steps,): the size of the change over `lag` even steps."""
        sizes, values = np.full_like(self.x[channel], np.nan), self.x[channel][self.even]
        sizes[self.even] = np.abs(values - np.append(values[lag:][:lag], values)[: len(values)])
        return sizes


@dataclass
class Traces:
    """Numbered: each channel's level, each one's roughness, and with several their mean roughness.

    A trace is NaN where it says nothing.
    """

    observed: Observed
    usual_move: np.ndarray  # (channels,): the mean change from step to step, in the fit
    full: np.ndarray  # the channels that words read
    profiler: Profiler

    def __len__(self) -> int:
        return 2 * len(self.observed.x) + (len(self.observed.x) > 1)

    def trace(self, number: int, direction: np.ndarray | None = None) -> np.ndarray:
        if number != WORDS:
            count = len(self.observed.x)
            return self.levels[number] if number < count else self.roughness[number - count]
        trace = np.full(len(self.spelled), np.nan, np.float32)
        if steps := int(self.spelled.sum()):
            trace[self.spelled] = (self.words @ direction).repeat(self.size)[:steps]
        return trace

    @cached_property
    def levels(self) -> list[np.ndarray]:
        levels = list(self.observed.x)
        for index, channel in enumerate(levels):
            values = channel[seen := ~np.isnan(channel)]
            if len(values) >= FEWEST_STEPS and (steady := steadied(values)) is not values:
                levels[index] = channel.copy()
                levels[index][seen] = steady
        return levels

    @cached_property
    def roughness(self) -> list[np.ndarray]:
        rough = [np.log1p(self.observed.moves(i) / one) for i, one in enumerate(self.usual_move)]
        return [*rough, reduce(np.add, (rough[i] for i in self.full)) / len(self.full)]

    @cached_property
    def noise(self) -> list[float]:
        """For each trace, a change that is only rounding."""
        return [rounding(x[~np.isnan(x)]) for x in self.observed.x] + [0] * len(self)

    @cached_property
    def smooth(self) -> bool:
        """Whether cycles and drifts are all there is. Words then show only how they are sampled."""
        x, levels = self.observed.x, self.levels
        return all(np.nanvar(levels[i]) <= SMOOTH_REST * np.nanvar(x[i]) for i in self.full)

    @cached_property
    def spelled(self) -> np.ndarray:
        return self.observed.spelled(self.full)

    @cached_property
    def signal(self) -> np.ndarray:
        """(channels, steps): what the words read."""
        return self.observed.for_words(self.full)

    @cached_property
    def size(self) -> int:
        return block_size(int(self.spelled.sum()))

    @cached_property
    def words(self) -> np.ndarray:
        """(blocks, features)."""
        return self.profiler(self.signal, self.size)

    def is_level(self, number: int) -> bool:
        """Whether this trace is a channel's level."""
        return 0 <= number < len(self.observed.x)

    def windows(self, blocks: np.ndarray, width: int) -> np.ndarray:
        """(..., channels, width): the samples around these places, which count blocks of words."""
        steps = (blocks * self.size).astype(int)[..., None] + np.arange(width) - width // 2
        return np.moveaxis(self.signal.take(steps, axis=1, mode="clip"), 0, -2)

    @cached_property
    def middles(self) -> np.ndarray:
        """The step in the middle of each block of words."""
        middles = np.arange(len(self.words)) * self.size + self.size // 2
        return np.flatnonzero(self.spelled).take(middles, mode="clip")
