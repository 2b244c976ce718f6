"""Subtle changes: the stretches whose pieces find their likenesses among themselves."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.ndimage import uniform_filter

from dtc.states.blocks import Means, Proposal, even_edges

PIECES = 400  # in one window
SHORTEST = 10  # pieces in a run
APART = 4  # nearer pieces share steps, so they are never linked
SMOOTHING = (1, 3)  # pieces are compared alone, and in threes
NEIGHBOURS = (2, 5, 12)  # three graphs are added, so that the nearest count most
PENALTY = 0.03  # for each run
ZOOM = 3  # from one size of window to the next
ZOOMED_PENALTY = 1.5  # times as much, since many windows give chance many tries
SMALLEST_WINDOW = 4000  # steps


def subtle_changes(means: Means, size: int, penalty: float = PENALTY) -> Iterator[Proposal]:
    """The changes seen in overlapping windows of each size, and last in the whole recording."""
    blocks, counts = len(means), [1]
    while blocks // (counts[-1] * ZOOM) >= max(PIECES // 2, SMALLEST_WINDOW // size):
        counts.append(counts[-1] * ZOOM)
    for count in reversed(counts):
        marks, found = even_edges(0, blocks, 2 * count), []
        for start, stop in zip(marks, marks[2:], strict=False):
            length = stop - start
            edges = even_edges(start, stop, min(PIECES, length, length * size // 2))
            runs = best_runs(means.between(edges), penalty * (ZOOMED_PENALTY if count > 1 else 1))
            cuts = edges[runs[1:-1]]
            # Each window answers for its middle half, where it sees both sides.
            low, high = start + length // 4 * (start > 0), stop - length // 4 * (stop < blocks)
            found.append(cuts[(cuts >= low) & (cuts <= high)])
        yield Proposal(np.concatenate(found), max(2, blocks // count * SHORTEST // PIECES))


def best_runs(pieces: np.ndarray, penalty: float) -> np.ndarray:
    """The edges of the runs that hold the most links beyond chance, by dynamic programming."""
    count = len(pieces)
    if count < 3 * SHORTEST:
        return np.array([0, count])
    links, chance = _links(pieces)
    inside = np.zeros((count + 1, count + 1))
    inside[1:, 1:] = (links - chance).cumsum(axis=0).cumsum(axis=1)
    surplus = inside.diagonal()[:, None] + inside.diagonal() - 2 * inside
    # Plain modularity cannot see short runs. The root of a run's size gives them their due.
    volume = np.r_[0, links.sum(axis=1).cumsum()]
    gain = surplus / np.sqrt(np.abs(volume[:, None] - volume) + 1e-12) - penalty

    best, previous = np.full(count + 1, -np.inf), np.zeros(count + 1, int)
    best[0] = 0
    for stop in range(SHORTEST, count + 1):
        totals = best[: stop - SHORTEST + 1] + gain[stop, : stop - SHORTEST + 1]
        previous[stop] = totals.argmax()
        best[stop] = totals[previous[stop]]
    edges = [count]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return np.array(edges[::-1])


def _links(pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's links to its likenesses, and the links that chance would give. Both sum to 1."""
    pieces = (pieces - pieces.mean(axis=0)).astype(np.float32)
    products = pieces @ pieces.T
    order, ranks = np.arange(len(pieces)), np.arange(max(NEIGHBOURS))
    allowed = np.abs(order[:, None] - order) > APART
    links = np.zeros(products.shape)
    for width in SMOOTHING:
        likeness = uniform_filter(products, width)
        lengths = np.sqrt(np.abs(likeness.diagonal()) + 1e-12)
        likeness /= lengths[:, None] * lengths
        # Only a peak of likeness is a return. The pieces beside it would repeat the same match.
        padded = np.pad(likeness, ((0, 0), (1, 1)), constant_values=-1)
        likeness -= 2 * (likeness < np.maximum(padded[:, 2:], padded[:, :-2]))
        likeness[~allowed] = -np.inf
        nearest = torch.from_numpy(likeness).topk(len(ranks)).indices.numpy()
        links[order[:, None], nearest] += sum((ranks < count) / count for count in NEIGHBOURS)
    links = (links + links.T) / (2 * links.sum())
    chance = np.outer(links.sum(axis=1), links.sum(axis=1)) * allowed
    return links, chance / chance.sum()
