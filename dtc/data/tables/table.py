"""A file's columns, before anything is known about what they mean."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dtc.data.tables.layout import Column, Columns
from dtc.data.tables.names import DATE, NO_HINT, Hint, hint
from dtc.data.tables.text import GROUPED, is_missing, is_number
from dtc.errors import InputError

MAX_CELLS = 250_000_000
MAX_COLUMNS = 200_000


class NoRows(InputError):
    """A file with nothing in it, or only a header."""


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{columns:,} columns exceed the limit of {MAX_COLUMNS:,}: "
            "save the series as .npy, or as a column each"
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows × {columns:,} columns exceed the limit of {MAX_CELLS:,} cells: "
            "split the file, or save the series as .npy"
        )


@dataclass
class Table:
    """Columns are known by their place in the file, from 0; the index is the row number, from 1."""

    frame: pd.DataFrame
    names: list[str] = field(default_factory=list)  # none without a header
    decimal: str = "."
    notes: list[str] = field(default_factory=list)  # what the description should mention
    roles: dict[int, str] = field(default_factory=dict)  # those that the source itself declares
    typed: bool = False  # made in Python, where a bare matrix always has a series in each row
    joined: bool = False  # several recordings, one below the other; the first column names them
    _stamps: dict[int, np.ndarray | None] = field(default_factory=dict, repr=False)
    _distinct: dict[int, tuple[np.ndarray, pd.Index]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def kinds(self) -> list[str]:
        """What most cells of each column hold: "number", "date", "text" or, if none, "empty"."""
        filled = self.frame.head(100).notna().any()
        return [
            "number" if dtype.kind in "fiu" and seen else self._kind(column)
            for column, (dtype, seen) in enumerate(zip(self.frame.dtypes, filled, strict=True))
        ]

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else ""

    def hint(self, column: int) -> Hint:
        if column in self.roles:
            return Hint(self.roles[column], True)
        return hint(self.names[column]) if column < len(self.names) else NO_HINT

    def title(self, column: int) -> str:
        """A column as messages call it."""
        name = self.name(column)
        return f"column {name[:40]!r}" if name else f"column {column + 1 - self.joined}"

    def spelled(self, column: int) -> str | int:
        """A column as an option takes it."""
        name = self.name(column)
        usable = name and not name.isdecimal() and "," not in name and self.find(name) == column
        return name if usable and name.lower() != "none" else column + 1 - self.joined

    def find(self, column: Column) -> int:
        """The column that a user means. Digits count columns, even under a header of numbers."""
        wanted = str(column).strip()
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.kinds) - self.joined:
            return int(wanted) - 1 + self.joined
        return self.named(wanted)

    def named(self, wanted: str) -> int:
        if wanted in self.names:
            return self.names.index(wanted)
        if wanted.lower() in (lowered := [name.lower() for name in self.names]):
            return lowered.index(wanted.lower())
        known = f" or by name ({', '.join(map(repr, self.names[:5]))}, ...)" if self.names else ""
        raise InputError(f"no column {wanted!r}: give one as 1 to {len(self.kinds)}{known}")

    def find_all(self, columns: Columns) -> list[int]:
        if isinstance(columns, str | int):
            columns = [columns] if columns in self.names else str(columns).split(",")
        found: list[int] = []
        for item in map(str, columns):
            if item not in self.names and (span := re.fullmatch(r"\s*(\d+)-(\d+)\s*", item)):
                found += range(self.find(span[1]), self.find(span[2]) + 1)
            else:
                found.append(self.find(item))
        return list(dict.fromkeys(found))

    def distinct(self, column: int) -> tuple[np.ndarray, pd.Index]:
        """Each row's code, and the distinct cells. Remembered: long tables ask many times."""
        if column not in self._distinct:
            if len(self._distinct) >= 32:
                self._distinct.clear()
            cells, stamps = self.frame[column], self.stamps(column)
            if stamps is not None and (stamps[1:] > stamps[:-1]).all():
                self._distinct[column] = np.arange(len(cells)), pd.Index(cells, dtype=object)
            else:
                self._distinct[column] = pd.factorize(cells, use_na_sentinel=False)
        return self._distinct[column]

    def stamps(self, column: int) -> np.ndarray | None:
        """A long column of plain ISO times, which Arrow parses several times faster than pandas."""
        cells = self.frame[column]
        if column not in self._stamps and len(cells) > 10_000 and cells.dtype == object:
            import pyarrow as pa

            self._stamps[column] = None
            if self.kinds[column] == "date":
                with suppress(pa.ArrowException):
                    text = pa.array(cells.to_numpy(), pa.string())
                    self._stamps[column] = text.cast(pa.timestamp("ns")).to_numpy()
        return self._stamps.get(column)

    def coded(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's code, and the distinct cells as text, in order of first appearance."""
        codes, cells = self.distinct(column)
        typed = cells.to_numpy(object)
        convert = str.strip if pd.api.types.infer_dtype(typed, False) == "string" else _as_text
        text = np.array(list(map(convert, typed)), dtype=object)
        if (text == typed).all():
            return codes, text
        again, text = pd.factorize(text)
        return again[codes], text

    def groups(self, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Rows that read alike in these columns: each row's group, and each group's first row."""
        codes, *others = [self.coded(column)[0] for column in columns] or [np.zeros(len(self), int)]
        for more in others:
            codes = pd.factorize(codes * (more.max() + 1) + more)[0]
        changes = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
        return codes, changes[~pd.Index(codes[changes]).duplicated()]

    def rows_per(self, *columns: int) -> float:
        """The mean number of rows that agree in these columns."""
        if len(columns) == 1:
            return len(self) / len(self.distinct(columns[0])[1])
        keys = np.zeros(len(self), np.int64)
        for place, (codes, cells) in enumerate(map(self.distinct, columns)):
            keys = (pd.factorize(keys)[0] if place > 2 else keys) * len(cells) + codes
        if keys.max() < 8 * len(keys):  # counting is several times faster than hashing
            return len(self) / np.count_nonzero(np.bincount(keys))
        return len(self) / len(pd.unique(keys))

    def is_whole(self, column: int) -> bool:
        if self.frame[column].dtype.kind in "iu":
            return True
        values = self.loose(column)
        return not any((np.abs(some - np.rint(some)) > 0).any() for some in (values[:99], values))

    def text(self, column: int) -> np.ndarray:
        codes, cells = self.coded(column)
        return cells[codes]

    def loose(self, column: int) -> np.ndarray:
        """A column as numbers, with NaN for anything else."""
        if self.frame[column].dtype.kind in "fiub":
            return self.frame[column].to_numpy(float, na_value=np.nan)
        codes, cells = self.coded(column)
        return self.parse_numbers(cells)[codes]

    def numbers(self, columns: list[int]) -> np.ndarray:
        """(rows, columns), with NaN where a value is missing. Text or an infinity is an error."""
        dtypes = self.frame.dtypes.tolist()
        parsed = [j for j in columns if isinstance(dtypes[j], np.dtype) and dtypes[j].kind in "fiu"]
        if parsed == list(range(columns[0], columns[0] + len(columns))):
            frame = self.frame.copy(deep=False)
            for column in [j for j, dtype in enumerate(dtypes) if dtype.kind == "O"][:20]:
                del frame[column]  # with numbers alone, the slice below copies nothing
            values = frame.loc[:, columns[0] : columns[-1]].to_numpy()
        else:
            values = np.empty((len(self), len(columns)))
            for place, column in enumerate(columns):
                values[:, place] = self._strict(column)
        for start in range(0, len(values), 4096):
            if (infinite := np.isinf(values[start : start + 4096])).any():
                row, place = np.argwhere(infinite)[0]
                raise InputError(f"{self.cell(start + row, columns[place])} holds an infinity")
        return values

    def cell(self, row: int, column: int) -> str:
        return f"{self.row(row)}, {self.title(column)}"

    def row(self, row: int) -> str:
        source = f" of {self.frame[0].iloc[row]!r}" if self.joined else ""
        return f"row {self.frame.index[row]}{source}"

    def _strict(self, column: int) -> np.ndarray:
        if self.frame[column].dtype.kind in "fiub":
            return self.loose(column)
        codes, cells = self.coded(column)
        values = self.parse_numbers(cells)
        for code in np.flatnonzero(np.isnan(values)):
            if not is_missing(cells[code]):
                where = self.cell(int(np.argmax(codes == code)), column)
                mark = " with a decimal comma" if self.decimal == "," else ""
                raise InputError(f"{where}: {cells[code][:40]!r} is not a number{mark}")
        return values[codes]

    def parse_numbers(self, cells: np.ndarray) -> np.ndarray:
        """Text as numbers, with or without thousands separators. Anything else is NaN."""
        swaps = str.maketrans("−,.", "-.,") if self.decimal == "," else str.maketrans("−", "-")
        plain = [cell.translate(swaps) for cell in cells]
        plain = [
            re.sub(r"[,'’\s]", "", cell) if GROUPED.fullmatch(cell) else cell for cell in plain
        ]
        return pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce").to_numpy(float)

    def _kind(self, column: int) -> str:
        cells = self.frame[column]
        if cells.dtype.kind in "Mm":
            return "date"
        if cells.dtype.kind in "fiu":
            return "number" if cells.notna().any() else "empty"
        for rare in (False, True):  # a spread of the cells, or else the few that are filled
            sample = (
                cells.drop_duplicates().head(200)
                if rare
                else cells.iloc[:: max(1, len(cells) // 200)]
            )
            if filled := [text for text in map(_as_text, sample) if not is_missing(text)]:
                if 2 * sum(map(is_number, filled)) >= len(filled):
                    return "number"
                dates = sum(bool(DATE.fullmatch(text)) for text in filled)
                return "date" if 2 * dates > len(filled) else "text"
        return "empty"


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell) is True:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)
