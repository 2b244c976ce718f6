"""Binary formats: .npy, Parquet, Excel workbooks and zip files."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.arrays import as_array
from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.series import check_fit_size, slices
from dtc.data.tables.delimited import find_dialect, read_blocks
from dtc.data.tables.frames import frame_table
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import MAX_COLUMNS, Table, check_size
from dtc.errors import InputError, option

MAX_BYTES, MAX_WORKBOOK_BYTES = 5_000_000_000, 1_000_000_000  # unpacked
BATCH_CELLS = 2**20
_DAMAGE = (ValueError, LookupError, OSError, SyntaxError, RuntimeError, zipfile.BadZipFile)
# A formula that was never worked out. One that gave empty text is marked t="str".
_NO_VALUE = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'


def read_npy(path: Path, said: Layout, whole: bool, fitting: bool) -> Iterator[Table | Dataset]:
    """Memory-mapped, and never unpickled."""
    with parsing("a .npy array of numbers (arrays of objects need pickle, which runs code)"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.dtype.kind not in "fiub" or array.ndim not in (1, 2, 3) or not array.size:
        raise InputError(f"expected series of real numbers, not {array.dtype} {array.shape}")
    check_fit_size(array.size * fitting)
    plain = array.ndim == 3 or (array.ndim == 2 and array.shape[1] > MAX_COLUMNS)
    count = len(as_array(array, said.layout) if plain and array.ndim == 2 else array)
    for rows in slices(count, array.size // count, array.size if whole else BATCH_CELLS):
        array = np.lib.format.open_memmap(path, mode="r")  # anew, to let go of the pages read
        array = array.view(np.uint8) if array.dtype.kind == "b" else array
        if plain:
            yield Dataset(as_array(array, said.layout)[rows], numbered(rows.stop - rows.start))
        else:
            yield Table(pd.DataFrame(array[rows], range(rows.start + 1, rows.stop + 1), copy=False))


def read_parquet(path: Path, whole: bool) -> Iterator[Table]:
    from pyarrow import parquet

    with parsing("a Parquet file"), parquet.ParquetFile(path, buffer_size=2**16) as file:
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        width, first = file.metadata.num_columns, 1
        cells = sum(group.column(j).num_values for group in groups for j in range(width))
        check_size(cells // max(width, 1) * whole, width)
        rows = max(1, file.metadata.num_rows * BATCH_CELLS // max(cells, 1))
        # Of an index that is a range, pandas stores only the ends.
        kept, *_ = (file.schema_arrow.pandas_metadata or {}).get("index_columns") or [None]
        numbers = pd.RangeIndex(0)
        if isinstance(kept, dict):
            numbers = pd.RangeIndex(kept["start"], kept["stop"], kept["step"], name=kept["name"])
            kept = numbers.name or numbers.start or numbers.step != 1
        for part in [file.read()] if whole or cells <= BATCH_CELLS else file.iter_batches(rows):
            frame = part.to_pandas()
            if kept and len(numbers) == file.metadata.num_rows:
                frame.index = numbers[first - 1 :][: len(part)]
            if kept and frame.index.names == [None]:
                frame.index.name = ""  # so that it is kept even in a batch where it counts from 0
            yield frame_table(frame, typed=False, first=first)
            first += len(part)


def read_workbook(path: Path, said: Layout) -> Iterator[Table]:
    """A sheet is read as the CSV file that it would be saved as, so the same rules hold."""
    import openpyxl

    with parsing("an Excel workbook"), zipfile.ZipFile(path) as archive:
        _check_unpacked(archive, MAX_WORKBOOK_BYTES)
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            csv.writer(text := io.StringIO(newline=None), "excel-tab").writerows(_rows(book, said))
    text.seek(0)
    return read_blocks(text, find_dialect(text, said, "\t"))


def unzip(path: Path, folder: Path) -> Path:
    with parsing("a zip file"), zipfile.ZipFile(path) as archive:
        _check_unpacked(archive, MAX_BYTES)
        archive.extractall(folder)
    return folder


def _check_unpacked(archive: zipfile.ZipFile, limit: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(f"unpacked, the file exceeds the limit of {limit / 1e9:g} GB")


def _rows(book: Any, said: Layout) -> Iterator[list[Any]]:
    """The values of a sheet. Cells that are merged downwards all have the value of the top one."""
    from openpyxl.utils import range_boundaries

    sheet = _sheet(book, said)
    sheet.reset_dimensions()  # some programs write wrong ones
    xml = sheet._get_source().read()  # a read-only sheet shows neither merged cells nor formulas
    if cells := listed(map(bytes.decode, re.findall(_NO_VALUE, xml))):
        reason = "formulas with no stored value: open the workbook in a spreadsheet, and save it"
        warnings.warn(f"the cells {cells} count as empty, since they hold {reason}", stacklevel=2)
    merged: dict[int, list[int]] = {}
    for span in re.findall(rb'<mergeCell ref="([\w:]+)"', xml):
        column, top, _, bottom = range_boundaries(span.decode())
        merged |= {row: [*merged.get(row, []), column - 1] for row in range(top + 1, bottom + 1)}
    above: dict[int, Any] = {}
    for number, row in enumerate(sheet.values, 1):
        above = dict(enumerate(row)) | {j: above.get(j) for j in merged.get(number, ())}
        yield [above.get(j) for j in range(max(above, default=0) + 1)]


def _sheet(book: Any, said: Layout) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if said.sheet is not None:
        for name, sheet in [*sheets.items(), *enumerate(book.worksheets, 1)]:
            if str(name).lower() == str(said.sheet).lower():
                return sheet
        raise InputError(f"no sheet {said.sheet!r}: there are {listed(sheets, 8)}")
    heads = {name: chain(*one.iter_rows(1, 200, values_only=True)) for name, one in sheets.items()}
    filled = [name for name, head in heads.items() if {int, float} & {*map(type, head)}]
    if len(filled) > 1:
        advice = f"choose one, as in {option('sheet', filled[0])}"
        raise InputError(f"the sheets {listed(filled, 8)} all hold numbers: {advice}")
    return sheets[filled[0]] if filled else book.worksheets[0]


@contextmanager
def parsing(what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"cannot be read as {what}: {error}") from error
