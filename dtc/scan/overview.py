"""The scanned field in a few bins, for the page's timeline."""

import numpy as np

MOST_BINS = 900
BIN = np.dtype([("start", "i8"), ("end", "i8"), ("low", "f4"), ("high", "f4"), ("strength", "f4")])


def overview_bins(time: np.ndarray, b_lmn: np.ndarray, samples: int, end: int) -> np.ndarray:
    """The range of B_N and the mean of |B|, for every so many samples of an unbroken run."""
    first = np.arange(0, len(time), samples)
    bins = np.empty(len(first), BIN)
    bins["start"], bins["end"] = time[first], np.append(time[first[1:]], end)
    bins["low"] = np.minimum.reduceat(b_lmn[:, 2], first)
    bins["high"] = np.maximum.reduceat(b_lmn[:, 2], first)
    bins["strength"] = _means(np.linalg.norm(b_lmn, axis=1), first)
    return bins


def coarsen(bins: np.ndarray) -> np.ndarray:
    """Join bins, which are in order, into about `MOST_BINS`. None spans a long gap."""
    lengths = bins["end"] - bins["start"]
    length = lengths.sum() // MOST_BINS + 1
    gaps = bins["start"][1:] - bins["end"][:-1] > length
    first = np.flatnonzero(np.append(True, gaps | (np.diff(lengths.cumsum() // length) > 0)))
    joined = bins[first]
    joined["end"] = np.maximum.reduceat(bins["end"], first)
    joined["low"] = np.minimum.reduceat(bins["low"], first)
    joined["high"] = np.maximum.reduceat(bins["high"], first)
    joined["strength"] = _means(bins["strength"], first)
    return joined


def _means(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, first) / np.diff(first, append=len(values))
