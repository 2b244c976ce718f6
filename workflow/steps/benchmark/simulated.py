"""Run the default recipe on simulated series with no groups, and with small ones."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import adjusted_rand_score

from dtc.estimator import DTC
from workflow.study.scoring.results import write_results

LENGTH = 96
WAVE = np.sin(np.linspace(0, 6 * np.pi, LENGTH))
OUTAGE = np.where([[0], [1]] * (np.arange(LENGTH) // 10 == 4), np.nan, 1)
# Each makes series without groups from white noise. Only the last is a real continuum.
UNGROUPED = {
    "white noise": lambda white: white,
    "random walks": lambda white: white.cumsum(axis=1),
    "smoothed noise": lambda white: gaussian_filter1d(white, 6, axis=1),
    "rare events": lambda white: 1.0 * (white > 2.3),
    "an outage in half": lambda white: (WAVE + white / 3) * OUTAGE[np.arange(len(white)) % 2],
    "one wave at any gain": lambda white: (1 + white[:, :1] / 4) * WAVE + white[::-1] / 10,
}
SIZES = (40, 100, 400)
SMALL_GROUPS = ((2000, 50), (1000, 5))  # sines, and square waves


def run(estimator: dict[str, Any], trials: int, measures: Path) -> None:
    rows = []
    for trial, k in product(range(trials), (2, "auto")):
        model, random = DTC(**estimator).set_params(n_clusters=k), np.random.default_rng(trial)
        for (name, shape), n in product(UNGROUPED.items(), SIZES):
            verdict = model.fit(shape(random.standard_normal((n, LENGTH)))).stability_
            rows.append((name, k, trial, n, verdict.kind, verdict.has_groups, np.nan))
        for many, few in SMALL_GROUPS:
            truth = np.repeat([0, 1], [many, few])
            gains = random.uniform(0.8, 1.2, (many + few, 1))
            series = np.stack([WAVE, np.sign(WAVE)])[truth] * gains
            model.fit(series + random.normal(scale=0.1, size=series.shape))
            verdict, score = model.stability_, adjusted_rand_score(truth, model.labels_)
            name = f"{few} square waves among {many:,} sines"
            rows.append((name, k, trial, many + few, verdict.kind, verdict.has_groups, score))
    columns = ["dataset", "k", "trial", "n", "kind", "has_groups", "ari"]
    write_results(pd.DataFrame(rows, columns=columns), measures)
