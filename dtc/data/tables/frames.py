"""What pandas users hold, as a `Table`. From there on, a frame is read like a file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.arrays import numeric, padded
from dtc.data.dataset import listed
from dtc.data.tables import names
from dtc.data.tables.table import Table, check_size
from dtc.errors import InputError

_TIMED = (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex)


def is_bare(data: pd.DataFrame | pd.Series) -> bool:
    """Whether it is only an array: neither its index nor its columns say how it lies."""
    index = data.index
    if isinstance(index, (*_TIMED, pd.MultiIndex)) or names.hint(str(index.name)).role == "time":
        return False
    if isinstance(data, pd.Series):
        return index.dtype.kind != "f" and index.inferred_type not in ("date", "time")
    counted = data.columns.name is None and data.columns.equals(pd.RangeIndex(data.shape[1]))
    return (
        counted
        and index.inferred_type != "date"
        and all(d.kind in "fiub" for d in set(data.dtypes))
    )


def frame_table(data: pd.DataFrame | pd.Series, typed: bool = True) -> Table:
    """The index becomes the first columns, unless it only numbers the rows."""
    frame = data
    if isinstance(data, pd.Series):  # it holds values, whatever it is called
        frame = data.to_frame("value" if names.hint(str(data.name or "")).role else data.name)
    if frame.empty:
        raise InputError("the table has no rows of data")
    titles = _titles(frame.columns)
    index, roles = frame.index, {}
    frame = frame.set_axis(range(len(titles)), axis=1).reset_index(drop=True)
    if (frame.dtypes == "bool").all():
        frame = frame.astype(np.uint8)
    if index.names != [None] or not index.equals(pd.RangeIndex(len(index))):
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        timed = [
            isinstance(level, _TIMED) or names.hint(str(level.name)).role == "time"
            for level in levels
        ]
        if len(levels) > 1:  # (id, time), unless the levels say otherwise
            timed[-1] |= not any(timed) and levels[-1].dtype.kind in "fiu"
            roles = {
                j: "time" if one else "id"
                for j, one in enumerate(timed)
                if names.hint(str(levels[j].name)).role not in ("label", "channel")
            }
        front = pd.DataFrame(dict(enumerate(levels)))
        frame = pd.concat([front, frame], axis=1, ignore_index=True)
        titles = ["" if level.name is None else str(level.name) for level in levels] + titles
    for column, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            frame[column] = frame[column].dt.to_timestamp()
        elif dtype.kind == "c":
            numeric(frame[column])
    if (frame.dtypes == "object").any():
        frame, titles = _spread_lists(frame, titles)
    frame.index = range(1, len(frame) + 1)
    return Table(frame, titles, roles=roles, typed=typed)


def joined(recordings: Mapping[Any, Table | None]) -> Table:
    """Several recordings as one long table, whose first column names them. None is an empty one."""
    tables = {name: table for name, table in recordings.items() if table is not None}
    if not tables:
        raise InputError("every series is empty")
    (leader, first), frames = next(iter(tables.items())), []
    keys = [name.lower() for name in first.names]
    for name, table in tables.items():
        own = [title.lower() for title in table.names]
        if sorted(own) != sorted(keys) or (not keys and len(table.kinds) != len(first.kinds)):
            theirs, ours = (
                listed(one.names, 8) or f"{len(one.kinds)} without names" for one in (table, first)
            )
            raise InputError(f"{name!r} has the columns {theirs}, but {leader!r} has {ours}")
        order = [own.index(key) for key in keys] if own != keys else list(table.frame.columns)
        frames.append(table.frame[order].set_axis(range(1, len(order) + 1), axis=1))
    check_size(sum(map(len, frames)), frames[0].shape[1])
    frame = pd.concat(frames)
    codes = np.repeat(np.arange(len(recordings)), [len(one or ()) for one in recordings.values()])
    frame.insert(0, 0, pd.Categorical.from_codes(codes, list(recordings)))
    roles = {0: "id"} | {column + 1: role for column, role in first.roles.items()}
    marks = [table.decimal for table in tables.values()]
    decimal = max(".,", key=marks.count)
    return Table(frame, ["", *first.names] if keys else [], decimal, roles=roles, joined=True)


def _titles(columns: pd.Index) -> list[str]:
    """Column labels as text. An axis called "hour" or "sensor" lends its name to bare numbers."""
    while columns.nlevels > 1 and (
        same := [j for j in range(columns.nlevels) if len(columns.unique(j)) == 1]
    ):
        columns = columns.droplevel(same[0])
    if columns.nlevels > 1:
        raise InputError(
            "the columns have several levels: stack the one that names the series, "
            "so that the index is (time, id)"
        )
    titles = [str(title).strip() for title in columns]
    axis = names.calendar_part(str(columns.name)) or (
        "step" if names.hint(str(columns.name)).role == "time" else None
    )
    if (
        axis in ("hour", "step", "day", "minute", "second", "week", "month")
        and columns.dtype.kind in "iu"
    ):
        return [f"{axis}_{title}" for title in titles]
    return titles


def _spread_lists(frame: pd.DataFrame, titles: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """A column with a whole series in each cell becomes a numbered run of columns."""
    parts, spread = [], []
    for (_, cells), title in zip(frame.items(), titles, strict=True):
        kinds = set(map(type, cells)) if cells.dtype == object else set()
        if dict in kinds:
            raise InputError(f"column {title!r} holds nested records: flatten or remove it")
        if kinds & {np.ndarray, list, pd.Series}:
            try:
                lists = [np.array([] if cell is None else cell, float)[None] for cell in cells]
                parts.append(pd.DataFrame(padded(lists)[:, 0]))
            except (TypeError, ValueError) as error:
                raise InputError(f"column {title!r} must hold lists of numbers: {error}") from error
            spread += [f"{title}_{step}" for step in parts[-1].columns]
        else:
            parts.append(cells)
            spread.append(title)
    if all(part.ndim == 1 for part in parts):
        return frame, titles
    return pd.concat(parts, axis=1, ignore_index=True), spread
