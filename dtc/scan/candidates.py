"""What is measured of each pulse, for the catalogue and the page."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d

from dtc.data.space.normal import lmn_axes
from dtc.data.space.segments import Segment, holes
from dtc.data.space.tt2000 import SECOND
from dtc.scan.detect import grid_time
from dtc.scan.fits import Grid
from dtc.scan.score import CONTEXT, SURROUNDINGS

CANDIDATE = np.dtype(
    [
        ("time", "i8"),  # TT2000 of the centre, where B_N changes sign
        ("duration", "f8"),  # s: four widths, which is twice the time from peak to peak
        ("peak_to_peak", "f8"),  # nT
        ("rising", "?"),  # the negative lobe comes first
        ("score", "f8"),  # 0 for an event of the user's list, which is measured for the page
        ("position", "f8", 3),  # GSM, Earth radii
        ("rise", "f8"),  # nT
        ("core", "f8"),  # nT
        ("axes", "f8", (3, 3)),  # of maximum, intermediate and minimum variance, as rows in LMN
        ("axis", "f8", 3),  # the last of those in GSM, or in the frame of a normal that was given
        ("ratio", "f8"),
        ("near_edge", "?"),
        ("chance", "f8"),  # an hour
    ]
)
SNIPPET_OFFSETS = np.linspace(-3, 3, 481)  # in durations from the centre
FEWEST_FOR_VARIANCE = 5  # any three samples lie in a plane, and four nearly do


def measure(segment: Segment, grid: Grid, pulses: np.ndarray) -> np.ndarray:
    """A record of `CANDIDATE` for each pulse. Their rates by chance are not yet known."""
    found, widths = np.zeros(len(pulses), CANDIDATE), pulses["width"]
    found["time"], found["duration"] = grid_time(pulses["centre"]), 4 * widths
    found["rising"], found["score"] = pulses["amplitude"] > 0, pulses["score"]
    found["position"] = segment.position[np.searchsorted(segment.time[:-1], found["time"])]
    covariances, enough = np.empty((len(found), 3, 3)), np.empty(len(found), bool)
    b_l, b_m, b_n = np.ascontiguousarray(segment.b_lmn.T)
    spans = (_within(segment, found["time"], reach * widths) for reach in (2, 1, SURROUNDINGS))
    for row, (one, pulse, own, middle, far) in enumerate(zip(found, pulses, *spans, strict=True)):
        far = slice(far.start, far.stop, 1 + len(b_n[far]) // 1000)
        around = np.sort([b_l[far], b_m[far], segment.strength[far]])  # quicker than np.median
        usual = (around[:, around.shape[1] // 2] + around[:, (around.shape[1] - 1) // 2]) / 2
        one["peak_to_peak"] = np.ptp(b_n[own])
        one["rise"] = segment.strength[own].max() - usual[2]
        one["core"] = np.hypot(b_l[middle] - usual[0], b_m[middle] - usual[1]).max()
        start, end = grid.span(centre := pulse["centre"], pulse["width"])
        one["near_edge"] = min(centre - start, end - centre) < CONTEXT * widths[row]
        centred = segment.b_lmn[own] - segment.b_lmn[own].mean(axis=0)
        covariances[row], enough[row] = centred.T @ centred, len(centred) >= FEWEST_FOR_VARIANCE
    variances, columns = np.linalg.eigh(covariances)
    least, _, most = np.moveaxis(columns * np.copysign(1, columns[:, 2:]), 2, 0)  # turned outward
    found["axes"] = np.stack([most, np.cross(least, most), least], axis=1)
    axis = np.einsum("ij,ijk->ik", least, lmn_axes(found["position"], segment.normal))
    found["axis"] = np.where(enough[:, None], axis, np.nan)
    enough &= variances[:, 0] > 1e-12 * variances[:, 2]
    found["ratio"] = variances[:, 1] / np.where(enough, variances[:, 0], np.nan)
    return found


def snippets(segment: Segment, candidates: np.ndarray) -> Iterator[np.ndarray]:
    """B_L, B_M, B_N and |B| at each one's `SNIPPET_OFFSETS`, (points, 4); NaN in a hole.

    |B| is taken before interpolating, or a turning field would seem to dip between its samples.
    """
    edges = segment.time[holes(segment.time)[:, None] + [0, 1]].ravel()
    spans = _within(segment, candidates["time"], SNIPPET_OFFSETS[-1] * candidates["duration"], 2)
    for candidate, near in zip(candidates, spans, strict=True):
        seconds = SNIPPET_OFFSETS * candidate["duration"]
        known = (segment.time[near] - candidate["time"]) / SECOND
        field = np.array([*segment.b_lmn[near].T, segment.strength[near]])
        if (samples_a_point := len(known) // len(seconds)) > 1:
            field = uniform_filter1d(field, samples_a_point | 1)
        points = np.array([np.interp(seconds, known, b, np.nan, np.nan) for b in field]).T
        points[np.searchsorted((edges - candidate["time"]) / SECOND, seconds) % 2 == 1] = np.nan
        yield points


def _within(
    segment: Segment, times: np.ndarray, seconds: np.ndarray, more: int = 0
) -> Iterator[slice]:
    """The samples this near, and so many `more`; never fewer than the two around each time."""
    reach = (seconds * SECOND).astype(np.int64)
    first, after, last = np.searchsorted(segment.time, [times - reach, times, times + reach + 1])
    first, last = (np.minimum(first, after - 1) - more).clip(0), np.maximum(last, after + 1) + more
    return map(slice, first, last)
