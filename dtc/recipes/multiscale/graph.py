"""Neighbour graphs, held as each row's nearest rows (itself first), and scores of partitions."""

import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.data.series import slices


def nearest(rows: Tensor, anchors: Tensor, count: int) -> Tensor:
    """Indices (n, count) of the nearest anchors, nearest first. Both sets have unit rows."""
    parts = slices(len(rows), len(anchors))
    return torch.cat([(rows[part] @ anchors.T).topk(count).indices for part in parts])


def diffuse(rows: Tensor, neighbours: Tensor, steps: int) -> Tensor:
    """Replace each row by the mean of its neighbours, `steps` times."""
    neighbours = neighbours.contiguous()
    for _ in range(steps):
        rows = F.embedding_bag(neighbours, rows, mode="sum") / neighbours.shape[1]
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
    """(p,): the share of the variance of rows (p, n, size) that lies between their clusters."""
    centred = rows - rows.mean(dim=1, keepdim=True)
    sums = centred.new_zeros(len(rows), n_clusters, rows.shape[2])
    sums.scatter_add_(1, labels[:, :, None].expand(rows.shape), centred)
    counts = (shares(labels, n_clusters) * labels.shape[1]).clamp_min(1)
    between = (sums.square().sum(dim=2) / counts).sum(dim=1)
    return between / centred.square().sum(dim=(1, 2)).clamp_min(1e-9)
