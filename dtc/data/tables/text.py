"""Text, cut into cells, and what a cell holds."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from dtc import errors
from dtc.data.tables.names import DATE
from dtc.errors import InputError

SEPARATORS = "\t;|,"  # a tie goes to the earlier: commas also turn up in numbers and in prose
BLANKS = " "  # as a separator, any run of white space
GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(([,'’\s]\d{3})+|(,\d\d)+,\d{3})(\.\d+)?")  # 1,537.72
GROUPED_WITH_COMMA = re.compile(r"[-+−]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d+)?")  # 1.537,72
_PLAIN = r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)"
_NUMBER = re.compile(rf"(?i){_PLAIN}|{GROUPED.pattern}|{GROUPED_WITH_COMMA.pattern}")
UNIT = re.compile(
    r"[(\[].*[)\]]|[-%]|°\w?|[kmnµ]?[mgsVAWTN]h?|[kh]?Pa|\w{1,3}/\w{1,3}|deg\w?"
    r"|(?i:utc?|(dd|mm|yy|hh)[-:/.dmyhsiltzc ]{3,})"
)
MISSING = ("", "?", "..", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "None")
_MISSING_IN_ANY_CASE = frozenset(marker.lower() for marker in MISSING)
MAX_LIST_BYTES = 50_000_000

Rows = dict[int, list[str]]  # stripped cells, by the number of their line in the file, from 1


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that starts with its name."""
    with errors.naming(path):
        try:
            yield
        except UnicodeError as error:
            raise InputError("not UTF-8 text: save it as CSV UTF-8") from error
        except (OSError, csv.Error, pd.errors.ParserError) as error:
            cause = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise InputError(cause) from error


@naming("")
def read_named(source: Path | pd.DataFrame, role_of: Callable[[str], str | None]) -> pd.DataFrame:
    """A small table that a person keeps, such as a list of events, as stripped text.

    The header is the row in which `role_of` knows the most headings, and their roles name the
    columns. The index is the row number. Titles, comments, units and repeats of the header are
    dropped, and a missing value is "", except as an "id".
    """
    if isinstance(source, pd.DataFrame):
        rows = {n: [*map(as_text, row)] for n, row in enumerate([source, *source.to_numpy(object)])}
    elif source.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"the file exceeds the limit of {MAX_LIST_BYTES // 10**6} MB")
    else:
        lines = source.read_text("utf-8-sig").splitlines(keepends=True)
        if not (rows := split(lines, find_separator(lines[:200]))):
            raise InputError("the file is empty")
    top = max(list(rows)[:100], key=lambda number: len({*map(role_of, rows[number]), None}))
    body = {n: row for n, row in rows.items() if n > top and row != rows[top]}
    units = [n for n in list(body)[:1] if all(map(UNIT.fullmatch, filter(None, body[n])))]
    body = {n: row for n, row in body.items() if n not in units and not is_comment(row)}
    roles = [role_of(heading) for heading in rows[top]]
    padded = [(row + [""] * len(roles))[: len(roles)] for row in body.values()]
    cells = pd.DataFrame(padded, list(body), roles, dtype=object)
    if (cells := cells.loc[:, cells.columns.notna()]).columns.has_duplicates:
        raise InputError(f"two of the columns in row {top} mean the same: keep one")
    return cells.mask(cells.map(is_missing) & (cells.columns != "id"), "")


def split(lines: Iterable[str], separator: str) -> Rows:
    """The rows that hold anything, without their trailing empty cells."""
    if separator == BLANKS:
        lines = (line.strip().replace("\t", " ") for line in lines)
    rows, number = {}, 1
    for row in (reader := csv.reader(lines, delimiter=separator, skipinitialspace=True)):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        rows[number], number = cells, reader.line_num + 1
    return {number: cells for number, cells in rows.items() if cells}


def find_separator(lines: list[str]) -> str:
    """The separator that yields the most numbers or, failing numbers, splits the most lines."""
    filled = [line[:2000] for line in lines if line.strip()]
    sample = ([line for line in filled if not line.startswith("#")] or filled)[-20:]
    numbers, words, cut = {}, {}, {}
    for mark in SEPARATORS + BLANKS:
        rows = [row for line in sample for row in split([line], mark).values()]
        cells = [c for row in rows for c in row if c and not (mark == BLANKS and is_date(c))]
        numbers[mark], cut[mark] = sum(map(is_number, cells)), sum(len(row) > 1 for row in rows)
        words[mark] = len(cells) - numbers[mark]
    best = max(SEPARATORS, key=lambda mark: (2 * cut[mark] > len(sample), numbers[mark], cut[mark]))
    weak = 2 * cut[best] <= len(sample) or (words[BLANKS] < words[best] and best not in ";|")
    return BLANKS if weak and numbers[BLANKS] > max(words[BLANKS], numbers[best]) else best


def parse_numbers(cells: Iterable[str], decimal: str) -> np.ndarray:
    """Text as numbers, with or without thousands separators. Anything else is NaN."""
    swaps = str.maketrans("−,.", "-.," if decimal == "," else "-,.")
    plain = [cell.translate(swaps) for cell in cells]
    plain = [re.sub(r"[,'’\s]", "", cell) if GROUPED.fullmatch(cell) else cell for cell in plain]
    return pd.to_numeric(np.array(plain, object), errors="coerce").astype(float)


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return "" if pd.isna(cell) is True else str(cell).removesuffix(".0")


@lru_cache(2**14)  # the first rows of a file are judged several times over
def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    """Or a time of day."""
    return not is_number(cell) and DATE.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING_IN_ANY_CASE


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def is_comment(cells: list[str]) -> bool:
    """A line that starts with "#", unless it is data under an id such as "#3" or "#N/A"."""
    data = any(is_number(cell) or is_date(cell) for cell in cells[1:]) and cells[0].strip("#")
    return cells[0].startswith(("#", "```")) and not data
