"""What is measured of each pulse, for the catalogue and the page."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from dtc.data.space.normal import lmn_axes
from dtc.data.space.segments import Segment, cadence, holes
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
        (
            "axis",
            "f8",
            3,
        ),  # of minimum variance, in GSM, or in the frame of a normal that was given
        ("ratio", "f8"),
        ("near_edge", "?"),
        ("chance", "f8"),  # an hour
    ]
)
SNIPPET_OFFSETS = np.linspace(-3, 3, 481)  # in durations from the centre
FEWEST_FOR_VARIANCE = 5  # any three samples lie in a plane, and four nearly do


def measure(segment: Segment, grid: Grid, pulse: np.void) -> tuple:
    """A record of `CANDIDATE`, whose rate by chance is not yet known."""
    time, width = grid_time(pulse["centre"]), pulse["width"]
    inside, middle, around = (
        segment.b_lmn[_within(segment, time, widths * width)] for widths in (2, 1, SURROUNDINGS)
    )
    around = around[:: 1 + len(around) // 1000]
    rise = _strength(inside).max() - np.median(_strength(around))
    core = _strength(middle[:, :2] - np.median(around[:, :2], axis=0)).max()
    position = segment.position[np.searchsorted(segment.time[:-1], time)]
    axis, ratio = np.full(3, np.nan), np.nan
    if len(inside) >= FEWEST_FOR_VARIANCE:
        variances, axes = variance_axes(inside)
        axis = axes[2] @ lmn_axes(position[None], segment.normal)[0]
        ratio = variances[1] / variances[2] if variances[2] > 1e-12 * variances[0] else np.nan
    start, end = grid.span(pulse["centre"], width)
    near_edge = min(pulse["centre"] - start, end - pulse["centre"]) < CONTEXT * width
    shape = 4 * width, np.ptp(inside[:, 2]), pulse["amplitude"] > 0
    return time, *shape, pulse["score"], position, rise, core, axis, ratio, near_edge, np.nan


def variance_axes(b_lmn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances, largest first, and their axes as rows: right-handed, the last outward."""
    variances, columns = np.linalg.eigh(np.cov(b_lmn.T))
    most, least = (axis * np.copysign(1, axis[2]) for axis in (columns[:, 2], columns[:, 0]))
    return variances[::-1], np.array([most, np.cross(least, most), least])


def snippet(segment: Segment, candidate: np.void) -> np.ndarray:
    """B_L, B_M, B_N and |B| at the `SNIPPET_OFFSETS`, (points, 4); NaN in a gap.

    |B| is taken before interpolating, or a turning field would seem to dip between its samples.
    """
    seconds = SNIPPET_OFFSETS * candidate["duration"]
    wait = cadence(segment.time[_within(segment, candidate["time"], seconds[-1])])
    near = _within(segment, candidate["time"], seconds[-1] + 2 * wait)
    samples_a_point = int((seconds[1] - seconds[0]) / wait)
    field = np.column_stack([segment.b_lmn[near], _strength(segment.b_lmn[near])])
    field = uniform_filter1d(field, samples_a_point | 1, axis=0)
    known = (segment.time[near] - candidate["time"]) / SECOND
    points = np.column_stack([np.interp(seconds, known, b, np.nan, np.nan) for b in field.T])
    for hole in holes(known):
        points[(seconds > known[hole]) & (seconds < known[hole + 1])] = np.nan
    return points


def _within(segment: Segment, time: int, seconds: float) -> slice:
    """The samples this near; never fewer than the two on either side of `time`."""
    reach = int(seconds * SECOND)
    first, after, last = np.searchsorted(segment.time, [time - reach, time, time + reach + 1])
    return slice(max(min(first, after - 1), 0), max(last, after + 1))


def _strength(field: np.ndarray) -> np.ndarray:
    return np.linalg.norm(field, axis=1)
