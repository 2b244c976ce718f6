"""Neighbour graphs, held as each row's nearest rows (itself first), and scores of partitions."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dtc.data.series import slices
from dtc.features.arrays import norms, smallest

NEIGHBOURS = 21
ONE_SIDED = 0.1  # the weight of an edge that only one of its ends has chosen


class Graph(NamedTuple):
    """A sample of series as one view sees it."""

    rows: np.ndarray  # these two are those of `Projected`
    offsets: np.ndarray
    neighbours: np.ndarray  # by the rows


def connect(rows: np.ndarray, offsets: np.ndarray) -> Graph:
    n, opposite = len(rows), -rows.T
    blocks = [smallest(rows[part] @ opposite, min(n, 1 + NEIGHBOURS)) for part in slices(n, n)]
    return Graph(rows, offsets, np.concatenate(blocks))


def subgraphs(graphs: list[Graph], members: np.ndarray) -> list[Graph]:
    return [connect(graph.rows[members], graph.offsets[members]) for graph in graphs]


def spacings(graph: Graph) -> np.ndarray:
    """(n,): the mean distance in offsets to the four nearest others. It is never zero."""
    near = graph.offsets[graph.neighbours[:, :5]] - graph.offsets[:, None]
    return np.maximum(norms(near).sum(axis=1) / 4, 1e-2 * np.median(norms(graph.offsets)) + 1e-4)


def mutual_walk(neighbours: np.ndarray) -> csr_array:
    """The steps of a random walk that favours near neighbours, and above all mutual ones."""
    by_rank = _matrix(neighbours, 1 / np.arange(neighbours.shape[1]).clip(1))
    reverse = by_rank.T.tocsr()
    edges = (by_rank * reverse).sqrt() + ONE_SIDED * (by_rank + reverse)
    edges.data /= edges.sum(axis=1).repeat(np.diff(edges.indptr))
    return edges


def plain_walk(neighbours: np.ndarray) -> csr_array:
    """The steps of a random walk to any neighbour alike. It drifts towards dense places."""
    width = neighbours.shape[1]
    return _matrix(neighbours, np.full(width, 1 / width))


def _matrix(neighbours: np.ndarray, weights: np.ndarray) -> csr_array:
    n, width = neighbours.shape
    entries = np.tile(weights.astype(np.float32), n), neighbours.flatten()
    return csr_array((*entries, width * np.arange(n + 1)), shape=(n, n))


def diffuse(rows: np.ndarray, walk: csr_array, steps: int) -> np.ndarray:
    """`walk` to the power of `steps`, times `rows`: each row becomes a mean of those around it."""
    for _ in range(steps):
        rows = walk @ rows
    return rows


def assortativity(labels: np.ndarray, neighbours: np.ndarray, n_clusters: int) -> np.ndarray:
    """For each partition (p, n): its modularity, as a share of the most that its sizes allow.

    It is 1 if no edge leaves a cluster, and 0 if as many do as by chance (Newman 2003).
    """
    ends = labels[:, neighbours.T]
    inside = (ends == labels[:, None]).mean(axis=(1, 2))
    arriving = shares(ends.reshape(len(labels), -1), n_clusters)
    chance = (shares(labels, n_clusters) * arriving).sum(axis=1)
    return (inside - chance) / np.maximum(1 - chance, 1e-6)


def shares(labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """(p, k): the share of each partition's labels (p, n) that each cluster has."""
    cells = labels + n_clusters * np.arange(len(labels))[:, None]
    counts = np.bincount(cells.ravel("K"), minlength=len(labels) * n_clusters)
    return counts.reshape(-1, n_clusters) / labels.shape[1]


def adjusted_rand(labels: np.ndarray, reference: np.ndarray, n_clusters: int) -> np.ndarray:
    """(p,): how far each partition (p, n) agrees with the reference (Hubert & Arabie 1985)."""
    n = len(reference)

    def together(labels: np.ndarray, count: int) -> np.ndarray:
        return (n * (shares(labels, count) ** 2).sum(axis=1) - 1) / max(n - 1, 1)

    both = together(labels * n_clusters + reference, n_clusters**2)
    own, other = together(labels, n_clusters), together(reference[None], n_clusters)
    return (both - own * other) / np.maximum((own + other) / 2 - own * other, 1e-6)


def explained(rows: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """(p,): the share of the variance of rows (n, size) that lies between the clusters (p, n)."""
    centred = rows - rows.mean(axis=0)
    members = (labels[:, None] == np.arange(n_clusters)[:, None]).astype(rows.dtype)
    sums = members @ centred
    between = np.vecdot(sums, sums) / np.maximum(members.sum(axis=2), 1)
    return between.sum(axis=1) / max(np.vdot(centred, centred), 1e-9)
