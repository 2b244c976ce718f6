"""Neighbour graphs, held as each row's nearest rows (itself first)."""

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


def modularity(labels: Tensor, neighbours: Tensor, n_clusters: int) -> Tensor:
    """For each partition (p, n): the share of edges inside clusters, less that due to chance."""
    inside = (labels[:, neighbours] == labels[:, :, None]).float().mean(dim=(1, 2))
    arrivals = torch.bincount(neighbours.flatten(), minlength=labels.shape[1]) / neighbours.numel()
    zeros = arrivals.new_zeros(len(labels), n_clusters)
    leaving = zeros.scatter_add(1, labels, torch.ones_like(arrivals).expand(labels.shape))
    arriving = zeros.scatter_add(1, labels, arrivals.expand(labels.shape))
    return inside - (leaving * arriving).sum(dim=1) / labels.shape[1]
