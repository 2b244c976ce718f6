"""The states of a recording: found, and found again."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from dtc import storage
from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.states import cleaning
from dtc.states.blocks import block_means, held
from dtc.states.cleaning import BRIDGED, Units
from dtc.states.division import Division, divide, without_slivers
from dtc.states.profile import FEATURES, Profiler
from dtc.states.switches import Switch
from dtc.states.traces import FEWEST_STEPS, Observed, Traces

UNKNOWN = -1
WINDOW, WINDOWS = 16, 3  # so many windows in a row, each of so many steps, make a stretch unknown
LAGS = (1, 8)  # over which a window's changes are measured
FLAT = 0.01  # of the usual change: a window with less is as good as flat
ROUGHER = 0.7  # the log of the factor by which they may pass those of a state, at least


@dataclass
class Model:
    units: Units
    pace: float  # of the steps in which rhythms are read, in usual steps
    usual_move: np.ndarray  # as `Traces` takes these three
    full: np.ndarray
    profiler: Profiler
    min_steps: int
    divisions: list[Division]
    numbers: np.ndarray  # the number by which each state is shown
    limits: np.ndarray  # (states, measures, 2): outside these, a window is in no known state

    @classmethod
    def fit(
        cls, recording: Dataset, n_states: int | None, min_steps: int, random: np.random.Generator
    ) -> tuple[Self, np.ndarray]:
        """The model, and the state of each step."""
        units = cleaning.units_of(x := _values(recording))
        observed, kept, pace = _observed(units.scaled(x), recording.times, None)
        require_steps(int(kept.sum()), max(FEWEST_STEPS, (n_states or 1) * min_steps))
        moves = [np.nansum(observed.moves(channel)) for channel in range(len(x))]
        usual_move = np.array(moves) / np.float32(observed.even.sum()) + 1e-9
        full = cleaning.full_channels(observed.x)
        profiler = Profiler.fit(observed.for_words(full), random)
        traces = Traces(observed, usual_move, full, profiler)
        divisions, labels = divide(traces, n_states, min_steps)
        del traces  # most of the memory in use
        numbers = pd.unique(labels).argsort()
        limits = _limits(observed, labels, usual_move, divisions)
        model = cls(units, pace, usual_move, full, profiler, min_steps, divisions, numbers, limits)
        return model, held(numbers[labels], kept)

    def predict(self, recording: Dataset, faster: float) -> np.ndarray:
        """`faster` is how many of the recording's steps make one of the fit's."""
        x = self.units.scaled(_values(recording))
        observed, kept, _ = _observed(x, recording.times, self.pace * faster)
        traces = Traces(observed, self.usual_move, self.full, self.profiler)
        labels, blind = np.zeros(kept.sum(), np.int16), np.zeros(kept.sum(), bool)
        for new, division in enumerate(self.divisions, 1):
            if np.isnan(traces.trace(division.trace, division.direction)).all():
                blind |= labels == division.state  # the sensor that would tell is dead
            division.make(labels, new, traces, self.min_steps)
        for state, limits in enumerate(self.limits):
            steps = np.flatnonzero(labels == state)
            windows = _windows(observed, steps, self.usual_move)
            outside = ((windows < limits[:, :1]) | (windows > limits[:, 1:])).any(axis=0)
            blind[steps] |= without_slivers(outside, WINDOWS).repeat(WINDOW)[: len(steps)]
        unknown = without_slivers(blind, self.min_steps)
        return held(np.where(unknown, UNKNOWN, self.numbers[labels]), kept)

    def to_arrays(self) -> storage.Arrays:
        rows = [(one.state, one.trace, *one.switch, *one.direction) for one in self.divisions]
        arrays = {name: np.asarray(getattr(self, name)) for name in _PLAIN}
        arrays |= {"units": np.array(self.units), "divisions": np.reshape(rows, (-1, 5 + FEATURES))}
        return arrays | storage.prefixed("words/", self.profiler.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: storage.Arrays) -> Self:
        divisions = [
            Division(int(state), int(trace), np.array(rest, "f"), Switch(middle, reach, int(scale)))
            for state, trace, middle, reach, scale, *rest in arrays["divisions"].tolist()
        ]
        profiler = Profiler.from_arrays(storage.under("words/", arrays))
        plain: dict[str, Any] = {name: arrays[name][()] for name in _PLAIN}
        return cls(Units(*arrays["units"]), profiler=profiler, divisions=divisions, **plain)


_PLAIN = ("pace", "usual_move", "full", "min_steps", "numbers", "limits")


def require_steps(steps: int, needed: int) -> None:
    if steps < needed:
        raise InputError(
            f"the recording has {steps:,} step(s) with a value, and {needed:,} are needed "
            "(a row is a step, and a column a channel)"
        )


def _values(recording: Dataset) -> np.ndarray:
    return cleaning.bridged(cleaning.without_fills(recording.values[0]))


def _observed(
    x: np.ndarray, times: np.ndarray | None, pace: float | None
) -> tuple[Observed, np.ndarray, float]:
    """The steps at which some channel has a value, a mask of those, and their pace."""
    kept = ~np.isnan(x).all(axis=0)
    require_steps(int(kept.sum()), FEWEST_STEPS)
    waits = np.ones(len(kept) - 1) if times is None else cleaning.waits_of(times)
    even, pace = cleaning.even_steps(waits, pace)
    gaps = np.flatnonzero((waits > BRIDGED * pace) | kept[1:] & ~kept[:-1]) + 1
    observed = Observed(x.compress(kept, axis=1), even[kept], kept.cumsum()[gaps - 1])
    return observed, kept, pace


def _windows(observed: Observed, steps: np.ndarray, usual_move: np.ndarray) -> np.ndarray:
    """(measures, windows) of these steps: each channel's mean, then the logs of its changes."""
    levels = [_means(channel[steps]) for channel in observed.x]
    pairs = product(LAGS, enumerate(usual_move))
    moves = [_means(observed.moves(channel, lag)[steps]) / usual for lag, (channel, usual) in pairs]
    return np.vstack([levels, np.log(np.array(moves) + FLAT)])


def _means(values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return block_means(np.nan_to_num(values), WINDOW) / block_means(~np.isnan(values), WINDOW)


def _limits(
    observed: Observed, labels: np.ndarray, usual_move: np.ndarray, divisions: list[Division]
) -> np.ndarray:
    """The range of each state's windows, widened on both sides."""
    states, count = range(len(divisions) + 1), len(usual_move)
    windows = [_windows(observed, np.flatnonzero(labels == state), usual_move) for state in states]
    low, high = (np.array([end.reduce(w, axis=1) for w in windows]) for end in (np.fmin, np.fmax))
    # A channel that tells no states apart may do in any state what it did in some state.
    telling = [one.trace % count for one in divisions if 0 <= one.trace < 2 * count]
    own = np.isin(np.arange(low.shape[1]) % count, telling)
    least, most = np.fmin.reduce(low), np.fmax.reduce(high)
    low, high = np.where(own, low, least), np.where(own, high, most)
    margin = (high - low) / 4 + ROUGHER
    margin[:, :count] = (high - low + (most - least) / 20)[:, :count] + usual_move
    return np.stack([low - margin, high + margin], axis=-1)
