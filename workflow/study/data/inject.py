"""Windows of B_N, some with simulated bipolar pulses at known times."""

from collections.abc import Callable

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.mms.field import Segment
from dtc.data.mms.grid import RATE
from dtc.data.mms.times import format_utc
from dtc.errors import InputError

COUNT = 104
# Times are in seconds of a 90 s window, and scale with the window.
NOMINAL_SECONDS = 90
SIGMA = (2, 7)
ONE_CENTRE = [(15, 75)]
TWO_CENTRES = [(15, 35), (55, 75)]
AMPLITUDE = (3, 6)  # times the window's own standard deviation
SHARE_WITH_TWO = 0.15


def injected_windows(
    segments: list[Segment],
    seed: int,
    share: float = 0.5,
    length: int = 1440,
    shape: Callable[[np.ndarray], np.ndarray] = lambda u: u * np.exp((1 - u**2) / 2),
) -> Dataset:
    """Draw windows, in order of time, and add pulses to `share` of them (label 1).

    A pulse's `shape` is a function of (time - centre) / sigma that reaches 1.
    """
    rng = np.random.default_rng(seed)
    places = _places(segments, length)
    drawn = [places[i] for i in np.sort(rng.choice(len(places), COUNT, replace=False))]
    values = np.array([segment.b_lmn[at : at + length, 2] for segment, at in drawn], dtype=float)
    events = np.full((COUNT, 2, 2), np.nan)
    hosts = rng.permutation(COUNT)[: round(share * COUNT)]
    scale = length / NOMINAL_SECONDS
    for rank, row in enumerate(hosts):
        deviation = values[row].std()
        spans = TWO_CENTRES if rank < round(SHARE_WITH_TWO * len(hosts)) else ONE_CENTRE
        for slot, span in enumerate(spans):
            centre, sigma = rng.uniform(*span) * scale, rng.uniform(*SIGMA) * scale
            events[row, slot] = centre, sigma
            amplitude = rng.choice([-1, 1]) * rng.uniform(*AMPLITUDE) * deviation
            values[row] += amplitude * shape((np.arange(length) - centre) / sigma)
    kind = "simulated" if any(segment.simulated for segment in segments) else "real"
    return Dataset(
        values[:, None],
        np.array([format_utc(segment.time[at + length // 2]) for segment, at in drawn]),
        np.where(np.isnan(events[:, 0, 0]), "0", "1"),
        events,
        title="MMS (injected)" if kind == "real" else "MMS (simulated)",
        description=f"{COUNT} windows of {kind} B_N, {len(hosts)} with simulated pulses",
        step_seconds=1 / RATE,
        unit="nT",
    )


def _places(segments: list[Segment], length: int) -> list[tuple[Segment, int]]:
    """Where windows may start: every third of a window, or more densely if data are short."""
    for stride in (length // 3, length // 6, length // 12):
        places = [
            (segment, at)
            for segment in segments
            for at in range(0, len(segment.time) - length + 1, max(stride, 1))
        ]
        if len(places) >= COUNT:
            return places
    minutes = sum(len(segment.time) for segment in segments) / RATE / 60
    raise InputError(
        f"the CDF files hold {minutes:.1f} minutes of valid data, which give {len(places)} windows "
        f"of {length / RATE:g} s; {COUNT} are needed"
    )
