"""Clusters and heatmaps for a likeness that compares series step by step.

The user has then named the distance, so the best clusters are simply the tightest: k-means.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.recipes.multiscale.graph import Graph, explained
from dtc.recipes.multiscale.kmeans import k_means
from dtc.recipes.multiscale.partition import share_votes
from dtc.recipes.multiscale.proposals import Proposals

RUNS = 8  # of k-means, each with its own restarts
RESAMPLED = 0.8  # the share of the series in each of the fits that give the probabilities


def tightest(graphs: list[Graph], k: int) -> Tensor:
    """Memberships (n, k). `graphs` holds the one graph of the values."""
    points, generator = graphs[0].offsets[:, :-1], torch.Generator().manual_seed(0)
    n = len(points)
    if k == 1:
        return torch.ones(n, 1)
    runs = k_means(points.expand(RUNS, -1, -1), k, generator)[1]
    labels = _polished(points, runs[explained(points, runs, k).argmax()], k)
    samples = torch.rand(RUNS, n, generator=generator).argsort()[:, : max(k, int(RESAMPLED * n))]
    centroids = k_means(points[samples], k, generator)[0]
    resampled = torch.cdist(points.expand(RUNS, -1, -1), centroids).argmin(dim=2)
    return share_votes(graphs, Proposals(k, resampled, torch.ones(RUNS)), labels)


def _polished(points: Tensor, labels: Tensor, k: int) -> Tensor:
    """Move single series while that tightens the clusters (Hartigan's rule).

    A long series is always near a centroid that it helps to make, so where series are few, plain
    k-means never moves it from where it started.
    """
    labels = labels.clone()
    for _ in range(4 * k + 100):
        members = F.one_hot(labels, k).float()
        sizes = members.sum(dim=0)
        squares = torch.cdist(points, members.T @ points / sizes.clamp_min(1)[:, None]).square()
        saved = (squares * members * (sizes > 1) * sizes / (sizes - 1).clamp_min(1)).sum(dim=1)
        gains = (0.9999 * saved[:, None] - squares * sizes / (sizes + 1)) * (1 - members)
        if gains.max() <= 0:
            break
        row, cluster = divmod(int(gains.argmax()), k)
        labels[row] = cluster
    return labels


class MeanEvidence(nn.Module):
    """Heatmaps: how much nearer each step lies to its cluster's mean than to the other series'."""

    inside: Tensor  # (k, channels, points)
    outside: Tensor

    def __init__(self, n_clusters: int, channels: int, points: int) -> None:
        super().__init__()
        for name in ("inside", "outside"):
            self.register_buffer(name, torch.zeros(n_clusters, channels, points))

    def fit(self, values: Tensor, labels: Tensor) -> None:
        members = F.one_hot(labels, len(self.inside)).float().T
        for means, chosen in ((self.inside, members), (self.outside, 1 - members)):
            means.copy_((F.normalize(chosen, p=1, dim=1) @ values).view_as(means))

    def forward(self, values: Tensor, clusters: Tensor, length: int) -> Tensor:
        gain = (values - self.outside[clusters]).square() - (
            values - self.inside[clusters]
        ).square()
        return F.interpolate(gain.sum(dim=1, keepdim=True), length, mode="linear")[:, 0]
