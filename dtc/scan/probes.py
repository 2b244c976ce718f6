"""Which candidates of several probes are one event, and how much later each probe saw it."""

from collections.abc import Callable

import numpy as np

from dtc.data.space.tt2000 import SECOND
from dtc.scan.candidates import SNIPPET_OFFSETS
from dtc.scan.fits import vertex

LEAST_CORRELATION = 0.7  # of the three components, once the delay is taken out
MOST_DURATION_RATIO = 3
SHIFTS = 40  # tried on either side, which covers half a duration
# A candidate's index among those of all probes, and its seconds after the event's best sighting.
Sighting = tuple[int, float]


def link_sightings(
    candidates: np.ndarray,
    probes: np.ndarray,
    listed: np.ndarray,
    snippet: Callable[[int], np.ndarray],
) -> list[list[Sighting]]:
    """The events, best first. Each begins with a `listed` candidate, and has one a probe at most.

    Sightings of one event overlap in time, and agree in polarity, duration and the field's course.
    """
    time, duration = candidates["time"], candidates["duration"]
    by_time = np.argsort(time)
    in_order = time[by_time]
    free = candidates["score"] > 0
    events = []
    for best in np.lexsort((time, -candidates["score"])):
        if not (free[best] and listed[best]):
            continue
        reach = int(duration[best] * (1 + MOST_DURATION_RATIO) / 2 * SECOND)
        near = by_time[slice(*np.searchsorted(in_order, [time[best] - reach, time[best] + reach]))]
        seen = {probes[best]: (best, 0.0)}
        for other in near[np.argsort(np.abs(time[near] - time[best]))]:
            if free[other] and probes[other] not in seen and _alike(*candidates[[best, other]]):
                shift, correlation = _best_shift(
                    snippet(best)[:, :3], snippet(other)[:, :3], duration[best], duration[other]
                )
                if correlation >= LEAST_CORRELATION:
                    seen[probes[other]] = other, (time[other] - time[best]) / SECOND + shift
        events.append(list(seen.values()))
        free[[index for index, _ in events[-1]]] = False
    return events


def _alike(one: np.void, other: np.void) -> bool:
    shorter, longer = sorted([one["duration"], other["duration"]])
    overlap = abs(one["time"] - other["time"]) / SECOND < (shorter + longer) / 2
    return overlap and one["rising"] == other["rising"] and longer <= MOST_DURATION_RATIO * shorter


def _best_shift(
    one: np.ndarray, other: np.ndarray, duration: float, other_duration: float
) -> tuple[float, float]:
    """The seconds by which the second snippet lags the first, and their correlation then."""
    step = (SNIPPET_OFFSETS[1] - SNIPPET_OFFSETS[0]) * duration
    central = (np.abs(SNIPPET_OFFSETS) <= 0.75) & ~np.isnan(one[:, 0])
    seconds = SNIPPET_OFFSETS[central] * duration + np.arange(-SHIFTS, SHIFTS + 1)[:, None] * step
    known = ~np.isnan(other[:, 0])
    shifted = [
        np.interp(seconds, SNIPPET_OFFSETS[known] * other_duration, b) for b in other[known].T
    ]
    correlation = (_standard(np.stack(shifted, axis=2)) * _standard(one[central])).sum(axis=(1, 2))
    best = int(correlation.argmax())
    if best in (0, 2 * SHIFTS):
        return 0.0, 0.0
    shift = best - SHIFTS + float(vertex(*correlation[best - 1 : best + 2]))
    return shift * step, correlation[best]


def _standard(field: np.ndarray) -> np.ndarray:
    centred = field - field.mean(axis=-2, keepdims=True, dtype=float)
    return centred / np.linalg.norm(centred, axis=(-2, -1), keepdims=True)
