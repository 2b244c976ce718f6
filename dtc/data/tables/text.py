"""Delimited text, cut into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pandas as pd

from dtc import errors
from dtc.errors import InputError

SEPARATORS = "\t;|,"  # a tie goes to the earlier: commas also turn up in numbers and in prose
BLANKS = " "  # as a separator, any run of white space
GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(([,'’\s]\d{3})+|(,\d\d)+,\d{3})(\.\d+)?")  # 1,537.72
GROUPED_WITH_COMMA = re.compile(r"[-+−]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d+)?")  # 1.537,72
NUMBER = re.compile(
    rf"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)|{GROUPED.pattern}|{GROUPED_WITH_COMMA.pattern}",
    re.IGNORECASE,
)
MISSING = ("", "?", "..", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "None")
MAX_SMALL_BYTES = 50_000_000
_MISSING_IN_ANY_CASE = frozenset(marker.lower() for marker in MISSING)

Rows = dict[int, list[str]]  # stripped cells by row number, counted from 1 as in a spreadsheet


def read_cells(path: str | Path) -> pd.DataFrame:
    """Every cell of a small delimited file as stripped text, titles and header included.

    The index is the row number in the file, from 1. Blank rows are left out, and short rows are
    padded with "".
    """
    with naming(path):
        if Path(path).stat().st_size > MAX_SMALL_BYTES:
            raise InputError(f"the file exceeds the limit of {MAX_SMALL_BYTES // 10**6} MB")
        with Path(path).open(encoding="utf-8-sig") as file:
            lines = list(file)
        rows = split(lines, find_separator(lines[:200]))
        if not rows:
            raise InputError("the file is empty")
        width = max(map(len, rows.values()))
        return pd.DataFrame([row + [""] * (width - len(row)) for row in rows.values()], list(rows))


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that starts with its name."""
    with errors.naming(path):
        try:
            yield
        except UnicodeError as error:
            raise InputError("not UTF-8 text: save it as CSV UTF-8") from error
        except OSError as error:
            raise InputError(error.strerror or str(error)) from error
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(" ".join(str(error).split())) from error


def split(lines: Iterable[str], separator: str) -> Rows:
    """The rows that hold anything, without their trailing empty cells."""
    if separator == BLANKS:
        lines = (line.strip().replace("\t", " ") for line in lines)
    rows = {}
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[number] = cells
    return rows


def find_separator(lines: list[str]) -> str:
    """The separator that yields the most numbers or, failing numbers, splits the most lines."""
    sample = [line[:2000] for line in lines if line.strip()][-20:]
    numbers, words, cut = {}, {}, {}
    for separator in SEPARATORS + BLANKS:
        rows = [row for line in sample for row in split([line], separator).values()]
        numbers[separator] = sum(is_number(cell) for row in rows for cell in row)
        words[separator] = sum(bool(cell) for row in rows for cell in row) - numbers[separator]
        cut[separator] = sum(len(row) > 1 for row in rows)
    best = max(SEPARATORS, key=lambda s: (2 * cut[s] > len(sample), numbers[s], cut[s]))
    if numbers[BLANKS] > max(words[BLANKS], numbers[best]) and (
        2 * cut[best] <= len(sample) or (words[BLANKS] < words[best] and best not in ";|")
    ):
        return BLANKS
    return best


@lru_cache(2**14)  # the first rows of a file are judged several times over
def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING_IN_ANY_CASE
