"""A scan's page: a timeline, and the field around every candidate and every missed event."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.space.tt2000 import SECOND, to_datetime64
from dtc.report.pages import write_chart_page
from dtc.report.palette import cluster_colour
from dtc.report.sketches import coded
from dtc.scan.candidates import SNIPPET_OFFSETS
from dtc.scan.catalogue import described
from dtc.scan.days import Scan
from dtc.scan.overview import MOST_BINS, coarsen

# These keep the page under 10 MB. A trace is the field of one probe around one event.
MOST_MISSED = 2000
MOST_TRACES = 11_000
WHOLE_TRACES = 500  # the later ones share `POINTS`
POINTS = 650_000


def write_scan_page(
    path: Path, scan: Scan, table: pd.DataFrame, every_missed: list[int], said: list[str], top: int
) -> None:
    """`table` is the catalogue, and `every_missed` are indices of `scan.candidates`."""
    missed = every_missed[:MOST_MISSED]
    sizes = np.cumsum([len(event) for event in scan.events])
    count = int(np.searchsorted(sizes, MOST_TRACES - len(missed), side="right"))
    # The missed events come first, so that they are among the traces that are kept whole.
    events = [[index] for index in missed] + [[i for i, _ in e] for e in scan.events[:count]]
    own = described(scan, np.array(missed, int)).drop(columns=["score", "polarity"])
    rows = pd.concat([own.assign(status="missed"), table[:count]]) if missed else table[:count]
    data = {"rows": {name: _plain(column) for name, column in rows.items()}, "top": top}
    data |= {"missed": len(missed), "probes": scan.probes}
    data |= {"colours": [*map(cluster_colour, range(len(scan.probes)))]}
    data |= _traces(scan, events) | _timeline(scan, [event[0] for event in events])
    # How many are on the page, and how many there are.
    counts = {"candidates": (count, len(table)), "missed": (len(missed), len(every_missed))}
    write_chart_page("scan.html", path, data, scan=scan, findings=said, counts=counts)


def _plain(column: pd.Series) -> np.ndarray:
    is_text = pd.api.types.infer_dtype(column) in ("string", "empty") and column.dtype != float
    return column.fillna("").to_numpy(object) if is_text else column.to_numpy(float)


def _traces(scan: Scan, events: list[list[int]]) -> dict[str, Any]:
    """Event i has the traces from `firsts[i]` up to `firsts[i + 1]`, its best one first."""
    indices = np.array([index for event in events for index in event], int)
    fields = np.empty((len(indices), 4, len(SNIPPET_OFFSETS)), np.float32)
    for number in np.argsort(indices):  # in the order of the days, so that each is loaded once
        fields[number] = scan.snippet(indices[number]).T
    whole, later = np.split(fields, [WHOLE_TRACES])
    stride = next((s for s in (1, 2, 4) if later[:, 0, ::s].size <= POINTS), 8)
    firsts, found = np.cumsum([0, *map(len, events)]), scan.candidates[indices]
    return {
        "firsts": firsts,
        "fields": [coded(whole, np.uint8), coded(later[..., ::stride], np.uint8)],
        "durations": found["duration"].astype(np.float32),
        "delays": (found["time"] - found["time"][firsts[:-1]].repeat(np.diff(firsts))) / SECOND,
        "probeOf": np.searchsorted(scan.probes, scan.probe_of[indices]).astype(np.uint16),
        "axes": found["axes"][firsts[:-1]].astype(np.float32),
    }


def _timeline(scan: Scan, marked: list[int]) -> dict[str, Any]:
    """All scanned time on one axis, in seconds. Gaps are cut out: bursts may be years apart.

    Stretch i lies from `edges[i]` to `edges[i + 1]`, and begins at the Unix time `starts[i]`.
    """
    starts, ends = np.sort(np.concatenate([day.runs for day in scan.days]), axis=0).T
    apart = starts[1:] - ends[:-1] > (ends - starts).sum() / MOST_BINS / len(scan.probes)
    runs = np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])
    edges = np.append(0, np.diff(runs).cumsum()) / SECOND
    place = partial(np.interp, xp=runs.ravel(), fp=edges.repeat(2)[1:-1])
    bands: list[list[Any]] = []
    for probe in scan.probes:
        bins = np.concatenate([day.overview for day in scan.days if day.probe == probe])
        bins = coarsen(bins[np.argsort(bins["start"])])
        bands.append([place(bins["start"]), place(bins["end"]), bins["low"].T, bins["high"].T])
    return {
        "edges": edges,
        "starts": to_datetime64(runs[:, 0]).astype(np.int64) / SECOND,
        "places": place(scan.candidates["time"][marked]),
        "bands": bands,
        "usual": max(100, *(np.median(high[1]) for *_, high in bands)),  # |B|, in nT
    }
