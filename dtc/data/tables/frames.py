"""What Python users hold. A frame becomes a `Table`, and from there is read like a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.arrays import as_array, numeric, padded
from dtc.data.dataset import Dataset, listed
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import SOURCE, Table, check_size
from dtc.errors import InputError

_Pandas = pd.DataFrame | pd.Series
_TIMES = ("datetime64", "timedelta64", "period", "date", "time")
Part = tuple[Table, np.ndarray]  # rows of some recordings, and for each row its recording's place


def open_data(data: Any, layout: Layout, recording: bool, channels: int) -> Table | Dataset:
    if hasattr(data, "toarray"):
        raise TypeError("sparse input is not supported: pass a dense array")
    ids: Any = None
    if isinstance(data, pd.Series) and len(data) and np.ndim(data.iloc[0]):  # a series in each cell
        ids, data = data.index if data.index.is_unique else None, list(data)
    elif isinstance(data, Mapping):
        ids, data = pd.Index(list(data), tupleize_cols=False), list(data.values())

    if isinstance(data, _Pandas):
        no_options = replace(layout, layout=None, stretch=False) == Layout()
        if recording or not _is_bare(data) or not no_options or layout.layout == "long":
            return frame_table(data)
        ids = data.columns if layout.layout == "columns" else data.index
        data = data.to_numpy(float, na_value=np.nan)
    elif isinstance(data, list | tuple) and data and all(isinstance(x, _Pandas) for x in data):
        if ids is None:
            titles = pd.Index([one.name if one.ndim == 1 else None for one in data])
            ids = titles if titles.is_unique and not titles.hasnans else pd.RangeIndex(len(data))
        if recording or not all(map(_is_bare, data)):
            return joined(_parts(data), _plain(ids).tolist())
    by_step = recording and ids is None and layout.layout != "wide"
    if by_step and (array := numeric(data)).ndim < 3 and array.size:
        values = np.array(np.atleast_2d(array.T)[None], dtype=float, order="C")
    else:
        values = as_array(data, layout.layout, channels)
    return Dataset(values, np.arange(len(values)) if ids is None else _plain(ids))


def frame_table(data: pd.DataFrame | pd.Series, typed: bool = True, first: int = 1) -> Table:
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
        free = [j for j, name in enumerate(index.names) if _role(name) not in ("label", "channel")]
        roles = {j: "time" if timed[j] else "id" for j in free}
    for column, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            frame[column] = frame[column].dt.to_timestamp()
        elif dtype.kind == "c":
            raise InputError("Complex data not supported: pass real and imaginary parts apart")
    frame, titles = _spread_lists(frame, titles)
    frame.index = range(first, first + len(frame))
    return Table(frame, titles, roles=roles, typed=typed)


def joined(parts: list[Part], ids: Sequence[Any]) -> Table:
    """Several recordings as one long table. An id that has no rows is an empty recording."""
    if not parts:
        raise InputError("every series is empty")
    (first, leaders), frames = parts[0], []
    keys = [name.lower() for name in first.names]
    for table, owners in parts:
        own, width = [name.lower() for name in table.names], table.frame.shape[1]
        if sorted(own) != sorted(keys) or (not keys and width != first.frame.shape[1]):
            theirs, ours = (listed(t.names, 8) or f"1 to {len(t.columns)}" for t in (table, first))
            name, leader = ids[owners[0]], ids[leaders[0]]
            raise InputError(f"{name!r} has the columns {theirs}, but {leader!r} has {ours}")
        frames.append(table.frame if own == keys else table.frame[[*map(own.index, keys)]])
    check_size(sum(map(len, frames)), frames[0].shape[1])
    frame = pd.concat([one.set_axis(range(one.shape[1]), axis=1) for one in frames])
    owners = np.concatenate([owners for _, owners in parts])
    frame[SOURCE] = pd.Categorical.from_codes(owners, list(ids))
    decimal = max(".,", key=[table.decimal for table, _ in parts].count)
    return replace(first, frame=frame.iloc[np.argsort(owners, kind="stable")], decimal=decimal)


def _parts(data: Sequence[Any]) -> list[Part]:
    """Frames or Series that are one series each, as tables with the same columns."""
    alike, parts = len({one.name for one in data if one.ndim == 1 and len(one)}) == 1, []
    for place, one in enumerate(data):
        one = one if alike or one.ndim == 2 else one.rename(None)
        if one.index.dtype.kind == "i" and one.index.name is None:
            one = one.reset_index(drop=True)
        parts += [(frame_table(one), np.full(len(one), place))] if len(one) else []
    return parts


def _is_bare(data: pd.DataFrame | pd.Series) -> bool:
    """Whether it is only an array: neither its index nor its columns say how it lies."""
    if data.index.nlevels > 1 or _is_timed(data.index):
        return False
    if isinstance(data, pd.Series):
        return data.index.dtype.kind != "f"
    counted = data.columns.name is None and data.columns.equals(pd.RangeIndex(data.shape[1]))
    return counted and all(dtype.kind in "fiub" for dtype in set(data.dtypes))


def _is_timed(index: pd.Index) -> bool:
    return index.inferred_type in _TIMES or _role(index.name) == "time"


def _role(name: object) -> str | None:
    return names.hint(str(name)).role


def _plain(ids: pd.Index) -> np.ndarray:
    """Whole numbers stay numbers, and all else becomes text."""
    return ids.to_numpy(np.int64) if ids.dtype.kind in "iu" else np.array(list(map(str, ids)))


def _titles(columns: pd.Index) -> list[str]:
    """Column labels as text. An axis that is called "hour" lends its name to bare numbers."""
    varied = [j for j in range(columns.nlevels) if len(columns.unique(j)) > 1] or [0]
    if len(varied) > 1:
        raise InputError("the columns have several levels: stack the one that names the series")
    columns = columns.get_level_values(varied[0])
    axis = names.calendar_part(str(columns.name)) or "step" * (_role(columns.name) == "time")
    prefix = f"{axis}_" if axis not in ("", "year") and columns.dtype.kind in "iu" else ""
    return [prefix + str(title).strip() for title in columns]


def _spread_lists(frame: pd.DataFrame, titles: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """A column with a whole series in each cell becomes a numbered run of columns."""
    for j in np.flatnonzero(frame.dtypes == "object")[::-1]:
        if set(map(type, frame[j])) & {np.ndarray, list, pd.Series, dict}:
            try:
                lists = [np.array([] if cell is None else cell, float)[None] for cell in frame[j]]
                run = pd.DataFrame(padded(lists)[:, 0])
            except (TypeError, ValueError) as error:
                raise InputError(f"column {titles[j]!r} must hold lists of numbers") from error
            frame = pd.concat([frame.iloc[:, :j], run, frame.iloc[:, j + 1 :]], axis=1)
            frame = frame.set_axis(range(frame.shape[1]), axis=1)
            titles = [*titles[:j], *(f"{titles[j]}_{step}" for step in run), *titles[j + 1 :]]
    return frame, titles
