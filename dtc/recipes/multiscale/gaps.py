"""Is there a gap between two clusters, or only a cut through one cloud?

A cut through a long cloud falls in the same place every time, so repeating it proves nothing. But
it severs as many neighbours as a parallel cut through the middle of either half. Between real
groups it severs far fewer.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.recipes.multiscale.graph import Graph

FEWEST = 3  # members, below which a cluster cannot be judged
MOST = 128  # members read of each cluster
CHANCE = 2.5  # a few points in few dimensions leave gaps by chance; this scales the allowance
LINE, SHEET = 0.7, 0.4  # 1 / dimension, above which series lie on one
SHALLOW, DEEP = 0.3, 0.6
# These three count deviations between the clusters' means. The halves of a cloud are 2.6 apart.
TELLS_APART = 2
WIDE, WIDE_IF_BRIDGED = 5, 8  # from which one view suffices


def cluster_gaps(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(k,): the gap, from 0 to 1, between each cluster and the one that it touches most."""
    rivals = nearest_clusters(graphs, labels, k)
    pairs = [(min(pair), max(pair)) for pair in enumerate(rivals.tolist())]
    found = {(a, b): gap(graphs, labels == a, labels == b) for a, b in set(pairs) if a != b}
    return torch.tensor([found.get(pair, 0.0) for pair in pairs])


def nearest_clusters(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(k,): the cluster that shares most edges with each, or failing any, has the nearest mean."""
    pairs = torch.cat([(labels[:, None] * k + labels[g.neighbours]).flatten() for g in graphs])
    edges = pairs.bincount(minlength=k * k).view(k, k)
    members = F.normalize(F.one_hot(labels, k).float(), p=1, dim=0)
    means = torch.cat([members.T @ graph.rows for graph in graphs], dim=1)
    closeness = edges + edges.T - 1e-2 * torch.cdist(means, means)
    return closeness.fill_diagonal_(-torch.inf).argmax(dim=1)


def gap(graphs: list[Graph], first: Tensor, second: Tensor) -> float:
    """From 0 to 1, for two clusters given as masks. `dtc.selection.grade` puts it in words."""
    one, other = (mask.nonzero()[:, 0] for mask in (first, second))
    if min(len(one), len(other)) < FEWEST:
        return 0.0
    one, other = (members[:: -(-len(members) // MOST)] for members in (one, other))
    size, smaller = len(one), min(len(one), len(other))
    points = torch.stack([graph.offsets[torch.cat([one, other]), :-1] for graph in graphs])
    distances = torch.cdist(points, points)
    distances.diagonal(dim1=1, dim2=2).fill_(torch.inf)
    width = max(2, smaller // 3)
    near, neighbours = distances.topk(2 * width, largest=False)
    places = _places(points, size)
    depths = _depths(neighbours[..., :width], places, size)

    left, right = places[:, :size], places[:, size:]
    spread = ((left.var(dim=1) + right.var(dim=1)) / 2).sqrt().clamp_min(1e-6)
    apart = (right.mean(dim=1) - left.mean(dim=1)) / spread
    # Twice as many neighbours reach 2 ** (1 / dimension) times as far.
    floor = 1e-3 * near[..., -1].mean(dim=1, keepdim=True) + 1e-9
    reaches = (near[..., -1] + floor) / (near[..., width - 1] + floor)
    thinness = reaches.log2().mean(dim=1) * (apart > TELLS_APART)

    if ((thinness > LINE) & (depths < SHALLOW)).any():
        return 0.0  # the clusters are two stretches of one unbroken line
    # One view alone can bend a cloud into two lumps, so a narrow gap must show in two.
    narrow = depths.topk(min(2, len(graphs))).values.mean() - CHANCE * thinness.max() / smaller**0.5
    # Views that bend a line or a sheet can show gaps in it, which one that keeps it flat does not.
    on_sheet = ((thinness > SHEET) & (depths < SHALLOW)).any() and narrow < DEEP
    bridged = on_sheet or (thinness > LINE).any()
    wide = (depths * ((apart - (WIDE_IF_BRIDGED if bridged else WIDE)) / 3).clamp(0, 1)).max()
    return float(max(0.0 if bridged else narrow, wide, 0.0) ** 0.5)


def _places(points: Tensor, size: int) -> Tensor:
    """(views, m): each point's place on the line from the first cluster's mean to the second's.

    The first `size` points are the first cluster. Each point is left out of its own cluster's mean,
    or in many dimensions any two sets would seem apart.
    """
    means = []
    for part in (slice(size), slice(size, None)):
        own = points[:, part]
        mean = own.mean(dim=1, keepdim=True).expand_as(points).clone()
        mean[:, part] += (mean[:, part] - own) / (own.shape[1] - 1)
        means.append(mean)
    start, end = means
    return ((points - (start + end) / 2) * F.normalize(end - start, dim=2)).sum(dim=2)


def _depths(neighbours: Tensor, places: Tensor, size: int) -> Tensor:
    """(views,): 1 less the edges between the clusters, over those across each cluster's middle."""
    ranks = [part.argsort(dim=1).argsort(dim=1) for part in (places[:, :size], places[:, size:])]
    order = torch.cat([ranks[0], size + ranks[1]], dim=1)
    ends = order.gather(1, neighbours.flatten(1)).view_as(neighbours)
    left, between, right = (
        ((order[..., None] < cut) != (ends < cut)).sum(dim=(1, 2))
        for cut in (size // 2, size, (size + order.shape[1] + 1) // 2)
    )
    # The harmonic mean follows the smaller cluster, so that the tail of a cloud shows no gap.
    return 1 - between * (1 / left.clamp_min(1) + 1 / right.clamp_min(1)) / 2
