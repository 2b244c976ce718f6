"""Is there a gap between two clusters, or only a cut through one cloud?

A cut through a long cloud falls in the same place every time, so repeating it proves nothing. But
it severs as many neighbours as a parallel cut through the middle of either half. Between real
groups it severs far fewer.
"""

import numpy as np

from dtc.features.arrays import as_shares, one_hot, smallest, squared_distances, unit
from dtc.features.graph import Graph

RIDGE = 0.5  # in units of a series' mean squared distance from the centre
FEWEST = 3  # members, below which a cluster cannot be judged
MOST = 128  # members read of each cluster
CHANCE = 2.5  # a few points in few dimensions leave gaps by chance; this scales the allowance
LINE, SHEET = 0.7, 0.4  # 1 / dimension, above which series lie on one
SHALLOW, DEEP = 0.3, 0.6
# These three count deviations between the clusters' means. The halves of a cloud are 2.6 apart.
TELLS_APART = 2
WIDE, WIDE_IF_BRIDGED = 5, 8  # from which one view suffices


def cluster_gaps(graphs: list[Graph], labels: np.ndarray, k: int) -> np.ndarray:
    """(k,): the gap, from 0 to 1, between each cluster and the one that it touches most."""
    rivals = nearest_clusters(graphs, labels, k)
    pairs = [(min(pair), max(pair)) for pair in enumerate(rivals.tolist())]
    found = {(a, b): gap(graphs, labels == a, labels == b) for a, b in set(pairs) if a != b}
    return np.array([found.get(pair, 0.0) for pair in pairs])


def nearest_clusters(
    graphs: list[Graph], labels: np.ndarray, k: int, shunned: np.ndarray | int = 0
) -> np.ndarray:
    """(k,): the cluster that shares most edges with each, or failing any, has the nearest mean.

    `shunned` (k, k) marks those to take only if no other is left.
    """
    pairs = np.concatenate([(labels[:, None] * k + labels[g.neighbours]).ravel() for g in graphs])
    edges = np.bincount(pairs, minlength=k * k).reshape(k, k)
    means = as_shares(one_hot(labels, k).T) @ np.hstack([graph.rows for graph in graphs])
    closeness = edges + edges.T - 1e-2 * np.sqrt(squared_distances(means, means)) - 1e9 * shunned
    np.fill_diagonal(closeness, -np.inf)
    return closeness.argmax(axis=1)


def gap(graphs: list[Graph], first: np.ndarray, second: np.ndarray) -> float:
    """From 0 to 1, for two clusters given as masks."""
    one, other = np.flatnonzero(first), np.flatnonzero(second)
    if min(len(one), len(other)) < FEWEST:
        return 0.0
    one, other = (members[:: -(-len(members) // MOST)] for members in (one, other))
    size, smaller = len(one), min(len(one), len(other))
    points = np.stack([graph.offsets[np.r_[one, other], :-1] for graph in graphs])
    squares = squared_distances(points, points) + np.diag(np.full(points.shape[1], np.inf, "f"))
    width = max(2, smaller // 3)
    neighbours = smallest(squares, 2 * width)
    near = np.sqrt(np.take_along_axis(squares, neighbours, 2))
    places = _places(points, size)
    depths = _depths(neighbours[..., :width], places, size)

    left, right = places[:, :size], places[:, size:]
    deviation = np.sqrt((left.var(axis=1, ddof=1) + right.var(axis=1, ddof=1)) / 2).clip(1e-6)
    apart = (right.mean(axis=1) - left.mean(axis=1)) / deviation
    # Twice as many neighbours reach 2 ** (1 / dimension) times as far.
    floor = 1e-3 * near[..., -1].mean(axis=1, keepdims=True) + 1e-9
    reaches = (near[..., -1] + floor) / (near[..., width - 1] + floor)
    thinness = np.log2(reaches).mean(axis=1) * (apart > TELLS_APART)

    if ((thinness > LINE) & (depths < SHALLOW)).any():
        return 0.0  # the clusters are two stretches of one unbroken line
    # One view alone can bend a cloud into two lumps, so a narrow gap must show in two.
    narrow = np.sort(depths)[-2:].mean() - CHANCE * thinness.max() / smaller**0.5
    # Views that bend a line or a sheet can show gaps in it, which one that keeps it flat does not.
    on_sheet = ((thinness > SHEET) & (depths < SHALLOW)).any() and narrow < DEEP
    bridged = on_sheet or (thinness > LINE).any()
    wide = (depths * ((apart - (WIDE_IF_BRIDGED if bridged else WIDE)) / 3).clip(0, 1)).max()
    return float(max(0.0 if bridged else narrow, wide, 0.0) ** 0.5)


def separation(graphs: list[Graph], first: np.ndarray, second: np.ndarray) -> float:
    """How many deviations apart a linear discriminant puts series that it was not fitted to.

    The discriminant is a ridge regression on all views, whose leave-one-out scores have a formula.
    """
    one, other = (own[:: len(own) // MOST + 1] for own in map(np.flatnonzero, (first, second)))
    if min(len(one), len(other)) < FEWEST:
        return 0.0
    points = np.hstack([graph.rows[np.r_[one, other]] for graph in graphs]).astype(float)
    points -= points.mean(axis=0)
    kernel = points @ points.T
    kernel = kernel / (kernel.diagonal().mean() or 1) + 10  # the constant stands for an intercept
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(points)))
    targets = np.arange(len(points)) >= len(one)
    left, right = np.split(targets - inverse @ targets / inverse.diagonal(), [len(one)])
    return float((right.mean() - left.mean()) / np.sqrt((left.var() + right.var()) / 2 + 1e-12))


def _places(points: np.ndarray, size: int) -> np.ndarray:
    """(views, m): each point's place on the line from the first cluster's mean to the second's.

    The first `size` points are the first cluster. Each point is left out of its own cluster's mean,
    or in many dimensions any two sets would seem apart.
    """
    start, end = means = np.empty((2, *points.shape), points.dtype)
    for mean, part in zip(means, (slice(size), slice(size, None)), strict=True):
        own = points[:, part]
        mean[:] = own.mean(axis=1, keepdims=True)
        mean[:, part] += (mean[:, part] - own) / (own.shape[1] - 1)
    return np.vecdot(points - (start + end) / 2, unit(end - start))


def _depths(neighbours: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    """(views,): 1 less the edges between the clusters, over those across each cluster's middle."""
    ranks = [part.argsort().argsort() for part in (places[:, :size], places[:, size:])]
    order = np.hstack([ranks[0], size + ranks[1]])
    ends = np.take_along_axis(order[:, None], neighbours, 2)
    left, between, right = (
        ((order[..., None] < cut) != (ends < cut)).sum(axis=(1, 2))
        for cut in (size // 2, size, (size + order.shape[1] + 1) // 2)
    )
    # The harmonic mean follows the smaller cluster, so that the tail of a cloud shows no gap.
    return 1 - between * (1 / left.clip(1) + 1 / right.clip(1)) / 2
