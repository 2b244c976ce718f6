"""Files and folders, parsed: into a `Table`, or into series if they have no columns to judge."""

import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from dtc.data.arrays import as_array
from dtc.data.dataset import Dataset, numbered
from dtc.data.series import check_fit_size
from dtc.data.tables import formats, names
from dtc.data.tables.delimited import MAX_BYTES, read_delimited
from dtc.data.tables.frames import frame_table, joined
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import MAX_COLUMNS, NoRows, Table
from dtc.data.tables.tagged import read_arff, read_ts
from dtc.data.tables.text import naming
from dtc.errors import InputError, option

_UNSUPPORTED = (".xls", ".ods", ".json", ".npz", ".pkl", ".mat", ".h5", ".gz")
_IN_FOLDERS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".parquet", ".pq", ".npy")


def paths_in(source: Any) -> list[Path]:
    """The files or folders that `source` names; none if it is data."""
    parts = source if isinstance(source, list | tuple) else [source]
    named = all(isinstance(part, str | os.PathLike) for part in parts)
    return list(map(Path, parts)) if named else []


def open_paths(paths: list[Path], layout: Layout, fitting: bool) -> Table | Dataset:
    """One file, or a series in each of several, named by its path below the folder they share."""
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    if len(files) == 1:
        return _open_file(files[0], layout, fitting)
    if sum(file.stat().st_size for file in files if file.exists()) > MAX_BYTES:
        raise InputError(f"together, the files exceed the limit of {MAX_BYTES / 1e9:g} GB")
    root = Path(os.path.commonpath([file.absolute().parent for file in files]))
    short = [file.absolute().relative_to(root) for file in files]
    stems = [path.with_suffix("") for path in short]
    tables: dict[str, Table | None] = {}
    for path, name in zip(short, stems if len(set(stems)) == len(stems) else short, strict=True):
        tables[name.as_posix()] = None
        with naming(path), suppress(NoRows):
            table = _open_file(root / path, layout, fitting=False)
            if not isinstance(table, Table) or len(table.kinds) > max(len(table), 50):
                raise InputError("each of several files must hold one series, in rows of samples")
            tables[name.as_posix()] = table
    return joined(tables)


def _files_in(folder: Path) -> list[Path]:
    """Its tables, at any depth, less hidden files, notes and the outputs of a run."""
    found = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "__", "~$")) for part in path.relative_to(folder).parts)
        output = path.stem.lower() in ("labels", "unusual", "readme", "license")
        if path.suffix.lower() in _IN_FOLDERS and path.is_file() and not hidden and not output:
            found.append(path)
    if not found:
        raise InputError(f"holds no {', '.join(_IN_FOLDERS[:-1])} or {_IN_FOLDERS[-1]} file")
    return sorted(found, key=lambda path: names.in_order(path.as_posix()))


def _open_file(path: Path, layout: Layout, fitting: bool) -> Table | Dataset:
    suffix, size = path.suffix.lower(), path.stat().st_size
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"{suffix} files are not supported: save the series as CSV, .xlsx, .npy or Parquet"
        )
    if not path.is_file():
        raise InputError("not a file")
    if not size:
        raise NoRows("the file is empty")
    if suffix == ".npy":
        array = formats.read_npy(path)
        if fitting:
            check_fit_size(array.size)
        if array.ndim == 3 or (array.shape[-1] > MAX_COLUMNS and array.ndim == 2):
            values = as_array(array, layout.layout)
            return Dataset(values, numbered(len(values)))
        return Table(pd.DataFrame(array, index=range(1, len(array) + 1), copy=False))
    if suffix == ".zip":
        with tempfile.TemporaryDirectory() as folder:
            with formats.parsing("a zip file"), zipfile.ZipFile(path) as archive:
                formats.check_unpacked_size(path)
                archive.extractall(folder)
            return open_paths([Path(folder)], layout, fitting)
    if size > MAX_BYTES:
        raise InputError(f"the file exceeds the limit of {MAX_BYTES / 1e9:g} GB: save it as .npy")
    if suffix in (".parquet", ".pq"):
        return frame_table(formats.read_parquet(path), typed=False)
    if suffix in (".xlsx", ".xlsm"):
        return formats.read_workbook(path, layout)
    try:
        if suffix == ".ts":
            return read_ts(path, layout)
        return read_arff(path, layout) if suffix == ".arff" else read_delimited(path, layout)
    except UnicodeError as error:
        name = layout.encoding.removesuffix("-sig").upper()
        raise InputError(
            f"not {name} text: save it as CSV UTF-8, or name its encoding, as in "
            f"{option('encoding', 'cp1252')}"
        ) from error
