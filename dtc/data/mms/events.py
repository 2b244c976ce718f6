"""The event list: a table of times, with a probe and a label for each if known."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from dtc.data.mms.times import format_utc, parse_utc
from dtc.data.tables.text import naming, read_cells
from dtc.errors import InputError

MAX_EVENTS = 100_000
MAX_TITLE_ROWS = 100
# Headings, in lower case, without punctuation or the words in _FILLER.
_HEADINGS = {
    "centre": ("centre", "center", "mid", "middle", "timestamp", "datetime", "epoch", "peak", ""),
    "date": ("date", "day"),
    "start": ("start", "begin"),
    "end": ("end", "stop"),
    "probe": ("probe", "spacecraft", "sc", "scid", "satellite", "sat", "mms", "observatory"),
    "label": ("label", "class"),
}
_FILLER = re.compile(r"(?<!date)time(?!stamp)|utc?$|^utc|^event(?=.)")
_NO_VALUE = re.compile(r"nan?|n/a|null|[-?]|#n/a|#[\w/]+[!?]", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|utc?|-|", re.IGNORECASE)
_SECONDS = re.compile(r":\d\d:\d\d|\d[-_Tt ]\d\d?[-.]\d\d[-.]\d\d|\d{8}[_Tt ]?\d{6}")


@dataclass(frozen=True)
class Event:
    probe: str
    centre: int  # TT2000
    label: str | None = None

    def __str__(self) -> str:
        return f"{self.probe} {format_utc(self.centre).replace('.000Z', 'Z')}"


def read_events(path: Path) -> list[Event]:
    """The events in the order of the file."""
    cells = read_cells(path)
    with naming(path):
        return _events(_rows(dict(zip(cells.index, cells.to_numpy().tolist(), strict=True))))


class ListedEvent(NamedTuple):
    """A row of a list to compare a scan with. Without a start and an end, both are its centre."""

    start: int  # TT2000
    centre: int
    end: int
    probe: str | None
    label: str | None


def read_listed(source: Any) -> list[ListedEvent]:
    """From a file, a frame or a sequence of times. The probes may be of any mission."""
    if isinstance(source, str | os.PathLike):
        cells = read_cells(Path(source))
        with naming(Path(source)):
            return _listed(_rows(dict(zip(cells.index, cells.to_numpy().tolist(), strict=True))))
    frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame({"time": list(source)})
    if frame.shape[1] == 1 and frame.dtypes.iloc[0].kind in "if":
        frame = frame.apply(pd.to_datetime, unit="s")
    rows = [frame.columns, *frame.astype(object).where(frame.notna(), "").to_numpy()]
    return _listed(_rows({number: list(map(str, row)) for number, row in enumerate(rows)}))


def _listed(rows: dict[int, dict[str, str]]) -> list[ListedEvent]:
    dayfirst = _day_comes_first([cell for row in rows.values() for cell in row.values()])
    events = []
    for number, row in rows.items():
        try:
            start = centre = end = _centre(_times(row), dayfirst)
            if row.get("start") and row.get("end"):
                edges = _times({role: cell for role, cell in row.items() if role != "centre"})
                start, end = _moments(edges, dayfirst)
        except InputError as error:
            raise InputError(f"row {number}: {error}") from error
        probe = row.get("probe") or None
        with suppress(InputError):
            probe = probe and _probe(probe)
        label = _label(row["label"]) if row.get("label") else None
        events.append(ListedEvent(start, centre, end, probe, label))
    return events


def _rows(table: dict[int, list[str]]) -> dict[int, dict[str, str]]:
    """By row number, the cells under each known heading. Titles and comments are skipped."""
    candidates = {number: _columns(row) for number, row in islice(table.items(), MAX_TITLE_ROWS)}
    header = max(candidates, key=lambda n: (len(candidates[n]), "centre" in candidates[n]))
    columns = candidates[header]
    if not columns.keys() & {"centre", "date", "start"}:
        raise InputError("no column of times: the header must name centre_utc, or start and end")
    rows = {
        number: {role: "" if _NO_VALUE.fullmatch(row[i]) else row[i] for role, i in columns.items()}
        for number, row in table.items()
        if number > header and row != table[header] and not _is_remark(row)
    }
    if not 0 < len(rows) <= MAX_EVENTS:
        raise InputError(f"it lists {len(rows):,} events; 1 to {MAX_EVENTS:,} are allowed")
    return rows


def _is_remark(row: list[str]) -> bool:
    """A comment, or a row of units. A spreadsheet's #N/A is neither."""
    comment = row[0].startswith("#") and not _NO_VALUE.fullmatch(row[0])
    return comment or all(map(_UNIT.fullmatch, row))


def _columns(header: list[str]) -> dict[str, int]:
    plain = [re.sub(r"[^a-z\d]", "", cell.lower()) for cell in header]
    keys = [_FILLER.sub("", name) if name else None for name in plain]
    columns = {}
    for role, names in _HEADINGS.items():
        if name := [name for name in names if name in keys][:1]:
            if keys.count(name[0]) > 1:
                twins = [cell for cell, key in zip(header, keys, strict=True) if key == name[0]]
                raise InputError(f"the columns {' and '.join(twins)} mean the same: keep one")
            columns[role] = keys.index(name[0])
    return columns


def _events(rows: dict[int, dict[str, str]]) -> list[Event]:
    times = {number: _times(row) for number, row in rows.items()}
    dayfirst = _day_comes_first([text for texts in times.values() for text in texts])
    filled = {role for row in rows.values() for role, cell in row.items() if cell}
    events: dict[tuple[str, int], Event] = {}
    for number, row in rows.items():
        try:
            event = Event(
                _probe(row["probe"]) if "probe" in filled else "mms1",
                _centre(times[number], dayfirst),
                _label(row["label"]) if "label" in filled else None,
            )
            if events.setdefault((event.probe, event.centre), event) is not event:
                raise InputError(f"{event} is listed twice")
        except InputError as error:
            raise InputError(f"row {number}: {error}") from error
    return list(events.values())


def _times(row: dict[str, str]) -> list[str]:
    """The text of the centre, or of the start and the end."""
    if "centre" in row:
        texts = [row["centre"]]
    elif "start" in row and "end" in row:
        texts = [row["start"], row["end"]]
    elif "start" in row:
        raise InputError("a column of starts needs a column of ends; or give centre_utc")
    else:
        return [row["date"]]
    # A time of day alone belongs to the row's date.
    return [f"{row.get('date', '')} {t}" if re.match(r"\d\d?:", t) else t for t in texts]


def _day_comes_first(texts: list[str]) -> bool | None:
    """The order that dates such as 31/10/2016 reveal, if all of them agree."""
    orders = set()
    for text in texts:
        if found := re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d{4}", text):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def _centre(texts: list[str], dayfirst: bool | None) -> int:
    return sum(_moments(texts, dayfirst)) // len(texts)


def _moments(texts: list[str], dayfirst: bool | None) -> list[int]:
    times = [parse_utc(text, dayfirst) for text in texts]
    for text in texts:
        # A spreadsheet drops the seconds unless told not to, which would shift the window.
        if not _SECONDS.search(text):
            raise InputError(f"{text!r} does not give the time to the second")
    if times[-1] < times[0]:
        raise InputError(f"its end, {texts[-1]}, comes before its start")
    return times


def _probe(text: str) -> str:
    found = re.fullmatch(r"(?:mms[ _-]?)?([1-4])(?:\.0+)?", text, re.IGNORECASE)
    if not found:
        raise InputError(f"the probe must be mms1, mms2, mms3 or mms4, not {text!r}")
    return f"mms{found[1]}"


def _label(text: str) -> str:
    """FTE and fte are one class, and so are 1 and 1.0."""
    if not text:
        raise InputError("it has no label, though others do: label all events or none")
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):.15g}"
    return text.lower()
