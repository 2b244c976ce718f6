"""The 16 Hz grid of times on which every window lies."""

from dtc.data.space.tt2000 import MINUTE, SECOND, TT_MINUS_TAI

RATE = 16
STEP = SECOND // RATE
# Read on each side of a scanned day. It holds the surroundings of the longest pulse, so that
# midnight changes no score.
PADDING = 40 * MINUTE
PHASE = TT_MINUS_TAI % STEP  # puts a step on every whole second of UTC


def next_step(tt2000: int) -> int:
    """The first time of the grid at or after `tt2000`."""
    return int(tt2000) + (PHASE - int(tt2000)) % STEP


def window_span(centre: int, length: int) -> tuple[int, int]:
    """The start and the (exclusive) end of `length` steps, with step length // 2 at `centre`."""
    start = next_step(centre - STEP // 2) - length // 2 * STEP
    return start, start + length * STEP
