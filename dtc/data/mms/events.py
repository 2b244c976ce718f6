"""The event list: a table of times, with a probe and a label for each if known."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.mms.names import PROBES
from dtc.data.mms.times import format_utc
from dtc.data.space.tt2000 import from_datetime64
from dtc.data.tables.text import naming, read_named
from dtc.data.times import UnreadableTime, parse_times
from dtc.errors import InputError

MAX_EVENTS = 100_000
# Headings, the preferred first, in lower case and without punctuation or the words in _FILLER.
_HEADINGS = {
    "centre": "centre center mid middle timestamp datetime epoch peak time",
    "date": "date day",
    "start": "start begin",
    "end": "end stop",
    "probe": "probe spacecraft sc scid satellite sat mms observatory",
    "file": "series file filename",  # whose names may tell the probe
    "label": "label class",
}
_FILLER = re.compile(r"(?<!date)time(?!stamp)|utc?$|^utc|^event(?=.)")
_TO_THE_MINUTE = r"(?i)(?:^|[ T/])\d\d?:\d\d(?![:\d])|^\d{1,4}\W\w+\W\d{1,4}$"
_SPACECRAFT = re.compile(r"(?<![a-z])(mms[1-4]|c[1-4]|th[a-e])(?![a-z\d])")


@dataclass(frozen=True)
class Event:
    probe: str  # empty if the list names none
    centre: int  # TT2000
    label: str | None = None
    start: int = field(default=0, compare=False)  # both are the centre, if that alone was listed
    end: int = field(default=0, compare=False)

    def __str__(self) -> str:
        return f"{self.probe} {format_utc(self.centre).replace('.000Z', 'Z')}"


def read_listed(source: Any) -> list[Event]:
    """From a file, a frame or a sequence of times. The probes may be of any mission."""
    return list(_by_row(source).values())


def read_events(path: Path) -> list[Event]:
    """The events of the MMS study: each once, with a probe, and with labels for all or none."""
    rows = _by_row(path)
    events: dict[tuple[str, int], Event] = {}
    labelled, named = (any(getattr(e, key) for e in rows.values()) for key in ("label", "probe"))
    with naming(path):
        for number, event in rows.items():
            probe = "mms" + event.probe.removeprefix("mms") if named else "mms1"
            if probe not in PROBES:
                raise InputError(f"row {number}: the probe {event.probe!r} is not mms1 to mms4")
            if labelled and not event.label:
                raise InputError(f"row {number}: it has no label, though others do")
            if (probe, event.centre) in events:
                raise InputError(f"row {number}: {events[probe, event.centre]} is listed twice")
            events[probe, event.centre] = replace(event, probe=probe)
    return list(events.values())


def spacecraft(text: str) -> str | None:
    """mms1, c2 or thb, for "MMS 1", "Cluster-2" or "thb_20080405"; None for any other text."""
    short = re.sub(r"(?<![a-z])(mms|c|th)(?:luster|emis)?[ _-]?", r"\1", text.lower())
    return found[0] if (found := _SPACECRAFT.search(short)) else None


def _by_row(source: Any) -> dict[int, Event]:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not isinstance(source, pd.DataFrame):
        source = pd.DataFrame({"time": list(source)})
    with naming(source if is_path else ""):
        cells = read_named(Path(source).expanduser() if is_path else source, _heading)
        roles = {name: role for role, names in _HEADINGS.items() for name in names.split()[::-1]}
        columns = {role: cells[name] for name, role in roles.items() if name in cells}
        if not columns.keys() & {"centre", "date", "start"}:
            raise InputError("no column of times: the header must name centre, or start and end")
        if not 0 < len(cells) <= MAX_EVENTS:
            raise InputError(f"it lists {len(cells):,} events; 1 to {MAX_EVENTS:,} are allowed")
        times = _times(columns, "date" * is_path)
    blank = pd.Series("", cells.index)
    named = zip(columns.get("probe", blank), columns.get("file", blank), strict=True)
    probes = [spacecraft(probe or file) or _plain(probe) or "" for probe, file in named]
    labels, (starts, centres, ends) = map(_plain, columns.get("label", blank)), times.tolist()
    rows = zip(probes, centres, labels, starts, ends, strict=True)
    return {number: Event(*row) for number, row in zip(cells.index, rows, strict=True)}


def _heading(text: str) -> str | None:
    plain = re.sub(r"[^a-z\d]", "", text.lower())
    key = plain and (_FILLER.sub("", plain) or "time")
    return key if any(key in names.split() for names in _HEADINGS.values()) else None


def _times(columns: dict[str, pd.Series], name: str) -> np.ndarray:
    """(3, events): the start, the centre and the end of each.

    With the `name` "date", numbers such as 39551.29 are a spreadsheet's days, and not seconds.
    """
    spans = columns.keys() >= {"start", "end"}
    if "start" in columns and not spans and "centre" not in columns:
        raise InputError("a column of starts needs a column of ends; or give centre_utc")
    roles = ["start", "end"] * spans + ["centre"] * ("centre" in columns) or ["date"]
    # Parsed as one, since any of the dates may show whether the day or the month comes first.
    texts = pd.concat([columns[role] for role in roles])
    if "date" in columns:  # a time of day alone belongs to the row's date
        dates = np.tile(columns["date"], len(roles))
        texts = texts.where(~texts.str.match(r"\d\d?:"), dates + " " + texts.to_numpy())
    try:
        moments = parse_times(texts.to_numpy(), name, instants=True).values.reshape(len(roles), -1)
    except UnreadableTime as error:
        raise InputError(f"row {texts.index[error.row]}: {error}") from error
    known, times = ~np.isnat(moments), from_datetime64(moments)
    whole = known[:2].all(axis=0) & spans
    centre = times[0] + (times[-1] - times[0]) // 2 if roles[-1] == "end" else times[-1]
    start, end = np.where(whole, times[:2], [centre, centre])
    for faulty, cause in (
        (~whole if roles[-1] == "end" else ~known[-1], "it has no time"),
        (texts.str.match(r"\d\d?:").to_numpy(), "it has no date"),
        # A spreadsheet drops the seconds unless told not to, which would shift the event.
        (texts.str.contains(_TO_THE_MINUTE).to_numpy(), "it does not give the time to the second"),
        (end < start, "its end comes before its start"),
    ):
        if faulty.any():
            raise InputError(f"row {texts.index[faulty.argmax()]}: {cause}")
    return np.array([start, centre, end])


def _plain(text: str) -> str | None:
    """FTE and fte are one class, and so are 1 and 1.0."""
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):.15g}"
    return text.lower() or None
