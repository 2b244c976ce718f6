"""Run the default recipe on simulated noise, and on simulated small groups."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dtc.estimator import DTC
from dtc.verdict import STABLE
from workflow.study.scoring.results import write_results

LENGTH = 96
WAVE = np.sin(np.linspace(0, 6 * np.pi, LENGTH))
NOISE = {
    "white noise": lambda white: white,
    "random walks": lambda white: white.cumsum(axis=1),
    "smooth curves": lambda white: gaussian_filter1d(white, 6, axis=1),
    "one wave at any gain": lambda white: (1 + white[:, :1] / 4) * WAVE + white[::-1] / 10,
}
NOISE_SIZES = (40, 100, 400)
SMALL_GROUPS = ((2000, 50), (1000, 5))  # sines, and square waves


def run(estimator: dict[str, Any], trials: int, measures: Path) -> None:
    rows = []
    for trial, k in product(range(trials), (2, "auto")):
        model, random = DTC(**estimator).set_params(n_clusters=k), np.random.default_rng(trial)
        found = [*_noise(model, random), *_small_groups(model, random)]
        rows += [{"k": k, "trial": trial} | row for row in found]
    write_results(pd.DataFrame(rows), measures)


def _noise(model: DTC, random: np.random.Generator) -> Iterator[dict[str, Any]]:
    for (name, shape), n in product(NOISE.items(), NOISE_SIZES):
        latents = model.fit_transform(shape(random.standard_normal((n, LENGTH))))
        assert model.stability_
        yield {
            "dataset": name,
            "n": n,
            "stable": int(model.stability_.score >= STABLE),
            "no_groups": int(model.stability_.has_groups is False),
            "probability": np.median(model.probabilities_.max(axis=1)),
            "silhouette": silhouette_score(latents, model.labels_),
        }


def _small_groups(model: DTC, random: np.random.Generator) -> Iterator[dict[str, Any]]:
    for many, few in SMALL_GROUPS:
        truth = np.repeat([0, 1], [many, few])
        series = np.stack([WAVE, np.sign(WAVE)])[truth] * random.uniform(0.8, 1.2, (many + few, 1))
        labels = model.fit_predict(series + random.normal(scale=0.1, size=series.shape))
        name = f"{few} square waves among {many:,} sines"
        yield {"dataset": name, "n": many + few, "ari": adjusted_rand_score(truth, labels)}
