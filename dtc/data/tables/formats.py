"""Binary formats: .npy, Parquet and Excel workbooks."""

import csv
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.dataset import listed
from dtc.data.tables.delimited import MAX_BYTES, read_delimited
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table, check_size
from dtc.errors import InputError, option

MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked


def read_npy(path: Path) -> np.ndarray:
    """Memory-mapped, and never unpickled."""
    with parsing("a .npy array of numbers (arrays of objects need pickle, which runs code)"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.dtype.kind not in "fiub" or array.ndim not in (1, 2, 3) or not array.size:
        raise InputError(
            "expected real numbers of shape (series, steps) or (series, channels, steps), "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with parsing("a Parquet file"), parquet.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        width = file.metadata.num_columns
        cells = sum(group.column(j).num_values for group in groups for j in range(width))
        check_size(cells // max(width, 1), width)
        return file.read().to_pandas(split_blocks=False, self_destruct=True)


def read_workbook(path: Path, layout: Layout) -> Table:
    """A sheet is read as the CSV file that it would be saved as, so the same rules hold."""
    import openpyxl

    with parsing("an Excel workbook"), tempfile.TemporaryDirectory() as folder:
        check_unpacked_size(path, MAX_WORKBOOK_BYTES)
        text = Path(folder, "sheet.csv")
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(book), text.open("w", encoding="utf-8", newline="") as file:
            sheet = _sheet(book, layout)
            sheet.reset_dimensions()  # some programs write wrong ones
            csv.writer(file, delimiter="\t").writerows(sheet.values)
        return read_delimited(text, replace(layout, encoding="utf-8"), "\t")


def check_unpacked_size(path: Path, limit: int = MAX_BYTES) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise InputError(f"unpacked, the file exceeds the limit of {limit / 1e9:g} GB")


def _sheet(book: Any, layout: Layout) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if layout.sheet is not None:
        known = dict(enumerate(sheets.values(), 1)) | sheets
        for name, sheet in reversed(known.items()):
            if str(name).lower() == str(layout.sheet).lower():
                return sheet
        raise InputError(f"no sheet {layout.sheet!r}: there are {listed(sheets, 8)}")
    filled = [
        name
        for name, sheet in sheets.items()
        if any(
            isinstance(cell, int | float)
            for row in sheet.iter_rows(max_row=200, values_only=True)
            for cell in row
        )
    ]
    if len(filled) > 1:
        raise InputError(
            f"the sheets {listed(filled, 8)} all hold numbers: choose one, as in "
            f"{option('sheet', filled[0])}"
        )
    return sheets[filled[0]] if filled else book.worksheets[0]


@contextmanager
def parsing(what: str) -> Iterator[None]:
    try:
        yield
    except (InputError, UnicodeError):
        raise
    except (
        ValueError,
        LookupError,
        OSError,
        SyntaxError,
        RuntimeError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"cannot be read as {what}: {error}") from error
