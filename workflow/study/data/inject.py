"""Windows of B_N, some with simulated bipolar pulses at known times."""

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.mms.field import Segment
from dtc.data.mms.grid import RATE
from dtc.data.mms.times import format_utc
from dtc.errors import InputError

# Times are in seconds of a 90 s window, and scale with the window.
NOMINAL_SECONDS = 90
SIGMA = (2, 7)
ONE_CENTRE = [(15, 75)]
TWO_CENTRES = [(15, 35), (55, 75)]
AMPLITUDE = (3, 6)  # times the window's own standard deviation
SHARE_WITH_TWO = 0.15


def bipolar_pulse(length: int, centre: float, sigma: float) -> np.ndarray:
    """A pulse that reaches -1 at `centre - sigma` and 1 at `centre + sigma`; all in steps."""
    u = (np.arange(length) - centre) / sigma
    return u * np.exp((1 - u**2) / 2)


def injected_windows(
    segments: list[Segment], seed: int, count: int = 104, share: float = 0.5, length: int = 1440
) -> Dataset:
    """Draw `count` windows, in order of time, and add pulses to `share` of them (label 1)."""
    rng = np.random.default_rng(seed)
    places = _places(segments, count, length)
    drawn = [places[i] for i in np.sort(rng.choice(len(places), count, replace=False))]
    values = np.array([segment.b_lmn[at : at + length, 2] for segment, at in drawn], dtype=float)
    events = np.full((count, 2, 2), np.nan)
    hosts = rng.permutation(count)[: round(share * count)]
    scale = length / NOMINAL_SECONDS
    for rank, row in enumerate(hosts):
        deviation = values[row].std()
        spans = TWO_CENTRES if rank < round(SHARE_WITH_TWO * len(hosts)) else ONE_CENTRE
        for slot, span in enumerate(spans):
            events[row, slot] = rng.uniform(*span) * scale, rng.uniform(*SIGMA) * scale
            amplitude = rng.choice([-1, 1]) * rng.uniform(*AMPLITUDE) * deviation
            values[row] += amplitude * bipolar_pulse(length, *events[row, slot])
    simulated = any(segment.simulated for segment in segments)
    return Dataset(
        values[:, None],
        np.array([format_utc(segment.time[at + length // 2]) for segment, at in drawn]),
        np.where(np.isnan(events[:, 0, 0]), "0", "1"),
        events,
        title="MMS (simulated)" if simulated else "MMS (injected)",
        description=(
            f"{count} windows of {'simulated' if simulated else 'real'} B_N, "
            f"{len(hosts)} with simulated pulses"
        ),
        step_seconds=1 / RATE,
        unit="nT",
    )


def _places(segments: list[Segment], count: int, length: int) -> list[tuple[Segment, int]]:
    """Where windows may start: every third of a window, or more densely if data are short."""
    for stride in (length // 3, length // 6, length // 12):
        places = [
            (segment, at)
            for segment in segments
            for at in range(0, len(segment.time) - length + 1, max(stride, 1))
        ]
        if len(places) >= count:
            return places
    minutes = sum(len(segment.time) for segment in segments) / RATE / 60
    raise InputError(
        f"the CDF files hold {minutes:.1f} minutes of valid data, which give {len(places)} windows "
        f"of {length / RATE:g} s; {count} are needed"
    )
