"""What a fitted model has to say about its clusters, as plain arrays. No label is involved."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from dtc.files import write_arrays

if TYPE_CHECKING:
    from dtc.estimator import DTC

MAP_SERIES = 1000
MAP_VALUES = 2**22
HEAT_ROWS = 32  # for each cluster
HEAT_VALUES = 2**20
FEWEST = 5  # that stand for a cluster, however rare it is


@dataclass(frozen=True)
class Explanation:
    probabilities: np.ndarray  # (n, clusters)
    sample: np.ndarray  # (m,) rows of the data, the most typical of their clusters first
    points: np.ndarray  # (m, 2): the sample's latents on their first two principal axes
    heat_rows: np.ndarray  # (h,) rows of the data, in the sample's order
    heat: np.ndarray  # (h, length)
    facts: dict[str, Any]  # the settings, the stability, and the variance that `points` keeps

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self) | {"facts": json.dumps(self.facts)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**dict(stored) | {"facts": json.loads(str(stored["facts"]))})


def explain(model: "DTC", values: np.ndarray) -> Explanation:
    """`values` (n, channels, length) are the series that `model` was fitted on."""
    probabilities = model.predict_proba(values)
    clusters = probabilities.argmax(axis=1)
    sample = _sample(clusters, min(MAP_SERIES, MAP_VALUES // values[0].size))
    latents = model.transform(values[sample]).reshape(len(sample), -1).astype(np.float64)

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

    stability = model.stability(values)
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
    from sklearn.utils.extmath import randomized_svd

    centred = latents - latents.mean(axis=0)
    left, singular, _ = randomized_svd(centred, min(2, *centred.shape), random_state=0)
    points = np.zeros((len(latents), 2))
    points[:, : len(singular)] = left * singular
    total = np.square(centred).sum()
    return points, float(np.square(singular).sum() / total) if total else 1.0
