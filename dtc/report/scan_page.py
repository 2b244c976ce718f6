"""The outputs of a scan. Its page has a timeline, and the field around the best candidates."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.mms.events import ListedEvent
from dtc.data.mms.times import format_utc, parse_utc, to_datetime
from dtc.report.pages import write_page
from dtc.report.scan_plots import Timeline, field_plots, hodograms, probe_colour
from dtc.scan.catalogue import catalogue, write_table
from dtc.scan.listed import compare, summary
from dtc.scan.results import Scan, format_seconds

MOST_MARKS = 3000  # on the timeline
MOST_UNFOUND = 200  # of the user's list

_log = logging.getLogger(__name__)


def write_scan(
    scan: Scan,
    listed: list[ListedEvent] | None,
    top: int,
    table_path: Path,
    page_path: Path,
    outcome_path: Path | None,
) -> None:
    """The catalogue, the page and, if the user listed events, what became of each."""
    table, outcome = catalogue(scan), None
    _log.info("%d candidate(s). %s", len(table), scan.coverage)
    if listed is not None and outcome_path:
        table, outcome = compare(scan, table, listed)
        _log.info("%s", summary(table, outcome))
        write_table(outcome, outcome_path)
    write_table(table, table_path)
    _write_page(scan, table, outcome, top, page_path)


def _write_page(
    scan: Scan, table: pd.DataFrame, outcome: pd.DataFrame | None, top: int, path: Path
) -> None:
    timeline = Timeline(scan)
    best = [event[0].candidate for event in scan.events]
    times, probes = scan.candidates["time"][best], scan.probe_of[best]
    places = timeline.place(times)
    rows = [
        row | {"place": place, "colour": probe_colour(scan, probe)}
        for row, place, probe in zip(_records(table[:MOST_MARKS]), places, probes, strict=False)
    ]
    for row, event in zip(rows[:top], scan.events, strict=False):
        row["delays"] = {scan.probe_of[index]: delay for index, delay in event[1:]}
        row["plots"], row["hodograms"] = field_plots(scan, event), hodograms(scan, event)
    days = [
        {
            "name": to_datetime(day.start).date(),
            "probe": day.probe,
            "scanned": format_seconds(day.scanned),
            "skipped": format_seconds(day.skipped),
            "count": np.sum((probes == day.probe) & (times >= day.start) & (times < day.end)),
        }
        for day in sorted(scan.days, key=lambda day: (to_datetime(day.start).date(), day.probe))
    ]
    write_page(
        "scan.html",
        path,
        scan=scan,
        source=", ".join(map(scan.title, scan.probes)),
        colours={probe: probe_colour(scan, probe) for probe in scan.probes},
        own_normals={day.own_normal for day in scan.days if day.scanned},
        placed=table["x_gsm_re"].notna().any(),
        start=format_utc(scan.start),
        end=format_utc(scan.end),
        days=days,
        timeline=timeline,
        rows=rows,
        top=rows[:top],
        listed=None if outcome is None else _listed(table, outcome, timeline),
    )


def _listed(table: pd.DataFrame, outcome: pd.DataFrame, timeline: Timeline) -> dict[str, Any]:
    scanned = outcome[outcome["status"] != "not scanned"][:MOST_MARKS]
    places = timeline.place(np.array([parse_utc(text) for text in scanned["listed_utc"]]))
    return {
        "summary": summary(table, outcome),
        "marks": _records(scanned.assign(place=places)),
        "missed": outcome.loc[outcome["status"] == "missed", "listed_utc"][:MOST_UNFOUND].tolist(),
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), "–").to_dict("records")
