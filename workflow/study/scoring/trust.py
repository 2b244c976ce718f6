"""How far the default recipe can be trusted on one labelled set. Only the scores see the labels."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import confusion_matrix

from dtc.data.series import z_normalize
from dtc.estimator import DTC
from dtc.recipes.base import Options
from dtc.recipes.multiscale import recipe
from workflow.study.speed.timing import Run, timed

KEPT_SHARE = 0.9
OTHER_DRAWS = 4  # of the kernels, at most
PROBABILITY_BINS = (0, 0.6, 0.8, 0.95, 1)


class Measure(NamedTuple):
    measure: str
    trial: int
    value: float
    series: int = 0  # how many a value is the mean of, where sets are pooled by series


def measure_trust(
    name: str, series: np.ndarray, truth: np.ndarray, estimator: dict[str, Any], trials: int
) -> tuple[list[Run], pd.DataFrame]:
    """The timed fit of each seed, and a row for each measure and trial."""
    k = len(np.unique(truth))

    def fit(rows: np.ndarray, seed: int, n_clusters: Any = k) -> DTC:
        return DTC(n_clusters, **estimator).set_params(random_state=seed).fit(series[rows])

    every = np.arange(len(series))
    model, chosen = fit(every, 0), fit(every, 0, "auto")
    assert model.stability_
    rows = [
        Measure("ari_chosen", 0, ari(truth, chosen.labels_)),
        Measure("k_given", 0, k),
        Measure("k_chosen", 0, chosen.n_clusters_),
        Measure("stability", 0, model.stability_.score),
    ]
    runs = []
    for seed in range(trials):
        order = np.random.default_rng(seed).permutation(every)
        run = timed(partial(fit, order, seed))
        runs.append(run._replace(result=run.result.labels_[order.argsort()]))
        part = order[: round(KEPT_SHARE * len(order))]
        resampled = fit(part, seed).labels_
        rows += [
            Measure("ari", seed, ari(truth, runs[-1].result)),
            Measure("ari_resampled", seed, ari(truth[part], resampled)),
            Measure("with_resampled", seed, ari(model.labels_[part], resampled)),
            *_calibration(model.probabilities_[part], resampled, seed),
        ]
    for trial, (one, other) in enumerate(pairwise(runs)):
        rows.append(Measure("between_seeds", trial, ari(one.result, other.result)))
    read = z_normalize(series) if estimator.get("normalize") else series
    for draw in range(min(trials, OTHER_DRAWS)):
        labels = recipe.fit(read, Options(k, settings={"draw": draw + 1}, labels_only=True)).labels
        rows.append(Measure("ari_other_kernels", draw, ari(truth, labels)))
    table = pd.DataFrame(rows)
    table.insert(0, "dataset", name)
    return runs, table


def _calibration(probabilities: np.ndarray, resampled: np.ndarray, trial: int) -> Iterator[Measure]:
    """By bins of the top probability: its mean, and the share of series that keep their cluster."""
    labels, top = probabilities.argmax(axis=1), probabilities.max(axis=1)
    overlaps = confusion_matrix(resampled, labels, labels=range(probabilities.shape[1]))
    kept = linear_sum_assignment(overlaps, maximize=True)[1][resampled] == labels
    for low, high in pairwise(PROBABILITY_BINS):
        if (inside := (low < top) & (top.round(9) <= high)).any():
            for name, values in (("probability", top), ("kept", kept)):
                yield Measure(f"{name} {low} to {high}", trial, values[inside].mean(), inside.sum())
