"""A scan's events beside the user's own list."""

import numpy as np
import pandas as pd

from dtc.data.mms.events import ListedEvent
from dtc.data.mms.times import SECOND
from dtc.scan.catalogue import utc_texts
from dtc.scan.results import Scan

SLACK = 5 * SECOND
NON_EVENT = "0"  # the label of a row that lists no event


def compare(
    scan: Scan, table: pd.DataFrame, listed: list[ListedEvent]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The catalogue `table` with each row found or new, and the list with each found or missed.

    An event is found if a candidate's centre lies within `SLACK` of its start and end. One that is
    listed by a single time is found if that lies within `SLACK` of a candidate's start and end.
    """
    listed = [event for event in listed if event.label != NON_EVENT]
    found = scan.candidates[[event[0].candidate for event in scan.events]]
    own_reach = (found["duration"] / 2 * SECOND).astype(np.int64)
    # A list may name a probe that was not scanned. Then any probe's candidate counts.
    probes = [event.probe if event.probe in scan.probes else None for event in listed]
    centres = np.array([event.centre for event in listed], np.int64)
    times = utc_texts(centres)
    seen_by = [{None, *(scan.probe_of[index] for index, _ in event)} for event in scan.events]
    saw = {probe: np.array([probe in seen for seen in seen_by], bool) for probe in set(probes)}
    covered = {probe: scan.covers(centres, probe) for probe in set(probes)}
    matched = np.full(len(found), None)
    rows = []
    for number, (event, probe) in enumerate(zip(listed, probes, strict=True)):
        reach = SLACK + (own_reach if event.start == event.end else 0)
        near = (found["time"] >= event.start - reach) & (found["time"] <= event.end + reach)
        ranks = 1 + np.flatnonzero(near & saw[probe])
        matched[ranks - 1] = times[number]
        unfound = "missed" if covered[probe][number] else "not scanned"
        status, rank = ("found", ranks[0]) if len(ranks) else (unfound, None)
        rows.append((times[number], event.probe, status, rank))
    outcome = pd.DataFrame(rows, columns=["listed_utc", "probe", "status", "rank"])
    status_of_rows = np.where(pd.notna(matched), "found", "new")
    return table.assign(status=status_of_rows, listed_utc=matched), outcome.astype(
        {"rank": "Int64"}
    )


def summary(table: pd.DataFrame, outcome: pd.DataFrame) -> str:
    count = outcome["status"].value_counts()
    outside = f", and {count['not scanned']} not scanned" if "not scanned" in count else ""
    return (
        f"Of {len(outcome)} listed event(s), {count.get('found', 0)} found, "
        f"{count.get('missed', 0)} missed{outside}; "
        f"{(table['status'] == 'new').sum()} candidate(s) are new and unconfirmed."
    )
