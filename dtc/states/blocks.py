"""Blocks of steps, and runs of equal labels."""

import numpy as np

BLOCKS = 800  # in a short recording
MAX_BLOCKS = 2**15  # in a long one, which bounds the memory


def block_size(steps: int, least: int = 4, most: int = 16) -> int:
    """The steps in a block of words: from `least` to `most`, if memory allows."""
    return max(least, min(steps // BLOCKS, most), -(-steps // MAX_BLOCKS))


def block_means(values: np.ndarray, size: int) -> np.ndarray:
    """The last block may be shorter."""
    if size == 1:
        return values
    starts = np.arange(0, len(values), size)
    return np.add.reduceat(values, starts, dtype=float) / np.minimum(size, len(values) - starts)


def run_edges(labels: np.ndarray) -> np.ndarray:
    """Where each run of equal labels starts, and where the last one stops."""
    return np.concatenate([[0], np.flatnonzero(labels[1:] != labels[:-1]) + 1, [len(labels)]])


def held(labels: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A label for every step, from those of the `seen` steps: the others keep the last one."""
    return labels if seen.all() else labels[np.maximum(seen.cumsum() - 1, 0)]
