"""Ask a fitted model why, at a cost that hardly grows with the data. No label is involved."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from dtc.estimator import DTC
from dtc.report.explanation import Explanation

MAP_SERIES = 1000
MAP_VALUES = 2**22
HEAT_ROWS = 32  # for each cluster
HEAT_VALUES = 2**20
FEWEST = 5  # that stand for a cluster, however rare it is


def explain(model: DTC, values: np.ndarray, latents: np.ndarray) -> Explanation:
    """`values` (n, channels, length) are what `model` was fitted on; `latents`, their transform."""
    probabilities = model.probabilities_
    clusters = probabilities.argmax(axis=1)
    sample = _sample(clusters, min(MAP_SERIES, MAP_VALUES // values[0].size))
    latents = latents[sample].reshape(len(sample), -1).astype(np.float64)

    distances = np.empty(len(sample))
    for members in _groups(clusters[sample]):
        distances[members] = np.linalg.norm(
            latents[members] - latents[members].mean(axis=0), axis=1
        )
    order = np.argsort(distances, kind="stable")
    sample, (points, variance) = sample[order], _project(latents[order])

    groups = _groups(clusters[sample])
    each = int(np.clip(HEAT_VALUES // (values[0].size * len(groups)), 2, HEAT_ROWS))
    spread = [g[np.linspace(0, len(g) - 1, min(each, len(g))).round().astype(int)] for g in groups]
    heat_rows = sample[np.concatenate(spread)]
    heat = model.heatmap(values[heat_rows]).astype(np.float32)

    stability = model.stability_ or model.stability(values)
    facts = {name: getattr(model, name) for name in ("recipe", "metric", "normalize")} | {
        "seed": model.random_state,
        "chosen": model.n_clusters == "auto",
        "stability": stability.score,
        "verdict": stability.verdict,
        "variance": variance,
    }
    return Explanation(probabilities, sample, points, heat_rows, heat, facts)


def _groups(clusters: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]


def _sample(clusters: np.ndarray, size: int) -> np.ndarray:
    """`size` random rows, and more where a cluster would otherwise go unseen."""
    shuffled = np.random.default_rng(0).permutation(len(clusters))
    few = [shuffled[members[:FEWEST]] for members in _groups(clusters[shuffled])]
    return np.unique(np.concatenate([shuffled[:size], *few]))


def _project(latents: np.ndarray) -> tuple[np.ndarray, float]:
    """Two principal components, and their share of the variance."""
    centred = latents - latents.mean(axis=0)
    left, singular, _ = randomized_svd(centred, min(2, *centred.shape), random_state=0)
    points = np.zeros((len(latents), 2))
    points[:, : len(singular)] = left * singular
    total = np.square(centred).sum()
    return points, float(np.square(singular).sum() / total) if total else 1.0
