"""Simulated groups that differ in one known way, and explanations that need no model."""

from types import SimpleNamespace

import numpy as np

from dtc.data.dataset import Dataset, numbered
from dtc.report.summary import summarise
from dtc.verdict import Stability


def noise(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def groups(aspect, seed=0, count=120, length=200):
    """Values (count, 1, length), and two clusters that differ in `aspect` alone."""
    random, t, second = np.random.default_rng(seed), np.arange(length), np.arange(count) % 2
    centre, period = random.uniform(40, 160, count), np.full(count, 20)
    level, size = random.normal(10, 1, count), random.uniform(1, 2, count)
    if aspect == "level":
        level += 10 * second
    if aspect == "size":
        size += 4 * second
    if aspect == "timing":
        centre = 50 + 100 * second + random.normal(0, 1, count)
    shapes = np.exp(-(((t - centre[:, None]) / 12) ** 2))
    if aspect == "texture":
        shapes = np.sin(2 * np.pi * (t - centre[:, None]) / (period + 20 * second)[:, None])
    if aspect == "changes":
        shapes = (noise(2, length, seed=seed + 9)[second] + noise(count, length, seed=seed)) / 9
        shapes = np.cumsum(shapes + random.normal(0, 0.05, (count, 1)), axis=1) / 5
    shapes = shapes - shapes.mean(axis=1, keepdims=True) + random.normal(0, 0.01, shapes.shape)
    return (level[:, None] + size[:, None] * shapes)[:, None], second


def summary_of(values, clusters, by="overall", **fields):
    dataset = Dataset(values, **{"ids": numbered(len(values))} | fields)
    return summarise(explanation_of(dataset, clusters, by=by))[0]


def explanation_of(dataset, clusters, k=None, by="overall", names=None, **more):
    """Stands in for an `Explanation`. `more` replaces its attributes."""
    k, random = k or int(clusters.max()) + 1, np.random.default_rng(0)
    doubt = random.uniform(0, 0.4, (len(clusters), 1))
    stability = Stability("continuum", "A continuum.", 0, (0,) * k, ("continuum",) * k, True)
    model = SimpleNamespace(
        params_={"recipe": "multiscale", "normalize": False, "by": by, "n_clusters": k},
        n_clusters_=k,
        cluster_names_=names,
        k_evidence_={2: 0.4, 3: 0.7, 4: 0.2},
        stability_=stability,
        usual_=None,
        heatmap=lambda some: np.abs(some.values[:, 0]),
    )
    usual = {
        "probabilities": (1 - doubt) * np.eye(k)[clusters] + doubt / k,
        "scores": -random.uniform(1, 3, len(clusters)),
        "latents": noise(len(clusters), 2),
        "groupings": {by: clusters},
        "examples": {},
        "suggested": [],
        "skipped": [],
        "fitted": True,
    }
    given = {"dataset": dataset, "clusters": clusters, "by": by, "stability": stability}
    return SimpleNamespace(model=model, **given | usual | more)
