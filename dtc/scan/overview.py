"""The scanned field in a few bins, for the page's timeline."""

import numpy as np

MOST_BINS = 900
# The lowest and the highest of B_N and of |B|.
BIN = np.dtype([("start", "i8"), ("end", "i8"), ("low", "f4", 2), ("high", "f4", 2)])


def overview_bins(time: np.ndarray, values: np.ndarray, samples: int, end: int) -> np.ndarray:
    """A bin for every so many samples of `values` (n, 2): B_N and |B|."""
    first = np.arange(0, len(time), samples)
    return _bins(time[first], np.append(time[first[1:]], end), values, values, first)


def coarsen(bins: np.ndarray) -> np.ndarray:
    """Join bins, which are in order, into about `MOST_BINS`. None spans a long gap."""
    lengths = bins["end"] - bins["start"]
    length = lengths.sum() // MOST_BINS + 1
    gaps = bins["start"][1:] - bins["end"][:-1] > length
    first = np.flatnonzero(np.append(True, gaps | (np.diff(lengths.cumsum() // length) > 0)))
    ends = np.maximum.reduceat(bins["end"], first)
    return _bins(bins["start"][first], ends, bins["low"], bins["high"], first)


def _bins(
    start: np.ndarray, end: np.ndarray, low: np.ndarray, high: np.ndarray, first: np.ndarray
) -> np.ndarray:
    ranges = np.minimum.reduceat(low, first), np.maximum.reduceat(high, first)
    return np.rec.fromarrays([start, end, *ranges], BIN)
