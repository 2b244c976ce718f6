"""Blocks of steps, and the runs of blocks between two changes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

BLOCKS = 800  # in a short recording
BLOCK_STEPS = 16  # blocks grow to this size, and then multiply
MAX_BLOCKS = 2**15  # past this many they grow again, which bounds the memory


class Proposal(NamedTuple):
    """Places where the state may change, in blocks."""

    cuts: np.ndarray
    room: int  # another cut nearer than this marks the same change


def block_size(steps: int, shortest: int) -> int:
    """In steps. If memory allows, the shortest segment spans four blocks or more."""
    return max(1, min(steps // BLOCKS, BLOCK_STEPS, shortest // 4), -(-steps // MAX_BLOCKS))


def block_means(values: np.ndarray, size: int) -> np.ndarray:
    """The last block may be shorter."""
    starts = np.arange(0, len(values), size)
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def run_edges(labels: np.ndarray) -> np.ndarray:
    """Where each run of equal labels starts, and where the last one stops."""
    return np.r_[0, np.flatnonzero(labels[1:] != labels[:-1]) + 1, len(labels)]


def even_edges(start: int, stop: int, parts: int) -> np.ndarray:
    return start + np.arange(parts + 1) * (stop - start) // parts


class Means:
    """The mean of any stretch of an array's rows, at a cost that does not depend on its length."""

    def __init__(self, *columns: np.ndarray) -> None:
        """Arrays (rows, any), side by side."""
        self.sums = np.zeros((len(columns[0]) + 1, sum(part.shape[1] for part in columns)))
        np.concatenate(columns, axis=1, out=self.sums[1:])
        np.cumsum(self.sums, axis=0, out=self.sums)

    def __len__(self) -> int:
        return len(self.sums) - 1

    def replace_last(self, columns: np.ndarray) -> None:
        self.sums[1:, self.sums.shape[1] - columns.shape[1] :] = columns.cumsum(axis=0)

    def of(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        return (self.sums[stops] - self.sums[starts]) / (stops - starts)[:, None]

    def between(self, edges: np.ndarray) -> np.ndarray:
        return self.of(edges[:-1], edges[1:])


def squared(vectors: np.ndarray) -> np.ndarray:
    """The squared length of each row."""
    return np.einsum("...i,...i->...", vectors, vectors)


def distances(vectors: np.ndarray) -> np.ndarray:
    """The squared distance between every two rows."""
    products = vectors @ vectors.T
    return np.maximum(0, products.diagonal()[:, None] + products.diagonal() - 2 * products)


def joined(proposals: Iterable[Proposal], blocks: int) -> np.ndarray:
    """The edges of runs. A cut is dropped if an earlier one lies within its room."""
    taken = np.zeros(blocks + 1, bool)
    taken[[0, -1]] = True
    for cuts, room in proposals:
        for cut in cuts:
            taken[cut] |= not taken[max(0, cut - room + 1) : cut + room].any()
    return np.flatnonzero(taken)
