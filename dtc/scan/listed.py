"""A scan's events beside the user's own list."""

import numpy as np
import pandas as pd

from dtc.data.mms.events import Event, spacecraft
from dtc.data.space.tt2000 import SECOND, utc_texts
from dtc.scan.days import Scan

SLACK = 5 * SECOND
NON_EVENT = "0"  # the label of a row that lists no event


def compare(scan: Scan, listed: list[Event]) -> tuple[pd.DataFrame, np.ndarray]:
    """What became of each listed event, and for each of the scan's the listed time that it matches.

    An event is found if a candidate's centre lies within `SLACK` of its start and end. One that is
    listed by a single time is found if that lies within `SLACK` of a candidate's start and end.
    `drawn` is the index in `scan.candidates` of the field that was kept around a missed event.
    """
    listed = [event for event in listed if event.label != NON_EVENT]
    found = scan.candidates[scan.best]
    own_reach = (found["duration"] / 2 * SECOND).astype(np.int64)
    centres = np.array([event.centre for event in listed], np.int64)
    seen_by = [{scan.probe_of[index] for index, _ in event} for event in scan.events]
    saw = {probe: np.array([probe in seen for seen in seen_by], bool) for probe in scan.probes}
    covered = {probe: scan.covers(centres, probe) for probe in scan.probes}
    meant = _probes_meant({event.probe for event in listed}, scan.probes)
    measured = np.flatnonzero(scan.candidates["score"] == 0)
    matched, rows = np.full(len(found), None), []
    for number, (event, time) in enumerate(zip(listed, utc_texts(centres), strict=True)):
        probes = meant[event.probe]
        reach = SLACK + (own_reach if event.start == event.end else 0)
        near = (found["time"] >= event.start - reach) & (found["time"] <= event.end + reach)
        ranks = 1 + np.flatnonzero(near & np.any([saw[probe] for probe in probes], axis=0))
        matched[ranks - 1] = time
        if len(ranks):
            rows.append((time, event.probe, "found", ranks[0], None))
        elif probes := [probe for probe in probes if covered[probe][number]]:
            own = measured[scan.probe_of[measured] == probes[0]]
            drawn = own[np.abs(scan.candidates["time"][own] - event.centre).argmin()]
            rows.append((time, event.probe, "missed", None, drawn))
        else:
            rows.append((time, event.probe, "not scanned", None, None))
    outcome = pd.DataFrame(rows, columns=["listed_utc", "probe", "status", "rank", "drawn"])
    return outcome.astype({"rank": "Int64", "drawn": "Int64"}), matched


def _probes_meant(names: set[str], scanned: list[str]) -> dict[str, list[str]]:
    """The scanned probes for each name in a list, which may be "c2" or only "2".

    A table that is called after no spacecraft, and that the list never names, may be of any.
    """

    def means(name: str, probe: str) -> bool:
        known = spacecraft(probe) or probe.lower()
        return known == name or known[-1] == name

    named = {probe for probe in scanned for name in names if name and means(name, probe)}
    unknown = [] if named else [probe for probe in scanned if not spacecraft(probe)]
    return {
        name: [probe for probe in scanned if not name or means(name, probe)] or unknown
        for name in names
    }
