"""k-means on many small sets of points at once, where a call for each would be mostly overhead."""

import torch
from torch import Tensor

RESTARTS = 4
ROUNDS = 4  # convergence is checked once a round, since a check waits for the device
STEPS_PER_ROUND = 4
TRIALS = 3  # for each seed


def k_means(points: Tensor, n_clusters: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Centroids (p, k, size) and labels (p, n) for p sets of points (p, n, size), all at once."""
    sets, n, size = points.shape
    centroids = _spread_seeds(points, n_clusters, generator).flatten(1, 2)

    def closeness(centroids: Tensor) -> Tensor:
        offsets = -centroids.square().sum(dim=2, keepdim=True) / 2
        return torch.baddbmm(offsets, centroids, points.mT).view(sets, RESTARTS, n_clusters, n)

    for _ in range(ROUNDS):
        for _ in range(STEPS_PER_ROUND):
            scores = closeness(centroids)
            members = scores.eq_(scores.amax(dim=2, keepdim=True)).flatten(1, 2)
            counts = members.sum(dim=2, keepdim=True)
            previous = centroids
            centroids = torch.where(counts > 0, members @ points / counts, centroids)
        if torch.equal(previous, centroids):
            break
    scores = closeness(centroids)
    best = torch.arange(sets, device=points.device), scores.amax(dim=2).sum(dim=2).argmax(dim=1)
    return centroids.view(sets, RESTARTS, n_clusters, size)[best], scores[best].max(dim=1).indices


def _spread_seeds(points: Tensor, n_clusters: int, generator: torch.Generator) -> Tensor:
    """Greedy k-means++ (Arthur & Vassilvitskii 2007): (p, restarts, k, size)."""
    sets, n, _ = points.shape
    draws = torch.rand(n_clusters, sets, RESTARTS, TRIALS, generator=generator).to(points.device)
    squares = points.square().sum(dim=2)[:, None]
    each = torch.arange(sets, device=points.device)[:, None]
    gaps = points.new_full((sets, RESTARTS, 1, n), 1e6)
    seeds = []
    for draw in draws:
        odds = gaps[:, :, 0].cumsum(dim=2)
        picks = torch.searchsorted(odds, draw * odds[..., -1:]).clamp_max(n - 1)
        trials = points[each, picks.flatten(1)]
        lengths = trials.square().sum(dim=2, keepdim=True)
        distances = torch.baddbmm(squares + lengths, trials, points.mT, alpha=-2).clamp_min_(0)
        gaps = torch.minimum(distances.view(sets, RESTARTS, TRIALS, n), gaps)
        best = gaps.sum(dim=3).argmin(dim=2, keepdim=True)
        gaps = gaps.take_along_dim(best[..., None], dim=2)
        seeds.append(points[each, picks.gather(2, best)[..., 0]])
    return torch.stack(seeds, dim=2)
