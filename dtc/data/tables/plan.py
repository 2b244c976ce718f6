"""What each column is used for, and the ids, labels and attributes that columns give."""

from typing import NamedTuple

import numpy as np

from dtc.data.dataset import numbered
from dtc.data.tables import names
from dtc.data.tables.table import Column, Table
from dtc.data.tables.text import is_missing, is_number, parse_numbers
from dtc.errors import InputError

MAX_TEXT = 1000  # characters in an id or a label
MOST_ATTRIBUTES = 30
EVERY = slice(None)


class Plan(NamedTuple):
    """All that was decided about a table. It can be followed for more rows of the same file."""

    layout: str
    table: Table
    values: list[Column]
    ids: list[Column]
    labels: list[Column]  # one at most
    time: list[Column]
    channels: list[Column]  # one at most, which names each value's channel

    def on(self, table: Table) -> "Plan":
        """The same plan for other rows. Longer rows of a wide table have more steps."""
        ours = self.table.columns
        known = dict(enumerate(table.columns))
        if table.names != self.table.names:  # other files, whose columns come in another order
            known = {column.place: table.named(column.name) for column in ours}
        known |= {table.source.place: table.source} if table.source else {}
        values, *rest = ([known[c.place] for c in one if c.place in known] for one in self[2:])
        if self.layout == "wide" and not table.names and self.values[-1] == ours[-1]:
            values += table.columns[len(ours) :]
        return Plan(self.layout, table, values, *rest)

    def unused(self) -> list[Column]:
        taken = set().union(*self[2:])
        return [c for c in self.table.columns if c not in taken and (c.name or c.kind != "empty")]

    def remarks(self, name_values: bool) -> list[str]:
        """For the line on how a table was read. Whatever was left out is named."""
        shown = {"ids from": [] if self.table.source else self.ids, "time from": self.time}
        shown |= {"channels from": self.channels, "labels from": self.labels}
        shown |= {"values from": self.values * name_values, "left out": self.unused()}
        return [f"{k} {_listed(used)}" for k, used in shown.items() if used] + [*self.table.notes]

    def attributes(self) -> dict[str, np.ndarray]:
        """For each row: the parts of its id, its folder, and the columns that were left out."""
        step = names.stem(self.values[0].name)  # steps that were not chosen explain nothing
        others = [c for c in self.unused() if step is None or names.stem(c.name) != step]
        columns = (self.ids * (len(self.ids) > 1) + others)[:MOST_ATTRIBUTES]
        found = {c.name or c.title: c.text for c in columns if c.kind == "text"}
        found |= {c.name or c.title: c.loose for c in columns if c.kind == "number"}
        if source := self.table.source:
            folders = np.array([name.rpartition("/")[0] for name in source.coded[1]], object)
            found |= {"folder": folders[source.coded[0]]} if len(set(folders)) > 1 else {}
        return found

    def id_names(self, rows: np.ndarray | slice = EVERY) -> np.ndarray:
        """Ids as typed. Those of several columns are joined: "Ontario / Canada"."""
        if not self.ids:
            return np.arange(len(self.table)) if self.table.typed else numbered(len(self.table))
        if self.table.typed and len(self.ids) == 1 and self.ids[0].cells.dtype.kind in "iu":
            return self.ids[0].cells.to_numpy(np.int64)[rows]  # so that they match their frame's
        parts = [column.coded[1][column.coded[0][rows]] for column in self.ids]
        return _strings([" / ".join(filter(None, row)) for row in zip(*parts, strict=True)], "id")

    def label_names(self) -> np.ndarray | None:
        return as_labels(self.labels[0].coded[1])[self.labels[0].coded[0]] if self.labels else None


def as_labels(cells: np.ndarray) -> np.ndarray:
    """1, 1.0 and 1.0000000e+00 are one class. Among numbers, a missing label becomes ""."""
    text = [str(cell).strip() for cell in cells]
    if all(is_number(cell) or is_missing(cell) for cell in text):
        numbers = parse_numbers([cell.replace(",", ".") for cell in text], ".")
        spelt = ["" if np.isnan(number) else f"{number:.15g}" for number in numbers]
        text = [cell if cell.isdecimal() else one for cell, one in zip(text, spelt, strict=True)]
    return _strings(text, "label")


def _strings(cells: list[str], what: str) -> np.ndarray:
    """NumPy gives every string the room of the longest."""
    if len(longest := max(cells, key=len)) > MAX_TEXT:
        raise InputError(f"the {what} {longest[:20]!r}... exceeds {MAX_TEXT:,} characters")
    return np.array(cells, str)


def _listed(columns: list[Column]) -> str:
    titles = ", ".join(column.title.removeprefix("column ") for column in columns[:8])
    more = f" and {len(columns) - 8} more" * (len(columns) > 8)
    return f"column{'s' * (len(columns) > 1)} {titles}{more}"
