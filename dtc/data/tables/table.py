"""A file's columns, before anything is known about what they mean. A table never changes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dtc.data.dataset import listed
from dtc.data.tables.layout import Columns
from dtc.data.tables.names import DATE
from dtc.data.tables.text import as_text, is_missing, is_number, parse_numbers
from dtc.errors import InputError

MAX_CELLS, MAX_COLUMNS = 250_000_000, 200_000
HEAD = 10_000  # rows: enough to tell whether a column rises or repeats
SOURCE = -1  # in several recordings that were joined, the column that names them
ISTP_FILL = -1e31  # how space physics archives write a missing value


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows × {columns:,} columns exceed the limit of {MAX_CELLS:,} cells, or the "
            f"limit of {MAX_COLUMNS:,} columns: split the file, or save the series as .npy"
        )


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a `Table`. Each fact about it is worked out once, when it is first needed."""

    frame: pd.DataFrame = field(repr=False)
    place: int  # from 0
    name: str = ""
    role: str | None = None  # if the source itself declares one
    decimal: str = "."
    numeric: bool = False  # its parser found numbers, so its cells need no look

    @cached_property
    def cells(self) -> pd.Series:
        return self.frame[self.place].rename(self.name)

    @cached_property
    def kind(self) -> str:
        """What most cells hold: "number", "date", "text" or, if none is filled, "empty"."""
        if self.numeric or self.cells.dtype.kind in "Mm":
            return "number" if self.numeric else "date"
        spread = map(as_text, self.cells.iloc[:: max(1, len(self.frame) // 200)])
        filled = [cell for cell in spread if not is_missing(cell)]
        if not (filled := filled or [cell for cell in self.coded[1] if not is_missing(cell)]):
            return "empty"
        if 2 * sum(map(is_number, filled)) >= len(filled):
            return "number"
        return "date" if 2 * sum(bool(DATE.fullmatch(c)) for c in filled) > len(filled) else "text"

    @property
    def title(self) -> str:
        """As messages call it."""
        return f"column {self.name[:40]!r}" if self.name else f"column {self.place + 1}"

    @property
    def spelled(self) -> str | int:
        """As an option takes it."""
        return self.place + 1 if re.fullmatch(r"(?i)\d*|none|.*,.*", self.name) else self.name

    def at(self, row: int) -> str:
        return f"{row_title(self.frame, row)}, {self.title}"

    @cached_property
    def distinct(self) -> tuple[np.ndarray, pd.Index]:
        """Each row's code, and the distinct cells in order of first appearance."""
        index = pd.Index(self.cells, dtype=self.cells.dtype)
        if index.dtype != "category" and index.is_monotonic_increasing and index.is_unique:
            return np.arange(len(index)), index  # such as a million times, which are slow to hash
        return pd.factorize(index, use_na_sentinel=False)

    @cached_property
    def coded(self) -> tuple[np.ndarray, np.ndarray]:
        """As `distinct`, but with the cells as stripped text."""
        again, text = pd.factorize(np.array(list(map(as_text, self.distinct[1].tolist())), object))
        return again[self.distinct[0]], text

    @property
    def text(self) -> np.ndarray:
        return self.coded[1][self.coded[0]]

    @property
    def repeats(self) -> float:
        """The mean number of rows that share a cell."""
        return len(self.frame) / len(self.distinct[1])

    @cached_property
    def loose(self) -> np.ndarray:
        """The cells as numbers, with NaN for anything else."""
        if self.cells.dtype.kind in "fiub":
            return self.cells.to_numpy(float, na_value=np.nan)
        return parse_numbers(self.coded[1], self.decimal)[self.coded[0]]

    def strict(self) -> np.ndarray:
        """The cells as numbers. Text that does not mean "missing" is an error."""
        if self.cells.dtype.kind not in "fiub":
            codes, text = self.coded
            for code in pd.unique(codes[np.isnan(self.loose)]):
                if not is_missing(cell := text[code]):
                    where = self.at(int(np.argmax(codes == code)))
                    mark = " with a decimal comma" * (self.decimal == ",")
                    raise InputError(f"{where}: {cell[:40]!r} is not a number{mark}")
        return self.loose

    @cached_property
    def steps(self) -> np.ndarray:
        """The change from each of the first rows to the next."""
        return np.diff(self.loose[:HEAD])

    @cached_property
    def is_whole(self) -> bool:
        return not any((np.floor(some) < some).any() for some in (self.loose[:99], self.loose))

    @property
    def is_flag(self) -> bool:
        """Zeros and ones, and nothing else."""
        return self.is_whole and (np.fmin.reduce(self.loose) >= 0 < np.fmax.reduce(self.loose) == 1)

    @property
    def is_counter(self) -> bool:
        """Whether it only numbers the rows."""
        return len(self.steps) > 3 and bool((self.steps == 1).all())

    def rises(self, share: float = 1) -> bool:
        """Whether it grows from each row to the next, or in this share of them."""
        return len(self.steps) >= 7 and bool(np.mean(self.steps > 0) >= share)

    @property
    def is_even(self) -> bool:
        """Whether it nearly always grows by the same step, as sampling times do."""
        return self.rises(0.9) and share_alike(self.steps) > 0.9


@dataclass(frozen=True, eq=False)
class Table:
    """The frame's columns are their places, from 0, and its index is the row number, from 1."""

    frame: pd.DataFrame
    names: Sequence[str] = ()  # none without a header
    decimal: str = "."
    notes: tuple[str, ...] = ()  # what the description should mention
    roles: Mapping[int, str] = field(default_factory=dict)  # those that the source itself declares
    typed: bool = False  # made in Python, where a bare matrix always has a series in each row

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[Column]:
        frame, names = self.frame, dict(enumerate(self.names))
        filled = pd.notna(frame.head(100).to_numpy()).any(axis=0)
        numeric = [isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in frame.dtypes]
        return [
            Column(frame, j, names.get(j, ""), self.roles.get(j), self.decimal, parsed)
            for j, parsed in zip(frame.columns, numeric & filled, strict=True)
            if j != SOURCE
        ]

    @cached_property
    def source(self) -> Column | None:
        """What names each row's recording, if several were joined."""
        return Column(self.frame, SOURCE) if SOURCE in self.frame else None

    def find(self, wanted: str) -> Column:
        """The column that a user means. Digits count columns, even under a header of numbers."""
        if (wanted := wanted.strip()).isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        return self.named(wanted)

    def named(self, wanted: str) -> Column:
        if wanted in self.names:
            return self.columns[self.names.index(wanted)]
        if wanted.lower() in (lowered := [name.lower() for name in self.names]):
            return self.columns[lowered.index(wanted.lower())]
        known = f" or by name ({listed(self.names, 8)})" * bool(self.names)
        raise InputError(f"no column {wanted!r}: give one as 1 to {len(self.columns)}{known}")

    def find_all(self, wanted: Columns) -> list[Column]:
        if isinstance(wanted, str | int):
            wanted = [wanted] if wanted in self.names else str(wanted).split(",")
        found = []
        for item in map(str, wanted):
            span = item not in self.names and re.fullmatch(r"\s*(\d+)-(\d+)\s*", item)
            first, last = map(self.find, span.groups() if span else (item, item))
            found += self.columns[first.place : last.place + 1]
        return list(dict.fromkeys(found))

    def numbers(self, columns: list[Column]) -> np.ndarray:
        """(rows, columns), with NaN where a value is missing. Text or an infinity is an error."""
        run = slice(columns[0].place, columns[-1].place + 1)
        if columns == self.columns[run] and all(column.numeric for column in columns):
            values = self.frame.iloc[:, run].to_numpy()  # a memory-mapped array is not copied
        else:
            values = np.array([column.strict() for column in columns]).T
        least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if np.isinf([least, most]).any():
            row, place = np.argwhere(np.isinf(values))[0]
            raise InputError(f"{columns[place].at(row)} holds an infinity")
        filled = np.isclose(float(least), ISTP_FILL)
        return np.where(np.isclose(values, ISTP_FILL), np.nan, values) if filled else values


def row_title(frame: pd.DataFrame, row: int) -> str:
    source = f" of {frame[SOURCE].iloc[row]!r}" if SOURCE in frame else ""
    return f"row {frame.index[row]}{source}"


def groups(codes: list[np.ndarray]) -> np.ndarray:
    """One code for each combination of these, counted in order of first appearance."""
    combined = codes[0]
    for more in codes[1:]:
        combined = pd.factorize(combined * (more.max() + 1) + more)[0]
    return combined


def rows_per(*columns: Column) -> float:
    """The mean number of rows that agree in all these columns."""
    *front, last = [column.distinct[0] for column in columns]
    keys = groups(front) * (last.max() + 1) + last if front else last
    # Counting is several times faster than hashing.
    few = keys.max() < 8 * len(keys)
    return len(keys) / (np.count_nonzero(np.bincount(keys)) if few else len(pd.unique(keys)))


def share_alike(steps: np.ndarray) -> float:
    """The share of steps that lie within a tenth of the usual one."""
    return float(np.isclose(steps, np.nanmedian(steps), 0.1, 0).mean())
