"""CSV, TSV and their kin, as a `Table`."""

import re
from itertools import islice, repeat
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.tables.header import find_decimal, find_header, is_units
from dtc.data.tables.layout import Layout
from dtc.data.tables.names import DATE, hint
from dtc.data.tables.table import MAX_CELLS, NoRows, Table, check_size
from dtc.data.tables.text import BLANKS, MISSING, find_separator, is_missing, is_number, split

MAX_BYTES = 20 * MAX_CELLS
HEAD_LINES, HEAD_CHARACTERS = 150, 1_000_000
CHUNK_CELLS = 2**18  # parsing is fastest when a chunk stays in the processor's cache


def read_delimited(path: Path, layout: Layout, separator: str | None = None) -> Table:
    with path.open(encoding=layout.encoding) as file:
        head = [*file.readlines(HEAD_CHARACTERS), *islice(file, 8)][:HEAD_LINES]
    if any("\0" in line for line in head):
        raise UnicodeError
    separator = separator or find_separator(head)
    check_size(1, _widest(head, separator))
    rows = split(head, separator)
    if len(rows) <= 1 and not any(is_number(cell) for row in rows.values() for cell in row):
        raise NoRows("the file has a header and no rows of data" if rows else "the file is empty")
    names, start = find_header(rows, layout.header)
    body = {number: cells for number, cells in rows.items() if number >= start}
    above = len(rows) - len(body) - bool(names)
    units = min(body) if names and body and is_units(*body.values()) else None
    if units:
        del body[units]
    if not body:
        raise NoRows("the file has a header and no rows of data")

    decimal = layout.decimal or find_decimal(body, separator)
    first = min(next(j for j, cell in enumerate(cells) if cell) for cells in body.values())
    padded = {  # 007 is an id, whatever its column is called
        column
        for cells in body.values()
        for column in (*range(len(cells))[:4], len(cells) - 1)
        if re.fullmatch(r"0\d+", cells[column])
    }
    text = dict.fromkeys([first, *padded], "object")
    text |= dict.fromkeys(_repeating_words(list(body.values())), "category")
    frame = parse(
        path, layout, names, units + 1 if units else start, separator, text, decimal=decimal
    )
    table = Table(frame, names, decimal)
    if above:
        table.notes.append(f"skipped {above} line{'s' * (above > 1)} above the table")
    if units:
        table.notes.append(f"skipped the units in row {units}")
    if 2 * sum(map(is_number, names)) > len(names):
        table.notes.append(f"row {start - 1} is a header")
    _drop_footnotes(table, first)
    _drop_total(table, first)
    return table


def _repeating_words(rows: list[list[str]]) -> list[int]:
    """The ids and times of what looks like a long table. As categories they are read far faster."""
    words = [j for j, cell in enumerate(rows[-1]) if not is_number(cell) and not is_missing(cell)]
    ids = [j for j in words if not DATE.fullmatch(rows[-1][j])][:1]
    repeats = ids and len({tuple(row[ids[0] :][:1]) for row in rows}) < len(rows) / 4
    return words if repeats and len(rows[-1]) < 20 else []


def parse(
    path: Path,
    layout: Layout,
    names: list[str],
    start: int,
    separator: str,
    text: dict[int, str],
    **dialect: str,
) -> pd.DataFrame:
    """The rows from number `start` on, less blank ones.

    `text` has the dtypes of the columns to keep as typed, and starts with the first one in use.
    """
    width = _measure(path, layout.encoding, start, separator, len(names))
    first = next(iter(text))
    as_typed = dict.fromkeys(_possible_ids(names, layout, width), "object") | text
    chunks = pd.read_csv(
        path,
        sep=r"\s+" if separator == BLANKS else separator,
        encoding=layout.encoding,
        compression=None,
        skiprows=start - 1,
        names=range(width),
        index_col=False,
        dtype={j: dtype for j, dtype in as_typed.items() if dtype == "category"} or None,
        converters={j: str for j, dtype in as_typed.items() if dtype == "object"},
        keep_default_na=False,
        na_values={column: MISSING for column in range(width) if column not in as_typed},
        skipinitialspace=True,
        skip_blank_lines=False,  # so that the index counts the rows of the file
        low_memory=False,
        chunksize=max(1000, CHUNK_CELLS // width),
        **dialect,
    )
    with chunks:
        parts = [_without_blank_rows(chunk, first) for chunk in chunks]
    for column in (j for j, dtype in text.items() if dtype == "category"):
        words = pd.Index(np.concatenate([part[column].cat.categories for part in parts])).unique()
        for part in parts:  # so that they are joined without being spelt out
            part[column] = part[column].cat.set_categories(words)
    frame = pd.concat(parts) if len(parts) > 1 else parts[0]
    frame.index += start
    if frame.empty:
        raise NoRows("the file has no rows of data")
    return frame


def _measure(path: Path, encoding: str, start: int, separator: str, width: int) -> int:
    """The most cells that a row can have. Refuses a file that is too large, before it is held."""
    with path.open(encoding=encoding) as file:
        rows = 0
        while text := file.read(CHUNK_CELLS) + file.readline():
            characters = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
            marks = characters[
                np.flatnonzero((characters == ord(separator)) | (characters == ord("\n")))
            ]
            cells = np.diff(np.flatnonzero(marks == ord("\n")))  # in each line
            widest = _widest(text.split("\n"), BLANKS) if separator == BLANKS else int(cells.max())
            width, rows = max(width, widest), rows + len(cells) - 1
            check_size(rows - start + 1, width)
    return width


def _widest(lines: list[str], separator: str) -> int:
    if separator == BLANKS:
        return max(map(len, map(str.split, lines)), default=0)
    return max(map(str.count, lines, repeat(separator)), default=0) + 1


def _possible_ids(names: list[str], layout: Layout, width: int) -> set[int]:
    """Columns to keep as text, so that 007 stays 007 and NA can be Namibia."""
    said = set(
        re.split(r"\s*[\[\](),']\s*", f"{layout.id_column},{layout.label_column}".lower())
    ) - {""}
    numbered = {int(column) - 1 for column in said if column.isdecimal()} & set(range(width))
    return numbered | {
        column
        for column, name in enumerate(names)
        if name.lower() in said or (hint(name).role == "id" or hint(name) == ("label", True))
    }


def _without_blank_rows(chunk: pd.DataFrame, first: int) -> pd.DataFrame:
    """Drop rows with no cells, and those that hold only a comment or a Markdown fence."""
    numeric = (j for j in chunk.columns[::-1] if chunk[j].dtype.kind in "fiu")
    suspects = chunk if (j := next(numeric, None)) is None else chunk[chunk[j].isna()]
    suspects = suspects[suspects[first].str.match(r"\s*(#|```|$)", na=True)].drop(columns=first)
    cells = suspects.to_numpy(object)
    blank = suspects.index[(pd.isna(cells) | (cells == "")).all(axis=1)]
    return chunk.drop(index=blank) if len(blank) else chunk


def _drop_footnotes(table: Table, first: int) -> None:
    """Drop last rows that hold only a sentence, such as "Source: the census"."""
    while len(table) > 1 and re.search(r"[^\W\d]: |(?:[^\W\d]+ ){3}", table.frame[first].iloc[-1]):
        rest = table.frame.iloc[-1].drop(first)
        if not (rest.isna() | (rest == "")).all():
            return
        table.notes.append(f"skipped the note in row {table.frame.index[-1]}")
        table.frame = table.frame.iloc[:-1]


def _drop_total(table: Table, first: int) -> None:
    """Drop a last row that calls itself a total, if its numbers are the sums of the others."""
    if not re.fullmatch(r"(grand )?(totals?|sum):?", table.frame[first].iloc[-1].strip().lower()):
        return
    numbers = table.frame.select_dtypes("number").to_numpy(float)
    sums = np.isclose(np.nansum(numbers[:-1], axis=0), numbers[-1], rtol=1e-3, atol=0.01)
    if 2 * sums.sum() >= np.isfinite(numbers[-1]).sum() > 0:
        table.notes.append(f"skipped the totals in row {table.frame.index[-1]}")
        table.frame = table.frame.iloc[:-1]
