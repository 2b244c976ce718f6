"""`States` without scikit-learn, which the command has no time to import."""

import math
import warnings
from dataclasses import replace
from datetime import timedelta
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from dtc import storage
from dtc.data.cut import MONTH_NS
from dtc.data.dataset import Dataset
from dtc.data.tables.layout import parse_duration
from dtc.data.tables.read import read_recording
from dtc.errors import InputError, naming
from dtc.features.parallel import own_threads
from dtc.report.states_result import StatesResult
from dtc.states.blocks import run_edges
from dtc.states.cleaning import RATES_DIFFER
from dtc.states.format2 import Format2
from dtc.states.model import UNKNOWN, Model
from dtc.states.segments import segments

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_STATES = 1000
TYPICAL_STEPS = 300
_ABOUT = ("channels", "n_features_in", "step_seconds")


class StateFinder:
    """See `States`."""

    model_: Model | Format2

    def __init__(
        self,
        n_states: int | Literal["auto"] = "auto",
        min_duration: int | str | timedelta | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_states = n_states
        self.min_duration = min_duration
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the states of `X`. `y` is ignored."""
        asked = None if self.n_states == "auto" else self.n_states
        if self.n_states != "auto" and not (
            isinstance(asked, Integral) and 0 < asked <= MOST_STATES
        ):
            raise InputError(
                f"the number of states is 'auto' or from 1 to {MOST_STATES:,}, not {asked!r}"
            )
        recording, random = _read(X), np.random.default_rng(self.random_state)
        with naming(recording.source), own_threads():
            min_steps = _steps(self.min_duration, recording.step_seconds)
            self.model_, labels = Model.fit(recording, asked, min_steps, random)
        self.n_states_ = int(labels.max()) + 1
        if asked and self.n_states_ < asked:
            warnings.warn(
                f"only {self.n_states_} of {asked} states could be told apart", stacklevel=2
            )
        self.channels_, self.n_features_in_ = recording.channels, recording.values.shape[1]
        self.step_seconds_, self.typical_ = recording.step_seconds, _typical(labels)
        self.labels_ = _by_row(labels, recording)
        self.segments_ = segments(labels, recording.times, recording.zone)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The state of each step of a recording, (steps,): -1 where it is like none of them."""
        self._require_fitted()
        recording = _read(X, self.channels_)
        with naming(recording.source), own_threads():
            labels = self.model_.predict(recording, self._faster(recording))
        if unknown := np.count_nonzero(labels == UNKNOWN):
            warnings.warn(
                f"{unknown:,} of {len(labels):,} steps are like none of the known states, and "
                "are labelled -1 (a new state, a dead sensor, or other units?)",
                stacklevel=2,
            )
        return _by_row(labels, recording)

    def result(self, X: Any) -> StatesResult:
        """The states of `X` as a `Result`: the table, plot, page and files of the command."""
        self._require_fitted()
        # The outputs are in order of time, whatever the order of the rows.
        recording = replace(_read(X, self.channels_), row_steps=None)
        return StatesResult(recording, self.predict(recording), self.save)

    def plot(self, X: Any) -> "Figure":
        """A matplotlib figure of the recording, coloured by state."""
        return self.result(X).plot()

    def report(self, X: Any, path: str | Path) -> None:
        """Write the page that `dtc states` writes, for the recording `X`."""
        self.result(X).report(path)

    def save(self, path: str | Path) -> None:
        """Write the fitted model in a versioned format that holds no code."""
        self._require_fitted()
        seed = self.random_state if isinstance(self.random_state, Integral) else None
        duration = None if self.min_duration is None else _typed(self.min_duration)
        params = {"n_states": self.n_states, "min_duration": duration, "random_state": seed}
        zone = getattr(self.segments_["start"].dtype, "tz", None)
        header = {"params": params, "zone": zone and str(zone)}
        header |= {name: getattr(self, f"{name}_") for name in _ABOUT}
        arrays = storage.prefixed("model/", self.model_.to_arrays()) | {"typical": self.typical_}
        # Labels are kept as runs: a few numbers, however long the recording.
        for name, table in (("segments/", self.segments_), ("runs/", segments(self.labels_))):
            arrays |= storage.prefixed(name, {str(key): table[key].values for key in table})
        storage.write(path, "States", header, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a model that `save` wrote."""
        with storage.opened(path, "States") as (header, arrays):
            self = cls(**header["params"])
            model, runs = storage.under("model/", arrays), storage.under("runs/", arrays)
            if "centres" in model:
                self.model_ = Format2(
                    model if "used" in model else model | {"used": arrays["used"]}
                )
            else:
                self.model_ = Model.from_arrays(model)
            channels, self.n_features_in_, self.step_seconds_ = (header[name] for name in _ABOUT)
            self.channels_, self.typical_ = tuple(channels), arrays["typical"]
            self.segments_ = pd.DataFrame(storage.under("segments/", arrays))
            for end in ("start", "end") if header.get("zone") else ():
                self.segments_[end] = (
                    self.segments_[end].dt.tz_localize("UTC").dt.tz_convert(header["zone"])
                )
            self.labels_ = runs["state"].repeat(runs["end"] - runs["start"] + 1)
            self.n_states_ = len(self.typical_)
        return self

    def _require_fitted(self) -> None:
        """`States` raises scikit-learn's error here."""

    def _faster(self, recording: Dataset) -> float:
        """How many of its steps make one of the fit's, if the model can read it at all."""
        if (count := recording.values.shape[1]) != self.n_features_in_:
            raise InputError(
                f"this recording has {count} channel(s), "
                f"but the model was fitted on {self.n_features_in_}"
            )
        new, old = recording.step_seconds, self.step_seconds_
        if new and old and not old / RATES_DIFFER <= new <= old * self.model_.pace * RATES_DIFFER:
            raise InputError(
                f"this recording has a step every {new:g} s, but the model's had one every "
                f"{old:g} s: resample it"
            )
        return old / new if new and old else 1


def _read(X: Any, channels: tuple[str, ...] = ()) -> Dataset:
    """On its own times, with nothing put into its gaps."""
    return read_recording(X, channels=channels)


def _by_row(labels: np.ndarray, recording: Dataset) -> np.ndarray:
    """The reader sorts rows by their times, and merges those that share one."""
    return labels if recording.row_steps is None else labels[recording.row_steps]


def _typical(labels: np.ndarray) -> np.ndarray:
    """(states, 2): the first and last step of the middle of each state's longest visit."""
    edges = run_edges(labels)
    longest = pd.Series(np.diff(edges)).groupby(labels[edges[:-1]]).idxmax().to_numpy()
    spare = np.maximum(0, np.diff(edges)[longest] - TYPICAL_STEPS) // 2
    return np.column_stack([edges[longest] + spare, edges[longest + 1] - 1 - spare])


def _typed(duration: Any) -> int | str:
    """A duration as it would be typed."""
    if isinstance(duration, timedelta | np.timedelta64):
        return f"{pd.Timedelta(duration).value / 1e9:.9f}s"
    return int(duration) if isinstance(duration, Integral) else str(duration)


def _steps(duration: Any, step_seconds: float | None) -> int:
    amount, unit = parse_duration(str(_typed(1 if duration is None else duration)))
    if unit == "steps":
        return amount
    if not step_seconds:
        raise InputError("found no times with a unit: give the shortest duration in steps")
    seconds = amount * (MONTH_NS if unit == "months" else 1) / 1e9
    return max(1, math.ceil(round(seconds / step_seconds, 3)))
