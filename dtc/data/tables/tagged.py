"""The text formats of the time-series archives, .ts and .arff: declarations, then @data."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dtc.data.arrays import padded
from dtc.data.dataset import Dataset, numbered
from dtc.data.tables.delimited import parse
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table
from dtc.data.tables.uses import as_labels
from dtc.errors import InputError

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
Row = tuple[int, list[str], str | None]  # its number, a text for each channel, and its class


def read_ts(path: Path, layout: Layout) -> Dataset:
    tags = {tuple(line.lower().split()[:2]) for line in _declarations(path, layout)}
    if ("@timestamps", "true") in tags:
        raise InputError("time-stamped .ts files are not supported: save a long table")
    classes, targets = ("@classlabel", "true") in tags, ("@targetlabel", "true") in tags
    rows: list[Row] = []
    for number, line in _data(path, layout):
        parts = line.split(":")
        last = parts.pop() if len(parts) > 1 and (classes or targets or not parts[-1]) else ""
        rows.append((number, parts, last if classes else None))
    return _dataset(rows, layout)


def read_arff(path: Path, layout: Layout) -> Table | Dataset:
    """A flat .arff is a CSV file with typed names, whose last column need not be a label."""
    header = _declarations(path, layout)
    attributes = [match for line in header if (match := _ATTRIBUTE.match(line))]
    _, first = next(_data(path, layout))
    if first.startswith("{"):
        raise InputError("sparse .arff files are not supported: save the series as CSV")
    if any(match[2].lower().startswith("relational") for match in attributes):
        rows: list[Row] = []
        for number, line in _data(path, layout):
            if not (match := re.fullmatch(r"""(['"])(.*?)\1\s*(?:,(.*))?""", line)):
                raise InputError(f"row {number} does not start with its channels in quotes")
            rows.append((number, match[2].split("\\n"), match[3] and match[3].strip("'\" ")))
        return _dataset(rows, layout)
    quote = '"' if any('"' in line for _, line in _data(path, layout)) else "'"
    names = [match[1].strip("'\"") for match in attributes]
    table = Table(
        parse(
            path, layout, names, len(header) + 2, ",", {0: "object"}, quotechar=quote, comment="%"
        ),
        names,
    )
    if (
        attributes
        and attributes[-1][2].startswith("{")
        and table.hint(len(names) - 1).role in (None, "label")
    ):
        table.roles[len(names) - 1] = "label"  # Weka's convention: a nominal last attribute
    return table


def _declarations(path: Path, layout: Layout) -> list[str]:
    """The lines above @data."""
    lines: list[str] = []
    with path.open(encoding=layout.encoding) as file:
        for line in map(str.strip, file):
            if line.lower() == "@data":
                break
            lines.append(line)
        if not any(line and line[0] not in "#%" for line in map(str.strip, file)):
            raise InputError("found no series under a line that reads @data")
    return lines


def _data(path: Path, layout: Layout) -> Iterator[tuple[int, str]]:
    """The lines below @data and their numbers, less blank ones and comments."""
    with path.open(encoding=layout.encoding) as file:
        lines = enumerate(map(str.strip, file), 1)
        next(line for _, line in lines if line.lower() == "@data")
        yield from ((number, line) for number, line in lines if line and line[0] not in "#%")


def _dataset(rows: list[Row], layout: Layout) -> Dataset:
    series = []
    for number, channels, _ in rows:
        if len(channels) != len(rows[0][1]):
            raise InputError(
                f"row {number} has {len(channels)} channel(s), "
                f"and row {rows[0][0]} has {len(rows[0][1])}"
            )
        try:
            tracks = [np.array(text.replace("?", "nan").split(","), float) for text in channels]
        except ValueError as error:
            raise InputError(f"row {number}: {error}") from error
        series.append(padded([track[None] for track in tracks])[:, 0])
    dataset = Dataset(padded(series), numbered(len(rows)))
    if rows[0][2] is None or layout.refuses("label"):
        return dataset
    labels = as_labels(np.array([label or "" for *_, label in rows]))
    return Dataset(dataset.values, dataset.ids, labels, description="labels from the file")
