"""One day of a scan: read it, search its unbroken runs, and keep what the report shows."""

from pathlib import Path

import numpy as np

from dtc.data.mms.field import Segment, read_field
from dtc.data.mms.grid import PADDING, RATE
from dtc.data.mms.times import MINUTE
from dtc.errors import InputError
from dtc.scan.candidates import CANDIDATE
from dtc.scan.detect import find_pulses
from dtc.scan.results import (
    OVERVIEW,
    SHORTEST,
    SNIPPET_POINTS,
    Summary,
    overview_bins,
    snippet_stride,
)

# Two jobs may place a pulse at midnight on different sides of it, so both keep it.
OVERLAP = MINUTE


def scan_day(
    paths: list[Path], probe: str, start: int, end: int, min_score: float, min_peak_to_peak: float
) -> tuple[Summary, np.ndarray, np.ndarray]:
    """The summary, the overview, and a snippet of the field around each candidate."""
    if not min_score > 0:
        raise InputError(f"scan.min_score must be above 0, not {min_score}")
    segments = read_field(paths, start - PADDING, end + PADDING)
    candidates, overview, snippets = [np.empty(0, CANDIDATE)], [np.empty(0, OVERVIEW)], []
    scanned = too_short = 0.0
    for segment in segments:
        own = slice(*np.searchsorted(segment.time, [start, end]))
        seconds = (own.stop - own.start) / RATE
        if len(segment.time) < SHORTEST:
            too_short += seconds
        elif seconds:
            scanned += seconds
            overview.append(overview_bins(segment.time[own], segment.b_lmn[own]))
            found = find_pulses(segment, min_score, min_peak_to_peak)
            candidates.append(
                found[(found["time"] >= start - OVERLAP) & (found["time"] < end + OVERLAP)]
            )
            snippets += [_snippet(segment, candidate) for candidate in candidates[-1]]
    summary = Summary(
        probe=probe,
        simulated=any(segment.simulated for segment in segments),
        start=start,
        end=end,
        scanned=scanned,
        too_short=too_short,
        min_score=min_score,
        min_peak_to_peak=min_peak_to_peak,
        candidates=np.concatenate(candidates),
    )
    return summary, np.concatenate(overview), np.array(snippets, dtype=np.float32)


def _snippet(segment: Segment, candidate: np.void) -> np.ndarray:
    offsets = np.arange(SNIPPET_POINTS) - SNIPPET_POINTS // 2
    centre = np.searchsorted(segment.time, candidate["time"])
    steps = centre + offsets * snippet_stride(candidate["duration"])
    known = (steps >= 0) & (steps < len(segment.time))
    return np.where(known[:, None], segment.b_lmn.take(steps, axis=0, mode="clip"), np.nan)
