"""The public estimator for one long recording."""

import math
import warnings
from dataclasses import replace
from datetime import timedelta
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from dtc import storage
from dtc.data.cut import MONTH_NS
from dtc.data.dataset import Dataset, listed
from dtc.data.tables.layout import parse_duration
from dtc.errors import InputError, naming
from dtc.recipes.multiscale.parallel import own_threads
from dtc.report.states_result import StatesResult
from dtc.states import gaps
from dtc.states.grouping import MOST_STATES
from dtc.states.model import Model
from dtc.states.segments import resumptions, segments
from dtc.states.sources import read_source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_STEPS = 16  # for each state
RATES_DIFFER = 1.25  # the ratio of sampling steps at which rhythms no longer look alike


class States(ClusterMixin, BaseEstimator):
    """The regimes of one long recording: when each begins and ends, and which come back.

    `x` is (steps,), (steps, channels), a Series or frame with or without times, or the path of a
    file. Changes of shape, rhythm, spread and level all count. Gaps are not states: a missing
    step stays in the last state that was seen.

    Parameters
    ----------
    n_states : int or "auto"
    min_duration : int, str or timedelta, optional
        No segment is shorter. A number of steps or, if `x` has times, such as "90s" or "2h".
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : ndarray (steps,)
        The state of each step. States are numbered from 0 as they first appear.
    segments_ : DataFrame
        `start`, `end` and `state`: the times of each segment's first and last step.
    n_states_ : int
    typical_ : ndarray (n_states, 2)
        The first and last step of a typical stretch of each state.
    channels_ : tuple of str
        The names of the channels, if they have any.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=3000)
    >>> x[1000:2000] += 10
    >>> States().fit(x).segments_
       start   end  state
    0      0   999      0
    1   1000  1999      1
    2   2000  2999      0
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_states": [Interval(Integral, 1, MOST_STATES, closed="both"), StrOptions({"auto"})],
        "min_duration": [
            Interval(Integral, 1, None, closed="left"),
            str,
            timedelta,
            np.timedelta64,
            None,
        ],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_states: int | Literal["auto"] = "auto",
        min_duration: int | str | timedelta | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_states = n_states
        self.min_duration = min_duration
        self.random_state = random_state

    def fit(self, x: Any, y: Any = None) -> Self:
        """Find the states of `x`. `y` is ignored."""
        self._validate_params()
        recording = read_source(x)
        asked = None if self.n_states == "auto" else int(self.n_states)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = int(np.random.default_rng(seed).integers(2**31))
        with naming(recording.source):
            used = _usable_channels(recording)
            values, kept, seams = _observed(recording, used)
            min_steps = _steps(self.min_duration, recording.step_seconds)
            _require_steps(values.shape[1], (asked or 1) * max(FEWEST_STEPS, min_steps or 0))
        with own_threads():
            self.model_, labels, typical = Model.fit(values, seams, asked, min_steps, int(seed))
        self.typical_ = np.flatnonzero(kept)[typical]
        if asked and self.n_states_ < asked:
            warnings.warn(
                f"only {self.n_states_} of {asked} states could be told apart", stacklevel=2
            )
        self.channels_, self.n_features_in_ = recording.channels, recording.values.shape[1]
        self.used_channels_, self.step_seconds_ = used, recording.step_seconds
        labels = gaps.across_gaps(labels, kept)
        self.labels_, self.segments_ = _by_row(labels, recording), segments(labels, recording.times)
        return self

    def fit_predict(self, x: Any, y: Any = None) -> np.ndarray:
        """The state of each step of `x`, (steps,)."""
        return self.fit(x).labels_

    def predict(self, x: Any) -> np.ndarray:
        """The state of each step of a new recording, (steps,): the nearest of the known states."""
        check_is_fitted(self)
        recording = read_source(x, channels=self.channels_)
        with naming(recording.source):
            self._require_alike(recording)
            values, kept, seams = _observed(recording, self.used_channels_)
            _require_steps(values.shape[1], FEWEST_STEPS)
        with own_threads():
            labels = self.model_.predict(values, seams)
        return _by_row(gaps.across_gaps(labels, kept), recording)

    def result(self, X: Any) -> StatesResult:
        """The states of `X` as a `Result`: the table, plot, page and files of the command."""
        check_is_fitted(self)
        # The outputs are in order of time, whatever the order of the rows.
        recording = replace(read_source(X, channels=self.channels_), row_steps=None)
        return StatesResult(recording, self.predict(recording), self.save)

    def plot(self, X: Any) -> "Figure":
        """A matplotlib figure of the recording, coloured by state."""
        return self.result(X).plot()

    def report(self, X: Any, path: str | Path) -> None:
        """Write the page that `dtc states` writes, for the recording `X`."""
        self.result(X).report(path)

    def save(self, path: str | Path) -> None:
        """Write the fitted model in a versioned format that holds no code."""
        check_is_fitted(self)
        params = self.get_params()
        if not isinstance(self.random_state, Integral):
            params["random_state"] = None
        if self.min_duration is not None:
            params["min_duration"] = _typed(self.min_duration)
        header = {"params": params} | {name: getattr(self, f"{name}_") for name in _ABOUT}
        # Labels are kept as runs: a few numbers, however long the recording.
        arrays = storage.prefixed("model/", self.model_.to_arrays())
        arrays |= {"used": self.used_channels_, "typical": self.typical_}
        for name, table in (("segments/", self.segments_), ("runs/", segments(self.labels_))):
            arrays |= storage.prefixed(name, {str(key): table[key].to_numpy() for key in table})
        storage.write(path, "States", header, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a model that `save` wrote."""
        with storage.opened(path, "States") as (header, arrays):
            self = cls(**header["params"])
            self.model_ = Model.from_arrays(storage.under("model/", arrays))
            channels, self.n_features_in_, self.step_seconds_ = (header[name] for name in _ABOUT)
            self.channels_, self.used_channels_ = tuple(channels), arrays["used"]
            self.segments_ = pd.DataFrame(storage.under("segments/", arrays))
            self.typical_ = arrays["typical"]
            runs = storage.under("runs/", arrays)
            self.labels_ = runs["state"].repeat(runs["end"] - runs["start"] + 1)
        return self

    @property
    def n_states_(self) -> int:
        return len(self.model_.known.centres)

    def _require_alike(self, recording: Dataset) -> None:
        if (count := recording.values.shape[1]) != self.n_features_in_:
            raise InputError(
                f"this recording has {count} channel(s), "
                f"but the model was fitted on {self.n_features_in_}"
            )
        new, old = recording.step_seconds, self.step_seconds_
        if new and old and max(new / old, old / new) > RATES_DIFFER:
            raise InputError(
                f"this recording has a step every {new:g} s, but the model's had one every "
                f"{old:g} s: resample it"
            )


_ABOUT = ("channels", "n_features_in", "step_seconds")


def _by_row(labels: np.ndarray, recording: Dataset) -> np.ndarray:
    """The reader sorts rows by their times, and merges those that share one."""
    return labels if recording.row_steps is None else labels[recording.row_steps]


def _observed(recording: Dataset, used: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `used` channels without gaps, the mask of the steps kept, and where the gaps were."""
    values = recording.values[0]
    values, kept = gaps.without_gaps(values if len(used) == len(values) else values[used])
    return values, kept, gaps.seams(kept, resumptions(recording.times))


def _usable_channels(recording: Dataset) -> np.ndarray:
    used = gaps.usable_channels(recording.values[0])
    names = recording.channels or range(1, recording.values.shape[1] + 1)
    if patchy := [name for index, name in enumerate(names) if index not in used]:
        warnings.warn(f"left out the channel(s) {listed(patchy)}: too many gaps", stacklevel=3)
    return used


def _typed(duration: Any) -> int | str:
    """A duration as it would be typed."""
    if isinstance(duration, timedelta | np.timedelta64):
        return f"{pd.Timedelta(duration).value / 1e9:.9f}s"
    return duration if isinstance(duration, str) else int(duration)


def _steps(duration: Any, step_seconds: float | None) -> int | None:
    if duration is None:
        return None
    amount, unit = parse_duration(str(_typed(duration)))
    if unit == "steps":
        return amount
    if not step_seconds:
        raise InputError("found no times with a unit: give the shortest duration in steps")
    seconds = amount * (MONTH_NS if unit == "months" else 1) / 1e9
    return max(1, math.ceil(round(seconds / step_seconds, 3)))


def _require_steps(steps: int, needed: int) -> None:
    if steps < needed:
        raise InputError(
            f"the recording has {steps:,} step(s) with a value in every channel, and {needed:,} "
            "are needed (a row is a step, and a column a channel)"
        )
