"""The formats that describe themselves: .npy, Parquet, .arff and .ts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.series import MIN_LENGTH
from dtc.data.tables.delimited import parse
from dtc.data.tables.layout import Layout
from dtc.data.tables.names import hint
from dtc.data.tables.table import Table, check_size
from dtc.errors import InputError

Labelled = tuple[np.ndarray, np.ndarray | None]  # (n, channels, length), and any labels


def read_npy(path: Path) -> np.ndarray:
    """Memory-mapped, and never unpickled."""
    with _parsing("a .npy array of numbers (arrays of objects need pickle, which runs code)"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.dtype.kind not in "fiub" or array.ndim not in (2, 3) or not array.size:
        raise InputError(
            "expected real numbers of shape (series, steps) or (series, channels, steps), "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def steps_last(array: np.ndarray, layout: Layout) -> np.ndarray:
    """tslearn and Keras put the channels last; too few steps give that order away."""
    swapped = array.shape[2] < MIN_LENGTH <= array.shape[1] and layout.layout is None
    return array.swapaxes(1, 2) if swapped or layout.layout == "columns" else array


def read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    with _parsing("a Parquet file"), parquet.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        width = file.metadata.num_columns
        cells = sum(group.column(j).num_values for group in groups for j in range(width))
        check_size(cells // max(width, 1), width)
        frame = file.read().to_pandas(split_blocks=False, self_destruct=True)
    if frame.empty:
        raise InputError("the file has no rows of data")
    if frame.index.names != [None] or not isinstance(frame.index, pd.RangeIndex):
        levels = [name or "" for name in frame.index.names]
        frame = frame.copy().reset_index(names=levels, allow_duplicates=True)
    if (frame.dtypes == "object").any():
        frame = _spread_lists(frame)
    names = [str(name).strip() for name in frame.columns]
    frame.columns, frame.index = range(len(names)), range(1, len(frame) + 1)
    return Table(frame, names)


def read_arff(path: Path, layout: Layout) -> Table | Labelled:
    """A flat .arff is a CSV file with typed names, whose last column need not be a label."""
    header = _declarations(path, layout)
    pattern = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
    attributes = [match for line in header if (match := pattern.match(line))]
    if any(match[2].lower().startswith("relational") for match in attributes):
        from aeon.datasets import load_from_arff_file

        with _parsing("a multivariate .arff file"):
            series, labels = load_from_arff_file(str(path))
        return _padded(series), labels
    names = [match[1].strip("'\"") for match in attributes]
    if attributes and attributes[-1][2].startswith("{") and not hint(names[-1]).role:
        names[-1] += " label"  # Weka's convention: a nominal last attribute is the class
    return Table(
        parse(path, layout, names, len(header) + 2, ",", quotechar="'", comment="%"), names
    )


def read_ts(path: Path, layout: Layout) -> Labelled:
    if any(line.lower().split() == ["@timestamps", "true"] for line in _declarations(path, layout)):
        # aeon's parser loses the signs of time-stamped values.
        raise InputError("time-stamped .ts files are not supported: save a long table")
    from aeon.datasets import load_from_ts_file

    with _parsing("a .ts file"):
        series, labels, declared = load_from_ts_file(
            str(path), return_meta_data=True, encoding=layout.encoding
        )
    return _padded(series), labels if declared["classlabel"] else None


def _declarations(path: Path, layout: Layout) -> list[str]:
    """The lines above @data."""
    with path.open(encoding=layout.encoding) as file:
        lines = list(takewhile(lambda line: line.lower() != "@data", map(str.strip, file)))
        if not any(map(str.strip, file)):
            raise InputError("found no series under a line that reads @data")
    return lines


def _padded(series: np.ndarray | list[np.ndarray]) -> np.ndarray:
    if isinstance(series, np.ndarray):
        return series
    channels, length = len(series[0]), max(one.shape[1] for one in series)
    check_size(len(series) * length, channels)
    values = np.full((len(series), channels, length), np.nan)
    for row, one in zip(values, series, strict=True):
        row[:, : one.shape[1]] = one
    return values


def _spread_lists(frame: pd.DataFrame) -> pd.DataFrame:
    """A column of lists, one series in each cell, becomes a numbered run of columns."""
    parts = []
    for name, cells in frame.items():
        kinds = set(map(type, cells)) if cells.dtype == object else set()
        if dict in kinds or list in kinds:
            raise InputError(f"column {name!r} holds nested records: flatten or remove it")
        if np.ndarray in kinds:
            with _parsing(f"a column of lists of numbers ({name})"):
                lists = [np.array([] if cell is None else cell, float)[None] for cell in cells]
                parts.append(pd.DataFrame(_padded(lists)[:, 0]).add_prefix(f"{name}_"))
        else:
            parts.append(cells.reset_index(drop=True))
    return pd.concat(parts, axis=1) if any(part.ndim == 2 for part in parts) else frame


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    try:
        yield
    except (InputError, UnicodeError):
        raise
    except (ValueError, IndexError, OSError) as error:
        raise InputError(f"cannot be read as {what}: {error}") from error
