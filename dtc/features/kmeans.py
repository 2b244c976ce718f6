"""k-means on many small sets of points at once, where a call for each would be mostly overhead."""

import numpy as np

RESTARTS = 4
STEPS = 16
TRIALS = 3  # for each seed


def k_means(
    points: np.ndarray, n_clusters: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Centroids (p, k, size) and labels (p, n) for p sets of points (p, n, size), all at once."""
    sets, n, size = points.shape
    columns = np.ascontiguousarray(points.mT)
    centroids = _spread_seeds(points, columns, n_clusters, random).reshape(sets, -1, size)
    for _ in range(STEPS):
        scores = centroids @ columns
        scores -= np.vecdot(centroids, centroids)[..., None] / 2
        scores = scores.reshape(sets, RESTARTS, n_clusters, n)
        nearest = scores.max(axis=2, keepdims=True)
        members = (scores == nearest).reshape(sets, -1, n).astype(points.dtype)
        counts, previous = members.sum(axis=2, keepdims=True), centroids
        centroids = np.where(counts > 0, members @ points / np.maximum(counts, 1), centroids)
        if np.array_equal(previous, centroids):
            break
    best = np.arange(sets), nearest.sum(axis=(2, 3)).argmax(axis=1)
    return previous.reshape(sets, RESTARTS, n_clusters, size)[best], scores[best].argmax(axis=1)


def _spread_seeds(
    points: np.ndarray, columns: np.ndarray, n_clusters: int, random: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++ (Arthur & Vassilvitskii 2007): (p, restarts, k, size)."""
    sets, n, _ = points.shape
    squares = np.vecdot(points, points)
    each, restart = np.arange(sets)[:, None], np.arange(RESTARTS)
    gaps = np.full((sets, RESTARTS, 1, n), 1e6, points.dtype)
    seeds = []
    for draw in random.random((n_clusters, sets, RESTARTS, TRIALS, 1), np.float32):
        odds = gaps.cumsum(axis=3)
        picks = (odds >= draw * odds[..., -1:]).argmax(axis=3).reshape(sets, -1)
        distances = -2 * points[each, picks] @ columns
        distances += squares[:, None] + squares[each, picks][..., None]
        gaps = np.minimum(np.maximum(distances, 0).reshape(sets, RESTARTS, TRIALS, n), gaps)
        best = gaps.sum(axis=3).argmin(axis=2)
        gaps = gaps[each, restart, best, None]
        seeds.append(points[each, picks[each, restart * TRIALS + best]])
    return np.stack(seeds, axis=2)
