"""Windows of B_N around listed events."""

from itertools import groupby
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.mms.events import Event
from dtc.data.mms.field import Segment, read_field
from dtc.data.mms.grid import RATE, STEP, window_span
from dtc.data.mms.names import newest
from dtc.data.mms.times import to_datetime
from dtc.errors import InputError


def event_windows(paths: list[Path], events: list[Event], length: int) -> Dataset:
    """One window centred on each event, in the order given. A gap in a window is an error."""
    files = newest(paths)
    windows: dict[Event, np.ndarray] = {}
    simulated = False
    in_order = sorted(events, key=lambda event: (event.probe, event.centre))
    # A day at a time: each file is read once, and only one day is in memory.
    for (probe, _), group in groupby(in_order, lambda e: (e.probe, to_datetime(e.centre).date())):
        spans = {event: window_span(event.centre, length) for event in group}
        first, last = min(spans.values())[0], max(spans.values())[1]
        own = [path for name, path in files.items() if name.probe == probe]
        segments = read_field(own, first, last)
        simulated |= any(segment.simulated for segment in segments)
        windows |= {event: _cut(segments, start, length) for event, (start, _) in spans.items()}
    _refuse_gaps({event: windows[event] for event in events})
    labels = [event.label for event in events]
    return Dataset(
        np.stack([windows[event] for event in events])[:, None],
        np.array([str(event) for event in events]),
        None if None in labels else np.array(labels),
        title="MMS (simulated)" if simulated else "MMS",
        description=f"{'simulated ' if simulated else ''}B_N around {len(events)} listed times",
        step_seconds=1 / RATE,
        unit="nT",
    )


def _cut(segments: list[Segment], start: int, length: int) -> np.ndarray:
    """B_N, with NaN where no segment reaches."""
    window = np.full(length, np.nan)
    for segment in segments:
        inside = slice(*np.searchsorted(segment.time, [start, start + length * STEP]))
        window[(segment.time[inside] - start) // STEP] = segment.b_lmn[inside, 2]
    return window


def _refuse_gaps(windows: dict[Event, np.ndarray]) -> None:
    gaps = [
        f"{event} (lacks {np.isnan(window).sum() / RATE:.4g} s of {len(window) / RATE:g} s)"
        for event, window in windows.items()
        if np.isnan(window).any()
    ]
    if gaps:
        named = ", ".join(gaps[:10]) + (f" and {len(gaps) - 10} more" if len(gaps) > 10 else "")
        raise InputError(
            f"a data gap falls in the window of {len(gaps)} event(s): {named}. "
            "Remove them from the event list"
        )
