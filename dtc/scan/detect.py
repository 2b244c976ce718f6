"""The detector: candidates in an unbroken run of the field, at any cadence."""

from bisect import bisect
from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d, uniform_filter1d

from dtc.data.mms.grid import PHASE, RATE, STEP
from dtc.data.space.segments import Segment, cadence, holes, interpolated
from dtc.data.space.tt2000 import SECOND
from dtc.scan.fits import STEPS_PER_WIDTH, Grid, best_fits
from dtc.scan.limits import Limits
from dtc.scan.score import least_amplitude, score_peaks

SPIKE_SECONDS = 0.45  # covers one bad sample at 8 Hz, with the ringing of its interpolation
RESOLVED = 0.6  # the least width, in samples: each lobe needs one
APART = 1.5  # times the sum of their widths. Closer pulses would share a lobe.
PULSE = np.dtype([("centre", "f8"), ("width", "f8"), ("amplitude", "f8"), ("score", "f8")])


def find_pulses(grid: Grid, min_score: float, limits: Limits) -> np.ndarray:
    """The pulses that reach `min_score` and share no lobe with a better one, best first.

    Only those within the durations of `limits` compete, so that a short one hides no long one.
    """
    parts: list = [np.empty((4, 0))]
    for fitted in best_fits(grid, lambda width: least_amplitude(width, min_score)):
        durations = 4 * fitted.width
        wanted = (durations >= limits.min_duration) & (durations <= limits.max_duration)
        if wanted.any():
            peaks, scores = score_peaks(fitted[wanted], min_score)
            parts.append([peaks.centre, peaks.width, peaks.amplitude, scores])
    pulses = np.rec.fromarrays(np.hstack(parts), PULSE).view(np.ndarray)
    return pulses[strongest_apart(pulses)]


def strongest_apart(pulses: np.ndarray) -> np.ndarray:
    """Indices, best first, of the pulses that are apart from every better one that is kept."""
    reach = APART * pulses["width"]
    starts, ends = (pulses["centre"] - reach).tolist(), (pulses["centre"] + reach).tolist()
    edges: list[float] = []  # the starts and ends of the kept ones, in order
    kept = []
    for index in np.lexsort((pulses["centre"], -pulses["score"])).tolist():
        place = bisect(edges, starts[index])
        if place % 2 == 0 and (place == len(edges) or ends[index] <= edges[place]):
            edges[place:place] = starts[index], ends[index]
            kept.append(index)
    return np.array(kept, dtype=int)


def without_spikes(segment: Segment) -> Segment:
    """A sample takes the running median's value if it is further from it than that median varies.

    Data slower than about 7 Hz stay as they are: there a real lobe may be a single sample.
    """
    size = int((SPIKE_SECONDS / cadence(segment.time) - 1) // 2) * 2 + 1
    if size < 3:
        return segment
    field = np.array(segment.b_lmn.T, dtype=float, order="C")
    for values in field:
        median = median_filter(values, size, mode="mirror")
        varies = maximum_filter1d(median, size) - minimum_filter1d(median, size)
        np.copyto(values, median, where=np.abs(values - median) > varies)
    return replace(segment, b_lmn=field.T)


def on_grid(segment: Segment) -> Grid:
    """The run on the coarsest grid that keeps all it resolves, at 16 Hz at most."""
    wait = cadence(segment.time)
    narrowest = RESOLVED * wait
    step = STEP << max(0, int(np.log2(narrowest / STEPS_PER_WIDTH * RATE)))
    first, last = -((PHASE - segment.time[0]) // step), (segment.time[-1] - PHASE) // step
    times, field = np.arange(first, last + 1) * step + PHASE, segment.b_lmn.T
    if not np.array_equal(times, segment.time):
        if (factor := round(step / SECOND / wait)) > 1:
            field = uniform_filter1d(field, factor | 1)
        field = (interpolated if wait <= step / SECOND else _cubic)(times, segment.time, field.T).T
    bridged = (segment.time[holes(segment.time)[:, None] + [0, 1]] - PHASE) / SECOND
    return Grid(int(first), step / SECOND, np.ascontiguousarray(field), narrowest, bridged)


def _cubic(at: np.ndarray, time: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Unlike a spline, this cubic never overshoots, which would give a spike a second lobe."""
    with np.errstate(over="ignore"):  # it divides by slopes, which may be next to 0
        return PchipInterpolator(time - time[0], field)(at - time[0])


def grid_time(seconds: np.ndarray) -> np.ndarray:
    """Times of a grid, to the nearest step of 16 Hz."""
    return np.rint(seconds * RATE).astype(np.int64) * STEP + PHASE
