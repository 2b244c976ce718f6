"""Ask a fitted model why, at a cost that hardly grows with the data. No label is involved."""

from contextlib import suppress
from typing import Any

import numpy as np

from dtc.clusterer import Clusterer
from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.report.explanation import Explanation, sample_rows

MAP_SERIES = 1500
MAP_VALUES = 2**22
MAP_UNUSUAL = 10
FEWEST = 10  # that stand for a cluster on the map, however rare it is
HEAT_ROWS = 24  # for each cluster
HEAT_VALUES = 2**18


def explain(
    model: Clusterer, X: Any, latents: np.ndarray | None = None
) -> tuple[Dataset, Explanation]:
    """The series of `X` that the model can judge, and what it has to say about them.

    `latents` spare a second pass: those of `fit_encode`, if the model has just been fitted on `X`.
    """
    with model.matched(X) as (given, kept):
        dataset, rows = kept.dataset, kept.rows
    if latents is None:
        latents, (probabilities, scores) = model.encode(dataset), model.assess(dataset)
    else:
        probabilities, scores = model.probabilities_[rows], model.scores_[rows]
        latents = latents[rows]
    clusters = probabilities.argmax(axis=1)
    sample = sample_rows(clusters, min(MAP_SERIES, MAP_VALUES // latents[0].size), FEWEST)
    sample = np.union1d(sample, np.argsort(scores, kind="stable")[:MAP_UNUSUAL])
    mapped = latents[sample].reshape(len(sample), -1).astype(np.float64)
    points, variance = _project(mapped)

    present = np.unique(clusters)
    each = int(np.clip(HEAT_VALUES // (dataset.values[0].size * len(present)), 2, HEAT_ROWS))
    groups = (np.flatnonzero(clusters[sample] == cluster) for cluster in present)
    heat_rows = np.concatenate([sample[own[_outwards(mapped[own], each)]] for own in groups])
    heat = model.heatmap(dataset.take(heat_rows)).astype(np.float32)
    facts = _facts(model, dataset) | {"variance": variance}
    found = Explanation(probabilities, scores, sample, points, heat_rows, heat, facts)
    found.groupings[model.by_ if facts["by"] else model.params_["recipe"]] = clusters

    # The rest holds for the fitted series alone, and is renumbered to the rows that were kept.
    if np.array_equal(given.ids, model.ids_) and np.array_equal(clusters, model.labels_[rows]):
        facts["skipped"] = np.setdiff1d(np.arange(len(given)), rows).tolist()
        found.groupings.update({by: labels[rows] for by, labels in model.groupings_.items()})
        found.examples.update({int(rows.searchsorted(at)): n for at, n in model.examples_.items()})
        with suppress(InputError):  # the other recipes take no examples
            padded = np.full((len(given), *latents.shape[1:]), np.nan, latents.dtype)
            padded[rows] = latents
            found.suggested.extend(rows.searchsorted(model.suggest(given, latents=padded)).tolist())
    return dataset, found


def _facts(model: Clusterer, dataset: Dataset) -> dict[str, Any]:
    settings, stability = model.params_, model.stability_ or model.stability(dataset)
    return {name: settings[name] for name in ("recipe", "metric", "normalize")} | {
        "by": settings.get("by") if settings["recipe"] == "multiscale" else None,
        "seed": str(settings["random_state"]),
        "chosen": settings["n_clusters"] == "auto",
        "names": model.cluster_names_ or [""] * model.n_clusters_,
        "k_evidence": sorted(model.k_evidence_.items()),
        "verdict": stability.verdict,
        "has_groups": stability.has_groups,
        "cluster_verdicts": stability.cluster_verdicts,
    }


def _outwards(latents: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` rows, evenly from the most central to the least."""
    order = np.argsort(np.linalg.norm(latents - latents.mean(axis=0), axis=1), kind="stable")
    return order[np.linspace(0, len(order) - 1, min(count, len(order))).round().astype(int)]


def _project(latents: np.ndarray) -> tuple[np.ndarray, float]:
    """Two principal components, and their share of the variance."""
    centred = latents - latents.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2].T
    points = np.zeros((len(latents), 2))
    points[:, : axes.shape[1]] = centred @ axes
    total = np.square(centred).sum()
    return points, float(np.square(points).sum() / total) if total else 1.0
