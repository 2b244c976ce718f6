"""The text formats of the time-series archives, .ts and .arff: declarations, then @data."""

import re

import numpy as np

from dtc.data.arrays import padded
from dtc.data.dataset import Dataset, numbered
from dtc.data.tables.delimited import Dialect, parse
from dtc.data.tables.layout import Layout
from dtc.data.tables.names import hint
from dtc.data.tables.plan import as_labels
from dtc.data.tables.table import Table
from dtc.errors import InputError

_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""")


def read_tagged(text: str, said: Layout) -> Table | Dataset:
    head, *rest = re.split(r"(?im)^[ \t]*@data[ \t]*$", re.sub(r"(?m)^[ \t]*[#%].*", "", text))
    if not (body := "".join(rest)).strip():
        raise InputError("found no series under a line that reads @data")
    if re.search(r"(?i)@timestamps\s+true", head) or re.match(r"\s*\{", body):
        raise InputError("time-stamped .ts and sparse .arff files are not supported: save as CSV")
    start, attributes = head.count("\n") + 1, _ATTRIBUTE.findall(head)
    if attributes and not re.search(r"(?i)\srelational\b", head):
        return _flat_arff(attributes, body, start)

    series, labels = list[np.ndarray](), []
    classes, targets = (re.search(rf"(?i)@{k}label\s+true", head) for k in ("class", "target"))
    for number, line in enumerate(map(str.strip, body.split("\n")), start):
        if quoted := re.fullmatch(r"""(['"])(.*?)\1\s*,?(.*)""", line):  # channels in an .arff
            channels, label = quoted[2].split("\\n"), quoted[3].strip("'\" ")
        else:
            channels = line.removesuffix(":").split(":")
            label = channels.pop() if len(channels) > 1 and (classes or targets) else ""
        if line:
            series.append(_tracks(number, channels, len(series[0]) if series else len(channels)))
            labels.append("" if targets else label)
    known = as_labels(np.array(labels)) if any(labels) and not said.refuses("label") else None
    remark = "labels from the file" * (known is not None)
    return Dataset(padded(series), numbered(len(series)), known, description=remark)


def _flat_arff(attributes: list[tuple[str, str]], body: str, start: int) -> Table:
    """A CSV file with typed names. By Weka's convention, a nominal last column is the label."""
    names = tuple(name.strip("'\"") for name, _ in attributes)
    typed = {j for j, (_, kind) in enumerate(attributes) if re.match(r"(?i)\{|string", kind)}
    dialect = Dialect(names, start, ",", frozenset(typed), quote='"' if '"' in body else "'")
    labelled = attributes[-1][1].startswith("{") and hint(names[-1]).role in (None, "label")
    frame = parse(re.sub(r"(?m)\s%[^'\"\n]*$", "", body), dialect, start).frame
    return Table(frame, names, roles={len(names) - 1: "label"} if labelled else {})


def _tracks(number: int, channels: list[str], expected: int) -> np.ndarray:
    if len(channels) != expected:
        raise InputError(f"row {number} has {len(channels)} channel(s), and the first {expected}")
    try:
        tracks = [np.array(text.replace("?", "nan").split(","), float) for text in channels]
    except ValueError as error:
        raise InputError(f"row {number}: {error}") from error
    return padded([track[None] for track in tracks])[:, 0]
