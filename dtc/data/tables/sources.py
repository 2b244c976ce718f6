"""The first step: any source, parsed. It yields a `Table`, or series if it has no columns."""

import os
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.arrays import as_array, numeric
from dtc.data.dataset import Dataset, numbered
from dtc.data.series import check_fit_size
from dtc.data.tables import formats, names
from dtc.data.tables.delimited import MAX_BYTES, read_delimited
from dtc.data.tables.frames import frame_table, is_bare, joined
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
    return (
        [Path(part) for part in parts]
        if all(isinstance(part, str | os.PathLike) for part in parts)
        else []
    )


def open_paths(
    paths: list[Path], layout: Layout, recording: bool, fitting: bool
) -> Table | Dataset:
    if len(paths) == 1 and paths[0].suffix.lower() == ".zip" and not paths[0].is_dir():
        with tempfile.TemporaryDirectory() as folder:
            paths[0].stat()
            with formats.parsing("a zip file"), zipfile.ZipFile(paths[0]) as archive:
                formats.check_unpacked_size(paths[0])
                archive.extractall(folder)
            return _open_several(_files_in(Path(folder)), layout, recording, fitting)
    if len(paths) == 1 and not paths[0].is_dir():
        return _open_file(paths[0], layout, recording, fitting)
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    return _open_several(files, layout, recording, fitting)


def open_data(data: Any, layout: Layout, recording: bool, channels: int | None) -> Table | Dataset:
    """Whatever Python code holds."""
    ids = None
    if isinstance(data, pd.Series) and len(data) and np.ndim(data.iloc[0]):
        data = dict(data.items()) if data.index.is_unique else list(data)
    if isinstance(data, Mapping):
        ids, data = [str(key) for key in data], list(data.values())
    if isinstance(data, pd.DataFrame | pd.Series):
        roles = [layout.column(role) for role in ("id", "label", "time", "channel")]
        if (
            recording
            or not is_bare(data)
            or any([*roles, layout.value_columns, layout.layout == "long"])
        ):
            return frame_table(data)
        index = data.columns if layout.layout == "columns" else data.index
        ids = list(index if index.dtype.kind in "iu" else map(str, index))
        data = (
            data.to_numpy(float, na_value=np.nan)
            if set(data.dtypes if data.ndim == 2 else [data.dtype]) != {np.dtype("f4")}
            else data.to_numpy()
        )
    elif (
        isinstance(data, list | tuple)
        and data
        and all(isinstance(x, pd.DataFrame | pd.Series) for x in data)
    ):
        titles = [getattr(one, "name", None) if one.ndim == 1 else None for one in data]
        if ids is None and None not in titles and len(set(titles)) == len(titles):
            ids = list(map(str, titles))
        if recording or not all(map(is_bare, data)):
            return _join_frames(ids or list(range(len(data))), data)
    if (
        recording
        and layout.layout != "wide"
        and not ids
        and (array := numeric(data)).ndim in (1, 2)
    ):
        return _array_table(array)
    values = as_array(data, layout.layout, channels)
    return Dataset(values, np.array(ids) if ids else np.arange(len(values)))


def _join_frames(ids: list[Any], data: Sequence[pd.DataFrame | pd.Series]) -> Table:
    named = len({one.name for one in data if one.ndim == 1 and len(one)}) == 1
    parts = [one if named or one.ndim == 2 else one.rename(None) for one in data]
    return joined(
        {k: frame_table(one) if len(one) else None for k, one in zip(ids, parts, strict=True)}
    )


def _array_table(array: np.ndarray) -> Table:
    frame = pd.DataFrame(array, index=range(1, len(array) + 1), copy=False)
    return Table(frame)


def _files_in(folder: Path) -> list[Path]:
    """Its tables, at any depth, less hidden files, notes and the outputs of a run."""
    found = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "__", "~$")) for part in path.relative_to(folder).parts)
        output = path.name in ("labels.csv", "unusual.csv") or path.stem.lower() in (
            "readme",
            "license",
        )
        if path.suffix.lower() in _IN_FOLDERS and path.is_file() and not hidden and not output:
            found.append(path)
    if not found:
        raise InputError(f"holds no {', '.join(_IN_FOLDERS[:-1])} or {_IN_FOLDERS[-1]} file")
    return sorted(found, key=lambda path: names.in_order(path.as_posix()))


def _open_several(
    files: list[Path], layout: Layout, recording: bool, fitting: bool
) -> Table | Dataset:
    """A series in each file, named by its path below the folder that they share."""
    if len(files) == 1:
        return _open_file(files[0], layout, recording, fitting)
    if sum(file.stat().st_size for file in files if file.exists()) > MAX_BYTES:
        raise InputError(f"together, the files exceed the limit of {MAX_BYTES / 1e9:g} GB")
    files = list(dict.fromkeys(Path(os.path.abspath(file)) for file in files))  # noqa: PTH100 (keeps links)
    root = os.path.commonpath([file.parent for file in files])
    short = [file.relative_to(root) for file in files]
    stems = [path.with_suffix("") for path in short]
    tables: dict[str, Table | None] = {}
    for file, shown, name in zip(
        files, short, stems if len(set(stems)) == len(stems) else short, strict=True
    ):
        with naming(shown):
            try:
                table = _open_file(file, layout, recording=True, fitting=False)
            except NoRows:
                tables[name.as_posix()] = None
                continue
            if not isinstance(table, Table) or len(table.kinds) > max(len(table), 50):
                raise InputError(
                    "each of several files must hold one series, with a row per sample"
                )
        tables[name.as_posix()] = table
    return joined(tables)


def _open_file(path: Path, layout: Layout, recording: bool, fitting: bool) -> Table | Dataset:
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
        return _array_table(array)
    if size > MAX_BYTES:
        raise InputError(f"the file exceeds the limit of {MAX_BYTES / 1e9:g} GB: save it as .npy")
    if suffix in (".parquet", ".pq"):
        return frame_table(formats.read_parquet(path), typed=False)
    if suffix in (".xlsx", ".xlsm"):
        return formats.read_workbook(path, layout)
    try:
        return {".ts": read_ts, ".arff": read_arff}.get(suffix, read_delimited)(path, layout)  # type: ignore[operator]
    except UnicodeError as error:
        name = layout.encoding.removesuffix("-sig").upper()
        raise InputError(
            f"not {name} text: save it as CSV UTF-8, or name its encoding, as in "
            f"{option('encoding', 'cp1252')}"
        ) from error
