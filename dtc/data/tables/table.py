"""A file's columns, before anything is known about what they mean."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dtc.data.tables.layout import Column
from dtc.data.tables.names import DATE
from dtc.data.tables.text import is_missing, is_number
from dtc.errors import InputError

MAX_CELLS = 250_000_000
MAX_COLUMNS = 200_000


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
    _distinct: dict[int, tuple[np.ndarray, pd.Index]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def kinds(self) -> list[str]:
        """What most cells of each column hold: "number", "date", "text" or, if none, "empty"."""
        return [
            ("number" if filled else "empty") if dtype.kind in "fiu" else self._kind(column)
            for column, (dtype, filled) in enumerate(
                zip(self.frame.dtypes, self.frame.notna().any(), strict=True)
            )
        ]

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else ""

    def title(self, column: int) -> str:
        """A column as messages call it."""
        name = self.name(column)
        return f"column {name[:40]!r}" if name else f"column {column + 1}"

    def find(self, column: Column) -> int:
        """The column that a user means. Digits count columns, even under a header of numbers."""
        wanted = str(column).strip()
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.kinds):
            return int(wanted) - 1
        if wanted in self.names:
            return self.names.index(wanted)
        if wanted.lower() in (lowered := [name.lower() for name in self.names]):
            return lowered.index(wanted.lower())
        known = f" or by name ({', '.join(map(repr, self.names[:5]))}, ...)" if self.names else ""
        raise InputError(f"no column {wanted!r}: give one as 1 to {len(self.kinds)}{known}")

    def find_all(self, columns: Column) -> list[int]:
        found: list[int] = []
        for item in str(columns).split(","):
            if span := re.fullmatch(r"\s*(\d+)-(\d+)\s*", item):
                found += range(self.find(span[1]), self.find(span[2]) + 1)
            else:
                found.append(self.find(item))
        return list(dict.fromkeys(found))

    def distinct(self, column: int) -> tuple[np.ndarray, pd.Index]:
        """Each row's code, and the distinct cells. Remembered: long tables ask many times."""
        if column not in self._distinct:
            if len(self._distinct) >= 8:
                self._distinct.clear()
            self._distinct[column] = pd.factorize(self.frame[column], use_na_sentinel=False)
        return self._distinct[column]

    def coded(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's code, and the distinct cells as text, in order of first appearance."""
        codes, cells = self.distinct(column)
        again, text = pd.factorize(np.array([_as_text(cell) for cell in cells], dtype=object))
        return again[codes], text

    def text(self, column: int) -> np.ndarray:
        codes, cells = self.coded(column)
        return cells[codes]

    def loose(self, column: int) -> np.ndarray:
        """A column as numbers, with NaN for anything else."""
        if self.frame[column].dtype.kind in "fiu":
            return self.frame[column].to_numpy(float, na_value=np.nan)
        codes, cells = self.coded(column)
        return self._parse(cells)[codes]

    def numbers(self, columns: list[int]) -> np.ndarray:
        """(rows, columns), with NaN where a value is missing. Text or an infinity is an error."""
        dtypes = self.frame.dtypes.tolist()
        parsed = [j for j in columns if isinstance(dtypes[j], np.dtype) and dtypes[j].kind in "fiu"]
        if parsed == list(range(columns[0], columns[0] + len(columns))):
            values = self.frame.iloc[:, parsed[0] : parsed[-1] + 1].to_numpy()  # perhaps a view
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
        return f"row {self.frame.index[row]}, {self.title(column)}"

    def _strict(self, column: int) -> np.ndarray:
        if self.frame[column].dtype.kind in "fiu":
            return self.loose(column)
        codes, cells = self.coded(column)
        values = self._parse(cells)
        for code in np.flatnonzero(np.isnan(values)):
            if not is_missing(cells[code]):
                where = self.cell(int(np.argmax(codes == code)), column)
                mark = " with a decimal comma" if self.decimal == "," else ""
                if re.fullmatch(r"-?\d{1,3}([.,'\s]\d{3})+([.,]\d+)?", cells[code]):
                    mark += ": save the file without thousands separators"
                raise InputError(f"{where}: {cells[code][:40]!r} is not a number{mark}")
        return values[codes]

    def _parse(self, cells: np.ndarray) -> np.ndarray:
        swaps = str.maketrans("−,.", "-.,") if self.decimal == "," else str.maketrans("−", "-")
        plain = pd.Series([cell.translate(swaps) for cell in cells], dtype=object)
        return pd.to_numeric(plain, errors="coerce").to_numpy(float)

    def _kind(self, column: int) -> str:
        cells = self.frame[column]
        if cells.dtype.kind in "Mm":
            return "date"
        spread = cells.iloc[:: max(1, len(cells) // 200)]
        for sample in (spread, cells.drop_duplicates().head(200)):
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
