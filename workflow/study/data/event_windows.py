"""Windows of B_N around listed events."""

from itertools import groupby
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.mms.events import Event
from dtc.data.mms.field import LONGEST_HOLE, Segment, read_field
from dtc.data.mms.grid import RATE, STEP, window_span
from dtc.data.mms.names import newest
from dtc.data.space.tt2000 import date_of
from workflow.study.data.losses import require_enough

GAP = "a gap in the data"


def event_windows(paths: list[Path], events: list[Event], length: int) -> Dataset:
    """One window centred on each event, in the order given. Windows with a gap are left out."""
    files = newest(paths)
    windows: dict[Event, np.ndarray] = {}
    simulated = False
    in_order = sorted(events, key=lambda event: (event.probe, event.centre))
    # A day at a time: each file is read once, and only one day is in memory.
    for (probe, _), group in groupby(in_order, lambda e: (e.probe, date_of(e.centre))):
        spans = {event: window_span(event.centre, length) for event in group}
        first, last = min(spans.values())[0], max(spans.values())[1]
        own = [path for name, path in files.items() if name.probe == probe]
        segments = read_field(own, first - LONGEST_HOLE, last + LONGEST_HOLE)
        simulated |= any(segment.simulated for segment in segments)
        windows |= {event: _cut(segments, start, length) for event, (start, _) in spans.items()}
    labels = [event.label for event in events]
    dataset = Dataset(
        np.stack([windows[event] for event in events])[:, None],
        np.array([str(event) for event in events]),
        None if None in labels else np.array(labels),
        title="MMS (simulated)" if simulated else "MMS",
        description=f"{'simulated ' if simulated else ''}B_N around {len(events)} listed times",
        step_seconds=1 / RATE,
        unit="nT",
    )
    gaps = np.isnan(dataset.values).any(axis=(1, 2))
    require_enough(events, [event for event, gap in zip(events, gaps, strict=True) if gap], GAP)
    return dataset.without(gaps, GAP)


def _cut(segments: list[Segment], start: int, length: int) -> np.ndarray:
    """B_N, with NaN where no segment reaches."""
    window = np.full(length, np.nan)
    for segment in segments:
        inside = slice(*np.searchsorted(segment.time, [start, start + length * STEP]))
        window[(segment.time[inside] - start) // STEP] = segment.b_lmn[inside, 2]
    return window
