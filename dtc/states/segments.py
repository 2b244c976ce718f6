"""The table of segments, which is what users keep of a recording's states."""

from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.grid import elapsed
from dtc.files import write_text
from dtc.states.blocks import run_edges
from dtc.states.gaps import BRIDGED


def waits_of(times: np.ndarray) -> np.ndarray:
    """The time from each step to the next, in usual steps."""
    waits = np.diff(elapsed(times, times[0]) if times.dtype.kind in "mM" else times)
    return waits / np.median(waits)


def resumptions(times: np.ndarray | None) -> np.ndarray:
    """The steps that follow a gap in time."""
    return np.empty(0, int) if times is None else np.flatnonzero(waits_of(times) > BRIDGED) + 1


def segment_edges(labels: np.ndarray, times: np.ndarray | None) -> np.ndarray:
    """Runs of one state. A run is cut at a gap longer than itself, of which it can say nothing."""
    edges = run_edges(labels)
    if times is None:
        return edges
    lengths = np.diff(edges).repeat(np.diff(edges))
    return np.union1d(edges, np.flatnonzero(waits_of(times) > lengths[1:]) + 1)


def segments(labels: np.ndarray, times: np.ndarray | None = None) -> pd.DataFrame:
    """Each segment, by its first and last time. Without times, steps count from 0."""
    edges = segment_edges(labels, times)
    first, last = edges[:-1], edges[1:] - 1
    start, end = (first, last) if times is None else (times[first], times[last])
    return pd.DataFrame({"start": start, "end": end, "state": labels[first]})


def write_segments(path: Path, table: pd.DataFrame) -> None:
    write_text(path, as_text(table).to_csv(index=False, lineterminator="\n"))


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Times written in full, and both columns alike."""
    times = pd.concat([table["start"], table["end"]])
    if times.dtype.kind == "f":
        text = times.map(lambda time: np.format_float_positional(time, trim="-"))
    else:
        text = times.astype(str).str.removeprefix("0 days ")
    start, end = np.split(text.to_numpy(), 2)
    return table.assign(start=start, end=end)
