"""The one series type: every reader ends in it, and the estimators and reports start from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from dtc.data.clock import FIRST_MONDAY, SECOND, elapsed, wall_clock

TRUTH = ("labels", "step_labels", "events")  # for scoring alone: no fit may be given these
_BY_SERIES = ("values", "ids", "starts", "sample_times", "sample_values")
_ARRAYS = (*_BY_SERIES, "times", "row_steps")


@dataclass(frozen=True)
class Dataset:
    """Series, and whatever else their source knows about them.

    NaN is a value that was not observed. With `times`, each step means the same moment in every
    series. Without them, trailing NaN only pads a series that is shorter than the rest.
    """

    values: np.ndarray  # (n, channels, length)
    ids: np.ndarray  # (n,) text, as typed
    labels: np.ndarray | None = None  # (n,) text
    events: np.ndarray | None = None  # (n, most, 2): centre and sigma in steps, NaN where none
    title: str = ""  # the name that tables and figures show, such as "MMS (injected)"
    description: str = ""  # one line on how it was read
    step_seconds: float | None = None
    unit: str = ""
    channels: tuple[str, ...] = ()  # empty if they have no names
    times: np.ndarray | None = None  # (length,) datetime64[ns], timedelta64[ns] or float64
    starts: np.ndarray | None = None  # (n,) when each window, or series with its own times, begins
    window: tuple[str, str] | None = None  # the size and hop that cut these from a recording
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by id
    step_labels: np.ndarray | None = None  # (n, length) text: a recording's own labels
    row_steps: np.ndarray | None = None  # a recording's step for each row that it was given as
    source: str = ""  # the file, as errors name it
    stretch: bool = False  # the user asked for series to be matched by stretching alone
    label_column: str = ""  # the column that gave the labels, as messages call it
    zone: str = ""  # of `times` and `starts`, which are then UTC instants: see `clock.py`
    # The source's other columns, (n,) each. They explain clusters, and no fit may be given them.
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    # Series at uneven or sparse times also keep their own samples, padded with NaN.
    sample_times: np.ndarray | None = None  # (n, most): seconds, or the unit of plain numbers
    sample_values: np.ndarray | None = None  # (n, channels, most)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Some of the series, on the same clock."""
        parts = {name: getattr(self, name) for name in _BY_SERIES + TRUTH}
        taken = {name: part[rows] for name, part in parts.items() if part is not None}
        return replace(self, **taken, attributes={k: v[rows] for k, v in self.attributes.items()})

    def clock_seconds(self) -> np.ndarray | None:
        """Each step's local time in seconds since a Monday's midnight, (1 or n, length).

        Times of day count from midnight. None if the series have neither dates nor times of day.
        """
        times, starts, width = self.times, self.starts, self.values.shape[2]
        if starts is not None and starts.dtype.kind == "M" and self.step_seconds:
            begins = elapsed(wall_clock(starts, self.zone), FIRST_MONDAY) / 1e9
            return begins[:, None] + np.arange(width) * self.step_seconds
        if times is None or times.dtype.kind == "f":
            return None
        if times.dtype.kind == "m":
            return times[None] / SECOND
        return elapsed(wall_clock(times, self.zone), FIRST_MONDAY)[None] / 1e9

    def without(self, unwanted: np.ndarray, reason: str) -> Self:
        """The series that the mask spares. The others are named in `left_out`."""
        if not unwanted.any():
            return self
        named = dict.fromkeys(map(str, self.ids[unwanted]), reason)
        return replace(self.take(~unwanted), left_out=self.left_out | named)

    def noting(self, remark: str) -> Self:
        """With one more remark in the description."""
        return replace(self, description="; ".join(filter(None, [self.description, remark])))

    def left_out_remark(self, since: "Dataset | None" = None) -> str:
        """Names the series that were left out, or only those that were still in `since`."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            if since is None or name not in since.left_out:
                by_reason.setdefault(reason, []).append(name)
        parts = (f"left out series {listed(ids, 8)} ({why})" for why, ids in by_reason.items())
        return "; ".join(parts)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Everything but the truth, as arrays that need no pickle."""
        plain = [one.name for one in fields(self) if one.name not in _ARRAYS + TRUTH]
        about = {name: getattr(self, name) for name in plain} | {"attributes": [*self.attributes]}
        columns = {f"attribute{j}": column for j, column in enumerate(self.attributes.values())}
        parts = {name: getattr(self, name) for name in _ARRAYS}
        return _storable(parts | columns | {"about": json.dumps(about)})

    def truth_arrays(self) -> dict[str, np.ndarray]:
        return _storable({name: getattr(self, name) for name in TRUTH})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The reverse of `to_arrays`, with or without `truth_arrays`. Other keys are ignored."""
        about = json.loads(str(arrays["about"]))
        names = enumerate(about.pop("attributes", ()))
        attributes = {name: arrays[f"attribute{j}"] for j, name in names}
        tuples = {name: tuple(value) for name, value in about.items() if isinstance(value, list)}
        stored = {name: arrays[name] for name in _ARRAYS + TRUTH if name in arrays}
        return cls(**stored, **about | tuples, attributes=attributes)


def _storable(parts: dict[str, Any]) -> dict[str, np.ndarray]:
    arrays = {name: np.asarray(part) for name, part in parts.items() if part is not None}
    return {k: array.astype(str) if array.dtype == object else array for k, array in arrays.items()}


def numbered(count: int) -> np.ndarray:
    """Ids for series that have none: "1", "2" and so on."""
    return np.arange(1, count + 1).astype(f"U{len(str(count))}")


def listed(names: Any, most: int = 4) -> str:
    """A few names for a message: 'a', 'b' and 3 more."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
