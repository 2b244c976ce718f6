"""A file, parsed: into `Table`s, or into series if it has no columns to judge."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.tables import formats
from dtc.data.tables.delimited import NoRows, find_dialect, read_blocks
from dtc.data.tables.frames import frame_table
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table, check_size
from dtc.data.tables.tagged import read_tagged
from dtc.errors import InputError, option

_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(\.(?i:tsv|txt))?")
_OTHER_FORMATS = {  # by how their files start
    "HDF5 or NetCDF": rb"\x89HDF|CDF[\x01\x02\x05]",
    "MATLAB": rb"MATLAB \d",
    "compressed": rb"\x1f\x8b|BZh\d|\xfd7zXZ",
    "zipped (.zip, .xlsx, .ods, .npz)": rb"PK\x03\x04",
    "old Excel (.xls)": rb"\xd0\xcf\x11\xe0",
    "pickle": rb"\x80[\x02-\x05]",
    "JSON": rb'\s*(\{\s*"|\[\s*[\[{])',
    "binary": rb"(?s)(?!\xff\xfe|\xfe\xff).*?(\0\0\0|[\x01-\x07])",
}


def open_file(path: Path, said: Layout, fitting: bool = False) -> Table | Dataset:
    """All of a file. With `fitting`, an array too large for a fit is refused before it is read."""
    if path.suffix.lower() != ".npy" and path.stat().st_size > formats.MAX_BYTES:
        raise InputError(f"the file exceeds the limit of {formats.MAX_BYTES / 1e9:g} GB")
    return stacked(open_parts(path, said, True, fitting))


def open_parts(
    path: Path, said: Layout, whole: bool = False, fitting: bool = False
) -> Iterator[Table | Dataset]:
    """A file's rows, a few megabytes at a time unless it is wanted `whole`."""
    suffix, size = path.suffix.lower(), path.stat().st_size
    if not path.is_file() or not size:
        raise NoRows("the file is empty") if path.is_file() else InputError("not a file")
    with path.open("rb") as file:
        start = file.read(200)
    if suffix == ".npy":
        yield from formats.read_npy(path, said, whole, fitting)
    elif suffix in (".parquet", ".pq") or start.startswith(b"PAR1\x15"):
        yield from formats.read_parquet(path, whole)
    elif start.startswith(b"ARROW1\0"):
        with formats.parsing("a Feather file"):
            yield frame_table(pd.read_feather(path), typed=False)
    elif suffix in (".xlsx", ".xlsm"):
        yield from formats.read_workbook(path, said)
    elif kind := next((k for k, sign in _OTHER_FORMATS.items() if re.match(sign, start)), None):
        advice = "save the series as CSV, .xlsx, .npy or Parquet"
        raise InputError(f"a {kind} file, which cannot be read under this name: {advice}")
    else:
        yield from _text_parts(path, said)


def stacked(parts: Iterable[Table | Dataset]) -> Table | Dataset:
    """Consecutive parts of one file, as one."""
    found: list[Table] = []
    for part in parts:
        if isinstance(part, Dataset):
            return part
        if len(found := [*found, part]) > 1:
            check_size(sum(map(len, found)), max(one.frame.shape[1] for one in found))
    if not sum(map(len, found)):
        raise NoRows("the file has no rows of data")
    frames = [one.frame.copy(deep=False) for one in found]
    for j in frames[0].select_dtypes("category") if frames[1:] else ():  # so that they stay coded
        words = pd.Index(np.concatenate([one[j].cat.categories for one in frames])).unique()
        for one in frames:
            one[j] = one[j].cat.set_categories(words)
    return replace(found[-1], frame=pd.concat(frames)) if frames[1:] else found[0]


def _text_parts(path: Path, said: Layout) -> Iterator[Table | Dataset]:
    # The UCR archive's files have the label first, whatever the values look like.
    guess = said.label_column is said.id_column is said.value_columns is None
    archive = guess and _ARCHIVE_NAME.fullmatch(path.name)
    try:
        with path.open(encoding=said.encoding) as file:
            if path.suffix.lower() in (".ts", ".arff"):
                yield read_tagged(file.read(), said)
                return
            for table in read_blocks(file, find_dialect(file, said)):
                labelled = archive and not table.names and table.columns[0].is_whole
                yield replace(table, roles={0: "label"}) if labelled else table
    except UnicodeError as error:
        advice = f"save it as CSV UTF-8, or name its encoding, as in {option('encoding', 'cp1252')}"
        name = said.encoding.removesuffix("-sig").upper()
        raise InputError(f"not {name} text: {advice}") from error
