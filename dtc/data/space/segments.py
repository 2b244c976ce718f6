"""Samples of the field, joined, turned into boundary-normal coordinates and cut at their gaps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from dtc.data.space.tt2000 import SECOND

LONGEST_WAIT = 2.9  # times the cadence nearby: one lost sample is no hole, and two are
POSITION_REACH = 300 * SECOND
Samples = tuple[np.ndarray, np.ndarray]  # rising TT2000 (n,), and vectors (n, 3)


@dataclass(frozen=True)
class Segment:
    """A stretch of the field with no gap."""

    time: np.ndarray  # (n,) int64, TT2000
    b_lmn: np.ndarray  # (n, 3), nT
    position: np.ndarray  # (n, 3), GSM, Earth radii; NaN if it is not known
    simulated: bool = False
    normal: np.ndarray | None = None  # (3,), if a given normal replaced that of the model

    @cached_property
    def strength(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.b_lmn, self.b_lmn))


def cadence(time: np.ndarray) -> float:
    """The usual wait between samples, in seconds."""
    return float(np.median(np.diff(time))) / SECOND if len(time) > 1 else 0.0


def holes(time: np.ndarray) -> np.ndarray:
    """The index of each sample after which two or more are lost. The cadence may change."""
    waits = np.diff(time)
    if not len(waits) or waits.max() <= LONGEST_WAIT * waits.min():
        return np.empty(0, int)
    return np.flatnonzero(waits > LONGEST_WAIT * median_filter(waits, 9, mode="mirror"))


def runs(time: np.ndarray, breaks: np.ndarray) -> list[slice]:
    """The samples, cut after each of the indices `breaks`."""
    edges = [0, *(breaks + 1), len(time)]
    return [slice(low, high) for low, high in pairwise(edges) if high > low]


def joined(parts: list[Samples]) -> Samples:
    """Where parts overlap, one that starts later only fills what the earlier ones lack."""
    kept: list[Samples] = []
    for time, values in sorted((part for part in parts if len(part[0])), key=lambda p: p[0][0]):
        new, reach = np.ones(len(time), bool), 0.6 * cadence(time[:1000]) * SECOND
        for earlier, _ in kept:
            if int(time[0] - earlier[-1]) <= reach:
                new &= _distance_to(earlier, time) > reach
        if new.any():
            kept.append((time, values) if new.all() else (time[new], values[new]))
    return first_at_each_time(kept)


def first_at_each_time(parts: list[Samples]) -> Samples:
    if len(parts) < 2:
        return parts[0] if parts else (np.empty(0, np.int64), np.empty((0, 3)))
    time, first = np.unique(np.concatenate([time for time, _ in parts]), return_index=True)
    return time, np.concatenate([vectors for _, vectors in parts])[first]


def track(time: np.ndarray, orbits: list[Samples]) -> np.ndarray:
    """The position at each time; NaN where none was given within `POSITION_REACH`."""
    known, orbit = first_at_each_time(orbits)
    if not len(known):
        return np.full((len(time), 3), np.nan)
    position = interpolated(time, known, orbit)
    if np.diff(known, prepend=time[0], append=time[-1]).max() > POSITION_REACH:
        position[_distance_to(known, time) > POSITION_REACH] = np.nan
    return position


def interpolated(at: np.ndarray, time: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    # Counted from the first sample, because a float cannot hold a TT2000 to the nanosecond.
    at, time = (at - time[0]).astype(float), (time - time[0]).astype(float)
    return np.stack([np.interp(at, time, values) for values in vectors.T], axis=1)


def _distance_to(known: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From each of `times` to the nearest of the rising times `known`."""
    after = np.searchsorted(known, times)
    earlier, later = known.take(after - 1, mode="clip"), known.take(after, mode="clip")
    return np.minimum(np.abs(times - earlier), np.abs(later - times))
