"""CSV, TSV and their kin. A file's head settles its dialect, and the rest is parsed in blocks."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise
from typing import TextIO

import numpy as np
import pandas as pd

from dtc.data.tables import text
from dtc.data.tables.header import find_decimal, find_header, is_units
from dtc.data.tables.layout import Layout
from dtc.data.tables.names import hint
from dtc.data.tables.table import Table, check_size
from dtc.data.tables.text import BLANKS, MISSING, is_comment, is_number, split
from dtc.errors import InputError

HEAD_ROWS, HEAD_CHARACTERS, MOST_NOTES = 150, 300_000, 30
BLOCK_CHARACTERS, LONG_ROW = 2**22, 4000
_HASHED = re.compile(r"(?m)^ *[#`].*")
_NAMING = (("id", True), ("id", False), ("label", True))
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
_SENTENCE = re.compile(r"[^\W\d]: |(?:[^\W\d]+ ){3}")


class NoRows(InputError):
    """A file with nothing in it, or only a header."""


@dataclass(frozen=True)
class Dialect:
    """How a file is written."""

    names: tuple[str, ...]
    start: int  # the number of the first row of data
    separator: str
    as_typed: frozenset[int]  # columns to keep as text, so that 007 stays 007 and NA is Namibia
    decimal: str = "."
    quote: str = '"'
    header: int = 0  # the number of its row, if there is one
    repeating: frozenset[int] = frozenset()  # text of a long table, far faster as categories
    notes: tuple[str, ...] = field(default=(), compare=False)


def find_dialect(file: TextIO, said: Layout, separator: str | None = None) -> Dialect:
    """Leaves the file at its start."""
    lines = [*file.readlines(HEAD_CHARACTERS), *islice(file, 8)][: 20 * HEAD_ROWS]
    file.seek(0)
    if any("\0" in line for line in lines):
        raise UnicodeError
    # Of a long preamble of comments, only the last few can be the header.
    top = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    top = max(top - 10, 0) * (top < len(lines) - 1)
    lines = [""] * top + lines[top : top + HEAD_ROWS]
    separator = separator or text.find_separator(lines)
    _width("".join(lines), separator)
    rows = split(lines, separator)
    begin = next((n for n, row in rows.items() if not is_comment(row)), 0)
    rows = {n: row for n, row in rows.items() if n <= begin + 1 or not is_comment(row)}
    if len(rows) <= 1 and not any(is_number(cell) for row in rows.values() for cell in row):
        raise NoRows("the file has a header and no rows of data" if rows else "the file is empty")

    first, names = find_header(rows, said.header)
    above = top + sum(number < first for number in rows)
    notes = [f"skipped {above} line{'s' * (above > 1)} above the table"] * (above > 0)
    notes += [f"row {first} is a header"] * (2 * sum(map(is_number, names)) > len(names))
    body = {n: row for n, row in rows.items() if n >= first + bool(names) and not is_comment(row)}
    for number in list(body)[: 3 * bool(names)]:
        if not is_units(body[number], list(body.values())[1:20]):
            break
        del body[number]
        notes.append(f"skipped the units in row {number}")
    if not body:
        raise NoRows("the file has a header and no rows of data")
    last = body[max(body)]
    words = [j for j, cell in enumerate(last) if text.is_word(cell)]
    keys = [j for j in words if not text.is_date(last[j]) and len(last) < 20][:1]
    long = keys and len({str(row[keys[0] :][:1]) for row in body.values()}) < len(body) / 4
    decimal, typed = said.decimal or find_decimal(body, separator), _as_typed(names, body, said)
    found = Dialect(tuple(names), min(body), separator, typed, decimal, notes=tuple(notes))
    return replace(found, header=first * bool(names), repeating=frozenset(words if long else ()))


def read_blocks(file: TextIO, dialect: Dialect) -> Iterator[Table]:
    """The rows of data, a few megabytes at a time."""
    number, notes = dialect.start, dialect.notes
    list(islice(file, number - 1))
    blocks = iter(lambda: _whole_rows(file, dialect.quote), "")
    for block, following in pairwise(chain(blocks, [""])):
        if not following or following.isspace():
            block, notes = without_footer(block, dialect)
        if not block.isspace():
            yield parse(block, dialect, number, notes)
        number += block.count("\n")


def parse(block: str, dialect: Dialect, number: int, notes: tuple[str, ...] = ()) -> Table:
    """Whole rows of data, the first of which has this number. Blank rows and comments go."""
    mark = dialect.separator
    if "#" in block or "`" in block:
        block = _HASHED.sub(lambda line: line[0] * (not is_comment(_cells(line[0], mark))), block)
    width = max(_width(block, mark), len(dialect.names))
    as_typed = dialect.as_typed & {*range(width)}
    frame = pd.read_csv(
        io.BytesIO(block.encode()),
        sep=r"\s+" if mark == BLANKS else mark,
        decimal=dialect.decimal,
        quotechar=dialect.quote,
        names=range(width),
        index_col=False,
        keep_default_na=False,
        na_values={column: MISSING for column in range(width) if column not in as_typed},
        skipinitialspace=True,
        skip_blank_lines=False,  # so that the index counts the rows of the file
        low_memory=False,
        dtype=dict.fromkeys(dialect.repeating, "category") or None,
        converters=dict.fromkeys(as_typed - dialect.repeating, str),
    )
    frame.index += number
    numeric = [column for column, dtype in enumerate(frame.dtypes) if dtype.kind in "fiu"]
    suspects = frame[frame[numeric[:1]].isna().all(axis=1)]
    cells = suspects.to_numpy(object)
    blank = suspects.index[(pd.isna(cells) | (cells == "")).all(axis=1)]
    frame = frame.drop(index=blank) if len(blank) else frame
    return Table(frame, dialect.names, dialect.decimal, notes)


def without_footer(block: str, dialect: Dialect) -> tuple[str, tuple[str, ...]]:
    """Less last rows that are totals, or a sentence such as "Source: the census"."""
    notes = dialect.notes
    while len(notes) < MOST_NOTES:
        rest, _, line = block[-BLOCK_CHARACTERS:].rstrip().rpartition("\n")
        cells = [cell for cell in _cells(line, dialect.separator) if cell] or [""]
        total = _TOTAL.fullmatch(cells[0]) and cells[0] not in rest  # or else it is an id
        if not rest or not (total or (all(map(text.is_word, cells)) and _SENTENCE.search(line))):
            break
        block = f"{block[:-BLOCK_CHARACTERS]}{rest}\n"
        notes += (f"skipped the {'totals' if total else 'note'} below the table",)
    return block, notes


def _cells(line: str, separator: str) -> list[str]:
    return split([line], separator).get(1, [])


def _whole_rows(file: TextIO, quote: str) -> str:
    """The next block, to the end of a row, which may have line breaks within quotes."""
    first = file.readline()
    size = BLOCK_CHARACTERS * (16 if len(first) > LONG_ROW else 1)  # a block costs time per column
    block = "".join([first, file.read(size), file.readline()])
    for _ in range(1000 * (quote in block and block.count(quote) % 2)):
        block += (line := file.readline())
        if line.count(quote) % 2 or not line:
            break
    return block


def _width(block: str, separator: str) -> int:
    """The most cells that a row can have. A block too large to be parsed is refused."""
    if separator == BLANKS:
        cells = np.array([len(line.split()) for line in block.split("\n")])
    elif block.find("\n") > LONG_ROW:
        cells = np.array([line.count(separator) + 1 for line in block.split("\n")])
    else:  # too many lines to count one by one
        codes = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
        marks = codes[np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))]
        cells = np.diff(np.flatnonzero(marks == ord("\n")))
    check_size(len(cells), cells.max())
    return int(cells.max())


def _as_typed(names: list[str], body: text.Rows, said: Layout) -> frozenset[int]:
    """The first column, those with a cell such as 007, and any named as ids or labels."""
    given = re.split(r"\s*[\[\](),']\s*", f"{said.id_column},{said.label_column}".lower())
    found = {int(column) - 1 for column in given if column.isdecimal()}
    for row in body.values():
        found |= {j for j in (*range(len(row))[:4], len(row) - 1) if re.fullmatch(r"0\d+", row[j])}
    # Fractions and Unix times are no ids, and as text they would be slow to read.
    if not any(re.fullmatch(r"-?\d*\.\d*[1-9]|1\d{9,}", cell) for cell in body[max(body)][:1]):
        found.add(min(next(j for j, cell in enumerate(row) if cell) for row in body.values()))
    found |= {j for j, name in enumerate(names) if name and name.lower() in given}
    return frozenset(found | {j for j, name in enumerate(names) if hint(name) in _NAMING})
