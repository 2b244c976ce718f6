"""`find_events`, and the scan that it shares with `dtc scan`."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dtc.data.mms.events import read_listed
from dtc.data.mms.grid import PADDING
from dtc.data.mms.times import day_span
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, naming
from dtc.scan.catalogue import catalogue
from dtc.scan.day import Day, scan_day
from dtc.scan.limits import Limits
from dtc.scan.listed import compare
from dtc.scan.recording import check_normal
from dtc.scan.results import Scan
from dtc.scan.sources import Source, data_source, file_sources

_log = logging.getLogger(__name__)


def find_events(
    data: Any,
    field: Any = None,
    *,
    normal: Any = None,
    position: Any = None,
    min_score: float = Limits.min_score,
    min_peak_to_peak: float = Limits.min_peak_to_peak,
    listed: Any = None,
    layout: Layout | None = None,
) -> pd.DataFrame:
    """Candidate flux transfer events, best first, with the columns of candidates.csv.

    `data` is one of:

    - times (dates, or seconds since 1970), with the `field` (n, 3) in nT;
    - a DataFrame of times and three components, or a DataArray or a pair from pyspedas;
    - a path or a list of paths, of tables, MMS CDFs or folders of CDFs;
    - a dict of frames, DataArrays or pairs, by probe. `normal` and `position` may then be dicts.

    Unless the data hold a position, give the outward boundary `normal` in the field's frame, or a
    GSM `position` in km or Earth radii: (3,), (n, 3), or a DataArray or pair with its own times.

    `listed` is your own list of events: a path, a frame, or times. It adds the column `status`,
    which is "found" or "new", and a row at the end for each event "missed" or "not scanned".
    """
    limits = Limits(min_score, min_peak_to_peak)
    events = None if listed is None else read_listed(listed)
    data = data if field is None else (data, field)
    scan = scan_sources(_sources(data, normal, position, layout or Layout()), limits)
    table = catalogue(scan)
    if events is not None:
        table, outcome = compare(scan, table, events)
        table = table.astype({"rank": "Int64", "near_edge": "boolean"})
        unfound = outcome.loc[outcome["status"] != "found", ["listed_utc", "status"]]
        table = pd.concat([table, unfound], ignore_index=True)
    for name in table.filter(regex="_utc$"):
        # A timestamp has no second 60, so a leap second repeats 23:59:59.
        text = table[name].astype("string").str.replace(":60.", ":59.", regex=False)
        table[name] = pd.to_datetime(text, utc=True, format="ISO8601")
    return table


def scan_sources(sources: Iterable[Source], limits: Limits) -> Scan:
    """A day at a time, as the workflow does, so that memory does not grow with the days."""
    sources = list(sources)
    several = len({source.probe for source in sources}) > 1
    days = []
    for probe, dates, read in sources:
        for date in dates:
            start, end = day_span(date)
            day = scan_day(read(start - PADDING, end + PADDING), probe, start, end, limits, several)
            days.append(_trimmed(day))
            if day.scanned:
                _log.info("Scanned %s on %s", probe, date)
    if not days:
        raise InputError("there is no valid sample to scan")
    return Scan([day for day in days if day.scanned] or days)


def _trimmed(day: Day) -> Day:
    """No time range was asked for, so the hours before and after the data were not skipped."""
    return replace(day, start=day.runs[0, 0], end=day.runs[-1, 1]) if day.scanned else day


def _sources(data: Any, normal: Any, position: Any, layout: Layout) -> Iterable[Source]:
    paths = data if isinstance(data, list) else [data]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        if position is not None:
            raise InputError("a position goes with arrays or frames: files hold their own")
        paths = [Path(path).expanduser() for path in paths]
        return file_sources(paths, [check_normal(normal)] * len(paths), layout)
    if not isinstance(data, dict):
        return [data_source(None, data, position, check_normal(normal), layout)]
    sources = []
    for probe, own in data.items():
        place, outward = (x.get(probe) if isinstance(x, Mapping) else x for x in (position, normal))
        with naming(str(probe)):
            sources.append(data_source(str(probe), own, place, check_normal(outward), layout))
    return sources
