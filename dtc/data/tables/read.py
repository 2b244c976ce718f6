"""The one reader of users' files. docs/own-data.md lists the layouts and the rules."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.series import slices
from dtc.data.tables import formats
from dtc.data.tables.delimited import MAX_BYTES, read_delimited
from dtc.data.tables.layout import Layout
from dtc.data.tables.roles import Roles, choose_layout, sort_columns
from dtc.data.tables.table import MAX_COLUMNS, Table
from dtc.data.tables.tall import gather_columns, gather_samples
from dtc.data.tables.text import is_missing, is_number, naming
from dtc.data.tables.wide import gather_rows
from dtc.errors import InputError

MAX_TEXT = 1000  # characters in an id or a label
_UNSUPPORTED = (".xlsx", ".xls", ".ods", ".json", ".npz", ".pkl", ".mat", ".h5", ".zip", ".gz")
_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(\.(?i:tsv|txt))?")


def read_table(path: str | Path, layout: Layout = Layout()) -> Dataset:  # noqa: B008 (frozen)
    """Read a file of series. `description` says how; anything ambiguous raises `InputError`."""
    path = Path(path)
    with naming(path):
        try:
            source = _open(path, layout)
        except UnicodeError as error:
            name = layout.encoding.removesuffix("-sig").upper()
            raise InputError(
                f"not {name} text: save it as CSV UTF-8, or pass --encoding"
            ) from error
        if isinstance(source, Table):
            return _from_table(source, layout, path)
        values, labels = source
        if labels is None or layout.refuses("label"):
            return _dataset(path, values, None, None, [])
        return _dataset(path, values, None, _label_names(labels), ["labels from the file"])


def _open(path: Path, layout: Layout) -> Table | formats.Labelled:
    suffix, size = path.suffix.lower(), path.stat().st_size
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"{suffix} files are not supported: save the series as CSV, .npy or Parquet"
        )
    if not path.is_file():
        raise InputError("not a file")
    if not size:
        raise InputError("the file is empty")
    if suffix == ".npy":
        array = formats.read_npy(path)
        if array.ndim == 3:
            return formats.steps_last(array, layout), None
        if array.shape[1] > MAX_COLUMNS:
            return array[:, None], None
        return Table(pd.DataFrame(array, index=range(1, len(array) + 1), copy=False))
    if size > MAX_BYTES:
        raise InputError(f"the file exceeds the limit of {MAX_BYTES / 1e9:g} GB: save it as .npy")
    if suffix in (".parquet", ".pq"):
        return formats.read_parquet(path)
    if suffix == ".ts":
        return formats.read_ts(path, layout)
    if suffix == ".arff":
        return formats.read_arff(path, layout)
    return read_delimited(path, layout)


def _from_table(table: Table, layout: Layout, path: Path) -> Dataset:
    roles = sort_columns(table, layout)
    archive = bool(_ARCHIVE_NAME.fullmatch(path.name)) and not table.names
    shape = layout.layout or ("wide" if archive else choose_layout(roles))
    rows = np.arange(len(table))
    if shape == "wide":
        values, ids = gather_rows(roles, archive)
    elif shape == "columns":
        values, ids = gather_columns(roles)
    else:
        values, ids, rows = gather_samples(roles)
    labels = None
    if roles.label:
        codes, cells = table.coded(roles.label[0])
        labels = _label_names(cells)[codes[rows]]
    file_rows = table.frame.index[rows] if shape != "columns" else None
    return _dataset(path, values, ids, labels, _remarks(roles, shape), file_rows)


def _remarks(roles: Roles, shape: str) -> list[str]:
    table = roles.table
    remarks = {"wide": [], "columns": ["a column per series"], "long": ["a row per sample"]}[shape]
    used = {
        "ids": roles.id[:1],
        "time": roles.time,
        "channels": roles.channel[:1],
        "labels": roles.label[:1],
    }
    for what, columns in used.items():
        if columns:
            remarks.append(f"{what} from {_listed(table, columns)}")
    if shape == "long" and len(roles.values) > 1:
        remarks.append(f"values from {_listed(table, roles.values)}")
    taken = set(roles.values).union(*used.values())
    rest = [j for j, kind in enumerate(table.kinds) if j not in taken and kind != "empty"]
    if rest:
        remarks.append(f"left out {_listed(table, rest)}")
    return remarks + list(dict.fromkeys(table.notes))


def _listed(table: Table, columns: list[int]) -> str:
    titles = ", ".join(table.title(column).removeprefix("column ") for column in columns[:4])
    more = f" and {len(columns) - 4} more" if len(columns) > 4 else ""
    return f"column{'s' * (len(columns) > 1)} {titles}{more}"


def _label_names(cells: np.ndarray) -> np.ndarray:
    """1, 1.0 and 1.0000000e+00 are one class. A label that is missing becomes ""."""
    text = [str(cell).strip() for cell in cells]
    if all(is_number(cell) or is_missing(cell) for cell in text):
        numbers = pd.to_numeric([cell.replace(",", ".") for cell in text], errors="coerce")
        text = [
            "" if is_missing(cell) else cell if cell.isdecimal() else f"{number:.15g}"
            for cell, number in zip(text, numbers, strict=True)
        ]
    return _as_strings(np.array(text, object), "label")


def _as_strings(cells: np.ndarray, what: str) -> np.ndarray:
    """NumPy gives every string the room of the longest."""
    if len(longest := max(cells, key=len)) > MAX_TEXT:
        raise InputError(f"the {what} {longest[:20]!r}... exceeds {MAX_TEXT:,} characters")
    return cells.astype(str)


def _dataset(
    path: Path,
    values: np.ndarray,
    ids: np.ndarray | None,
    labels: np.ndarray | None,
    remarks: list[str],
    file_rows: pd.Index | None = None,
) -> Dataset:
    count, channels, width = values.shape
    numbers = np.arange(1, count + 1).astype(f"U{len(str(count))}")
    ids = numbers if ids is None else _as_strings(ids, "id")
    lengths, gaps = np.empty(count, int), 0
    for part in slices(count, channels * width):
        known = ~np.isnan(values[part])
        for flaw, bad in (
            ("has no values" + " in one channel" * (channels > 1), ~known.any(axis=2).all(axis=1)),
            ("holds an infinity", np.isinf(values[part]).any(axis=(1, 2))),
        ):
            if bad.any():
                index = part.start + int(bad.argmax())
                where = "" if file_rows is None else f" (row {file_rows[index]})"
                raise InputError(f"series {str(ids[index])!r}{where} {flaw}")
        lengths[part] = width - known.any(axis=1)[:, ::-1].argmax(axis=1)
        gaps += int(channels * lengths[part].sum() - known.sum())

    shortest, longest = lengths.min(), lengths.max()
    size = [f"{count:,} series", *[f"{channels} channels"] * (channels > 1)]
    size.append(
        f"{shortest:,} to " * int(shortest < longest) + f"{longest:,} step{'s' * int(longest > 1)}"
    )
    parts = [" × ".join(size), *remarks]
    if gaps:
        parts.append(f"{gaps:,} missing value{'s' * (gaps > 1)}")
    if labels is not None and (labels == "").any():
        parts.append(f"{np.sum(labels == ''):,} series without a label")
    return Dataset(
        values[..., :longest], ids, labels, title=path.name, description="; ".join(parts)
    )
