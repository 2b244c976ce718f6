"""The table of segments, which is what users keep of a recording's states."""

import numpy as np
import pandas as pd

from dtc.data.clock import zoned
from dtc.states.blocks import run_edges
from dtc.states.cleaning import waits_of


def segment_edges(labels: np.ndarray, times: np.ndarray | None) -> np.ndarray:
    """Runs of one state. A run is cut at a gap longer than itself, of which it can say nothing."""
    edges = run_edges(labels)
    if times is None:
        return edges
    lengths = np.diff(edges).repeat(np.diff(edges))
    return np.union1d(edges, np.flatnonzero(waits_of(times) > lengths[1:]) + 1)


def segments(labels: np.ndarray, times: np.ndarray | None = None, zone: str = "") -> pd.DataFrame:
    """Each segment, by its first and last time. Without times, steps count from 0."""
    edges = segment_edges(labels, times)
    ends = edges[:-1], edges[1:] - 1
    start, end = ends if times is None else (zoned(times[steps], zone) for steps in ends)
    return pd.DataFrame({"start": start, "end": end, "state": labels[edges[:-1]]})
