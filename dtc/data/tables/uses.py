"""What each column was used for, and the ids and labels that columns give."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dtc.data.dataset import numbered
from dtc.data.tables.table import Table
from dtc.data.tables.text import is_missing, is_number
from dtc.errors import InputError

MAX_TEXT = 1000  # characters in an id or a label


@dataclass(frozen=True)
class Uses:
    values: list[int]
    ids: list[int] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    time: list[int] = field(default_factory=list)
    channels: list[int] = field(default_factory=list)

    def remarks(self, table: Table, how: str, name_values: bool = False) -> str:
        """For the line on how a table was read. Whatever was left out is named."""
        shown = {"ids": [] if table.joined else self.ids, "time": self.time}
        shown |= {"channels": self.channels, "labels": self.labels}
        shown |= {"values": self.values if name_values else []}
        remarks = [f"{what} from {_listed(table, used)}" for what, used in shown.items() if used]
        taken = set().union(*vars(self).values())
        rest = [
            j
            for j, kind in enumerate(table.kinds)
            if j not in taken and (kind != "empty" or table.name(j))
        ]
        if rest:
            remarks.append(f"left out {_listed(table, rest)}")
        return "; ".join(filter(None, dict.fromkeys([how, *remarks, *table.notes])))


def id_names(
    table: Table, columns: list[int], rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Ids as typed. Those of several columns are joined: "Ontario / Canada"."""
    if not columns:
        return np.arange(len(table)) if table.typed else numbered(len(table))
    first = table.frame[columns[0]].iloc[rows]
    if table.typed and len(columns) == 1 and first.dtype.kind in "iu":
        return first.to_numpy(
            np.int64
        )  # whole numbers from Python stay numbers, to match their frame's
    parts = [cells[codes[rows]] for codes, cells in map(table.coded, columns)]
    if len(parts) > 1:
        parts = [
            np.array([" / ".join(filter(None, row)) for row in zip(*parts, strict=True)], object)
        ]
    return as_strings(parts[0], "id")


def label_names(table: Table, column: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    codes, cells = table.coded(column)
    return as_labels(cells)[codes[rows]]


def as_labels(cells: np.ndarray) -> np.ndarray:
    """1, 1.0 and 1.0000000e+00 are one class. A label that is missing becomes ""."""
    text = [str(cell).strip() for cell in cells]
    if all(is_number(cell) or is_missing(cell) for cell in text):
        numbers = pd.to_numeric([cell.replace(",", ".") for cell in text], errors="coerce")
        text = [
            ""
            if is_missing(cell)
            else cell
            if cell.isdecimal() or np.isnan(number)
            else f"{number:.15g}"
            for cell, number in zip(text, numbers, strict=True)
        ]
    return as_strings(np.array(text, object), "label")


def as_strings(cells: np.ndarray, what: str) -> np.ndarray:
    """NumPy gives every string the room of the longest."""
    if len(longest := max(cells, key=len)) > MAX_TEXT:
        raise InputError(f"the {what} {longest[:20]!r}... exceeds {MAX_TEXT:,} characters")
    return cells.astype(str)


def _listed(table: Table, columns: list[int]) -> str:
    titles = ", ".join(table.title(column).removeprefix("column ") for column in columns[:8])
    more = f" and {len(columns) - 8} more" if len(columns) > 8 else ""
    return f"column{'s' * (len(columns) > 1)} {titles}{more}"
