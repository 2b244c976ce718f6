"""Neighbour graphs, held as each row's nearest rows (itself first), and scores of partitions."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional as F

from dtc.data.series import slices

NEIGHBOURS = 21
ONE_SIDED = 0.1  # the weight of an edge that only one of its ends has chosen


class Graph(NamedTuple):
    """A sample of series as one view sees it."""

    rows: Tensor  # these two are those of `Projected`
    offsets: Tensor
    neighbours: Tensor  # by the rows


def connect(rows: Tensor, offsets: Tensor) -> Graph:
    count = min(len(rows), 1 + NEIGHBOURS)
    blocks = [(rows[part] @ rows.T).topk(count).indices for part in slices(len(rows), len(rows))]
    return Graph(rows, offsets, torch.cat(blocks))


def subgraphs(graphs: list[Graph], members: Tensor) -> list[Graph]:
    return [connect(graph.rows[members], graph.offsets[members]) for graph in graphs]


def spacings(graph: Graph) -> Tensor:
    """(n,): the mean distance in offsets to the four nearest others. It is never zero."""
    near = graph.offsets[graph.neighbours[:, :5]] - graph.offsets[:, None]
    floor = 1e-2 * graph.offsets.norm(dim=1).median() + 1e-4
    return (near.norm(dim=2).sum(dim=1) / 4).clamp_min(floor)


def mutual_walk(neighbours: Tensor) -> csr_array:
    """The steps of a random walk that favours near neighbours, and above all mutual ones."""
    by_rank = _matrix(neighbours, 1 / np.arange(neighbours.shape[1]).clip(1))
    edges = (by_rank * by_rank.T).sqrt() + ONE_SIDED * (by_rank + by_rank.T)
    return csr_array(edges / edges.sum(axis=1)[:, None])


def plain_walk(neighbours: Tensor) -> csr_array:
    """The steps of a random walk to any neighbour alike. It drifts towards dense places."""
    width = neighbours.shape[1]
    return _matrix(neighbours, np.full(width, 1 / width))


def _matrix(neighbours: Tensor, weights: np.ndarray) -> csr_array:
    n, width = neighbours.shape
    entries = np.tile(weights.astype(np.float32), n), neighbours.numpy().flatten()
    return csr_array((*entries, width * np.arange(n + 1)), shape=(n, n))


def diffuse(rows: Tensor, walk: csr_array, steps: int) -> Tensor:
    """`walk` to the power of `steps`, times `rows`: each row becomes a mean of those around it."""
    columns, starts = torch.from_numpy(walk.indices), torch.from_numpy(walk.indptr[:-1])
    weights = torch.from_numpy(walk.data).float()
    for _ in range(steps):
        rows = F.embedding_bag(columns, rows, starts, mode="sum", per_sample_weights=weights)
    return rows


def assortativity(labels: Tensor, neighbours: Tensor, n_clusters: int) -> Tensor:
    """For each partition (p, n): its modularity, as a share of the most that its sizes allow.

    It is 1 if no edge leaves a cluster, and 0 if as many do as by chance (Newman 2003).
    """
    inside = (labels[:, neighbours] == labels[:, :, None]).float().mean(dim=(1, 2))
    arriving = shares(labels[:, neighbours.flatten()], n_clusters)
    chance = (shares(labels, n_clusters) * arriving).sum(dim=1)
    return (inside - chance) / (1 - chance).clamp_min(1e-6)


def shares(labels: Tensor, n_clusters: int) -> Tensor:
    """(p, k): the share of each partition's labels (p, n) that each cluster has."""
    ones = torch.ones((), device=labels.device).expand(labels.shape)
    return ones.new_zeros(len(labels), n_clusters).scatter_add_(1, labels, ones) / labels.shape[1]


def adjusted_rand(labels: Tensor, reference: Tensor, n_clusters: int) -> Tensor:
    """(p,): how far each partition (p, n) agrees with the reference (Hubert & Arabie 1985)."""
    n = len(reference)

    def together(labels: Tensor, count: int) -> Tensor:
        return (n * shares(labels, count).square().sum(dim=1) - 1) / (n - 1)

    both = together(labels * n_clusters + reference, n_clusters**2)
    own, other = together(labels, n_clusters), together(reference[None], n_clusters)
    return (both - own * other) / ((own + other) / 2 - own * other).clamp_min(1e-6)


def explained(rows: Tensor, labels: Tensor, n_clusters: int) -> Tensor:
    """(p,): the share of the variance of rows (n, size) that lies between the clusters (p, n)."""
    centred = rows - rows.mean(dim=0)
    sums = centred.new_zeros(len(labels), n_clusters, rows.shape[1])
    for own, total in zip(labels, sums, strict=True):
        total.index_add_(0, own, centred)
    sizes = shares(labels, n_clusters) * len(rows)
    between = sums.square().sum(dim=2) / sizes.clamp_min(1)
    return between.sum(dim=1) / centred.square().sum().clamp_min(1e-9)
