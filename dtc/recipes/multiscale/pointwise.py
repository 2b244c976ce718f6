"""Clusters for a likeness that compares series step by step.

The user has then named the distance, so the best clusters are simply the tightest: k-means.
"""

import numpy as np

from dtc.features.arrays import one_hot, squared_distances
from dtc.features.graph import Graph, explained
from dtc.features.kmeans import k_means
from dtc.recipes.multiscale.partition import share_votes
from dtc.recipes.multiscale.proposals import Proposals

FEWEST_FOR_A_VOTE = 10  # series in a cluster
RUNS = 8  # of k-means, each with its own restarts
FEW, RANDOM_STARTS = 50, 32  # few long series have many near-best partitions, which k-means misses
RESAMPLED = 0.8  # the share of the series in each of the fits that give the probabilities


def suits(by: str, graphs: list[Graph], k: int) -> bool:
    """Prices go to the vote if enough, since k-means sorts them by how they follow the market."""
    return len(graphs) == 1 and (by != "changes" or len(graphs[0].rows) < FEWEST_FOR_A_VOTE * k)


def tightest(graphs: list[Graph], k: int) -> np.ndarray:
    """Memberships (n, k). `graphs` holds the one graph of the values."""
    points, generator = graphs[0].offsets[:, :-1], np.random.default_rng(0)
    n = len(points)
    if k == 1:
        return np.ones((n, 1), np.float32)
    runs = k_means(np.stack([points] * RUNS), k, generator)[1]
    starts = [generator.permutation(n) % k for _ in range(RANDOM_STARTS * (n <= FEW))]
    starts.append(runs[explained(points, runs, k).argmax()])
    runs = np.stack([_polished(points, start, k) for start in starts])
    labels = runs[explained(points, runs, k).argmax()]
    samples = generator.random((RUNS, n)).argsort()[:, : max(k, int(RESAMPLED * n))]
    centroids = k_means(points[samples], k, generator)[0]
    resampled = squared_distances(points, centroids).argmin(axis=2)
    return share_votes(graphs, Proposals(k, resampled, np.ones(RUNS)), labels)


def _polished(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Move single series while that tightens the clusters (Hartigan's rule).

    A long series is always near a centroid that it helps to make, so where series are few, plain
    k-means never moves it from where it started.
    """
    labels = labels.copy()
    for _ in range(4 * k + 100):
        members = one_hot(labels, k)
        sizes = members.sum(axis=0)
        squares = squared_distances(points, members.T @ points / sizes.clip(1)[:, None])
        saved = (squares * members * (sizes > 1) * sizes / (sizes - 1).clip(1)).sum(axis=1)
        gains = (0.9999 * saved[:, None] - squares * sizes / (sizes + 1)) * (1 - members)
        if gains.max() <= 0:
            break
        row, cluster = divmod(int(gains.argmax()), k)
        labels[row] = cluster
    return labels
