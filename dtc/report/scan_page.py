"""A scan's page: a timeline, and the field around every candidate and every missed event."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.clock import in_words
from dtc.data.space.tt2000 import SECOND, date_of, to_datetime64
from dtc.report.charts import write_chart_page
from dtc.report.palette import cluster_colour
from dtc.scan.candidates import SNIPPET_OFFSETS
from dtc.scan.catalogue import described
from dtc.scan.days import Scan
from dtc.scan.overview import MOST_BINS, coarsen

# These keep the page under 10 MB. A trace is the field of one probe around one event.
MOST_MISSED = 2000
MOST_TRACES = 11_000
WHOLE_TRACES = 500  # the later ones share `POINTS`
POINTS = 650_000
LEVELS = 254  # each component is a byte, and the last value of a byte stands for a gap


def write_scan_page(
    path: Path,
    scan: Scan,
    table: pd.DataFrame,
    outcome: pd.DataFrame | None,
    findings: list[str],
    top: int,
) -> None:
    """`table` is the catalogue, and `outcome` what became of each listed event."""
    missed = np.array([] if outcome is None else outcome["drawn"].dropna()[:MOST_MISSED], int)
    sizes = np.cumsum([len(event) for event in scan.events])
    count = int(np.searchsorted(sizes, MOST_TRACES - len(missed), side="right"))
    # The missed events come first, so that they are among the traces that are kept whole.
    events = [[int(index)] for index in missed] + [[i for i, _ in e] for e in scan.events[:count]]
    own = described(scan, missed).drop(columns=["score", "polarity"]).assign(status="missed")
    rows = pd.concat([own, table[:count]]) if len(own) else table[:count]
    timeline = _Timeline(scan)
    data = {
        "rows": {name: _plain(column) for name, column in rows.items()},
        "missed": len(missed),
        "top": top,
        "probes": scan.probes,
        "colours": [cluster_colour(number) for number in range(len(scan.probes))],
        "places": timeline.place(scan.candidates["time"][[event[0] for event in events]]),
        **_traces(scan, events),
        **timeline.data(),
    }
    write_chart_page(
        "scan.html",
        path,
        data,
        source=", ".join(scan.titles.values()),
        findings=findings,
        used=scan.used.to_dict("records"),
        count=count,
        total=len(table),
        missed=len(missed),
        all_missed=0 if outcome is None else outcome["drawn"].count(),
        top=top,
        colours=dict(zip(scan.probes, data["colours"], strict=True)),
        days=_days(scan),
    )


def _plain(column: pd.Series) -> np.ndarray:
    is_text = pd.api.types.infer_dtype(column) in ("string", "empty") and column.dtype != float
    return column.fillna("").to_numpy(object) if is_text else column.to_numpy(float)


def _traces(scan: Scan, events: list[list[int]]) -> dict[str, Any]:
    """Event i has the traces from `firsts[i]` up to `firsts[i + 1]`, its best one first."""
    indices = np.array([index for event in events for index in event], int)
    fields = np.empty((len(indices), len(SNIPPET_OFFSETS), 4), np.float32)
    for number in np.argsort(indices):  # in the order of the days, so that each is loaded once
        fields[number] = scan.snippet(indices[number])
    low, high = np.fmin.reduce(fields, axis=1), np.fmax.reduce(fields, axis=1)
    unit = (high - low).clip(1e-6) / LEVELS
    levels = np.nan_to_num((fields - low[:, None]) / unit[:, None], nan=LEVELS + 1).round()
    later = levels[WHOLE_TRACES:]
    stride = next((s for s in (1, 2, 4) if later[:, ::s, 0].size <= POINTS), 8)
    firsts = np.cumsum([0, *map(len, events)])
    found = scan.candidates[indices]
    return {
        "firsts": firsts,
        "fields": [
            part.astype(np.uint8).transpose(0, 2, 1)
            for part in (levels[:WHOLE_TRACES], later[:, ::stride])
        ],
        "low": low,
        "unit": unit,
        "durations": found["duration"].astype(np.float32),
        "delays": (found["time"] - found["time"][firsts[:-1]].repeat(np.diff(firsts))) / SECOND,
        "probeOf": np.searchsorted(scan.probes, scan.probe_of[indices]).astype(np.uint16),
        "axes": found["axes"][firsts[:-1]].astype(np.float32),
    }


def _days(scan: Scan) -> list[tuple]:
    times, probes = scan.candidates["time"][scan.best], scan.probe_of[scan.best]
    return sorted(
        (
            date_of(day.start),
            day.probe,
            in_words(day.scanned),
            np.sum((probes == day.probe) & (times >= day.start) & (times < day.end)),
        )
        for day in scan.days
    )


class _Timeline:
    """All scanned time on one axis, in seconds. Gaps are cut out: bursts may be years apart."""

    def __init__(self, scan: Scan) -> None:
        starts, ends = np.sort(np.concatenate([day.runs for day in scan.days]), axis=0).T
        apart = starts[1:] - ends[:-1] > (ends - starts).sum() / MOST_BINS / len(scan.probes)
        self._runs = np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])
        self._edges = np.append(0, np.diff(self._runs).cumsum()) / SECOND
        self._scan = scan

    def place(self, times: np.ndarray) -> np.ndarray:
        return np.interp(times, self._runs.ravel(), self._edges.repeat(2)[1:-1])

    def data(self) -> dict[str, Any]:
        """Stretch i lies from `edges[i]` to `edges[i + 1]`. `starts` are their Unix times."""
        starts = to_datetime64(self._runs[:, 0]).astype(np.int64) / SECOND
        bands = [self._band(probe) for probe in self._scan.probes]
        usual = max(100, *(np.nanmedian(band["high"][1]) for band in bands))  # nT
        return {"edges": self._edges, "starts": starts, "bands": bands, "usual": usual}

    def _band(self, probe: str) -> dict[str, np.ndarray]:
        """Each bin as its start and its end, and then a NaN if a gap follows."""
        bins = np.concatenate([day.overview for day in self._scan.days if day.probe == probe])
        bins = coarsen(bins[np.argsort(bins["start"])])
        gap = np.append(
            bins["start"][1:] - bins["end"][:-1] > (bins["end"] - bins["start"]).max(), 0
        )
        kept = np.column_stack([np.ones((len(bins), 2)), gap]).ravel() > 0
        x = self.place(np.column_stack([bins["start"], bins["end"], bins["end"]]).ravel())
        ranges = {
            end: (bins[end].T[..., None] * [1, 1, np.nan]).reshape(2, -1) for end in ("low", "high")
        }
        return {name: values[..., kept] for name, values in (ranges | {"x": x}).items()}
