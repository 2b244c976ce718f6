"""What Python users hold. A frame becomes a `Table`, and from there is read like a file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.arrays import as_array, numeric, padded
from dtc.data.dataset import Dataset, listed
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table, check_size
from dtc.errors import InputError

_Pandas = pd.DataFrame | pd.Series
_ARRAY_LAYOUTS = (Layout(), Layout("wide"), Layout("columns"))  # these name no column


def open_data(data: Any, layout: Layout, recording: bool, channels: int | None) -> Table | Dataset:
    ids: Any = None
    if isinstance(data, pd.Series) and len(data) and np.ndim(data.iloc[0]):  # a series in each cell
        ids, data = data.index if data.index.is_unique else None, list(data)
    elif isinstance(data, Mapping):
        ids, data = pd.Index(list(data), tupleize_cols=False), list(data.values())

    if isinstance(data, _Pandas):
        if recording or not _is_bare(data) or replace(layout, stretch=False) not in _ARRAY_LAYOUTS:
            return frame_table(data)
        ids = data.columns if layout.layout == "columns" else data.index
        data = data.to_numpy(float, na_value=np.nan)
    elif isinstance(data, list | tuple) and data and all(isinstance(x, _Pandas) for x in data):
        if ids is None:
            titles = pd.Index([one.name if one.ndim == 1 else None for one in data])
            ids = titles if titles.is_unique and not titles.hasnans else pd.RangeIndex(len(data))
        if recording or not all(map(_is_bare, data)):
            return joined(dict(zip(_plain(ids).tolist(), _recordings(data), strict=True)))
    if recording and ids is None and layout.layout != "wide" and (array := numeric(data)).ndim < 3:
        values = np.array(np.atleast_2d(array.T)[None], dtype=float, order="C")
    else:
        values = as_array(data, layout.layout, channels)
    return Dataset(values, np.arange(len(values)) if ids is None else _plain(ids))


def frame_table(data: pd.DataFrame | pd.Series, typed: bool = True) -> Table:
    """The index becomes the first columns, unless it only counts the rows from 0."""
    frame = data
    if isinstance(data, pd.Series):  # it holds values, whatever it is called
        frame = data.to_frame("value" if _role(data.name or "") else data.name)
    if frame.empty:
        raise InputError("the table has no rows of data")
    titles, index, roles = _titles(frame.columns), frame.index, {}
    frame = frame.astype(np.uint8) if (frame.dtypes == "bool").all() else frame
    frame = frame.set_axis(range(len(titles)), axis=1).reset_index(drop=True)
    if index.names != [None] or not index.equals(pd.RangeIndex(len(index))):
        front = index.set_names([None] * index.nlevels).to_frame(index=False)
        frame = pd.concat([front, frame], axis=1, ignore_index=True)
        titles = ["" if name is None else str(name) for name in index.names] + titles
    if index.nlevels > 1:  # (id, time), unless the levels say otherwise
        timed = [_is_timed(level) for level in index.levels]
        timed[-1] |= not any(timed) and index.levels[-1].dtype.kind in "fiu"
        open_levels = [
            j for j, name in enumerate(index.names) if _role(name) not in ("label", "channel")
        ]
        roles = {j: "time" if timed[j] else "id" for j in open_levels}
    for column, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            frame[column] = frame[column].dt.to_timestamp()
        elif dtype.kind == "c":
            raise InputError("Complex data not supported: pass real and imaginary parts apart")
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


def _recordings(data: Any) -> list[Table | None]:
    """Frames or Series that are one series each, as tables with the same columns."""
    alike = len({one.name for one in data if one.ndim == 1 and len(one)}) == 1
    parts = [one if alike or one.ndim == 2 else one.rename(None) for one in data]
    parts = [
        one.reset_index(drop=True)
        if one.index.dtype.kind == "i" and one.index.name is None
        else one
        for one in parts
    ]
    return [frame_table(one) if len(one) else None for one in parts]


def _is_bare(data: pd.DataFrame | pd.Series) -> bool:
    """Whether it is only an array: neither its index nor its columns say how it lies."""
    if data.index.nlevels > 1 or _is_timed(data.index):
        return False
    if isinstance(data, pd.Series):
        return data.index.dtype.kind != "f"
    counted = data.columns.name is None and data.columns.equals(pd.RangeIndex(data.shape[1]))
    return counted and all(dtype.kind in "fiub" for dtype in set(data.dtypes))


def _is_timed(index: pd.Index) -> bool:
    kinds = ("datetime64", "timedelta64", "period", "date", "time")
    return index.inferred_type in kinds or _role(index.name) == "time"


def _role(name: object) -> str | None:
    return names.hint(str(name)).role


def _plain(ids: pd.Index) -> np.ndarray:
    """Whole numbers stay numbers, and all else becomes text."""
    return ids.to_numpy(np.int64) if ids.dtype.kind in "iu" else np.array(list(map(str, ids)))


def _titles(columns: pd.Index) -> list[str]:
    """Column labels as text. An axis that is called "hour" lends its name to bare numbers."""
    varied = [j for j in range(columns.nlevels) if len(columns.unique(j)) > 1] or [0]
    if len(varied) > 1:
        raise InputError(
            "the columns have several levels: stack the one that names the series, "
            "so that the index is (time, id)"
        )
    columns = columns.get_level_values(varied[0])
    axis = names.calendar_part(str(columns.name)) or "step" * (_role(columns.name) == "time")
    prefix = f"{axis}_" if axis not in ("", "year") and columns.dtype.kind in "iu" else ""
    return [prefix + str(title).strip() for title in columns]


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
