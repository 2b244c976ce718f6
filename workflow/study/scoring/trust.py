"""How far the default recipe can be trusted on one labelled set. Only the scores see the labels."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import confusion_matrix

from dtc.data.series import z_normalize
from dtc.estimator import DTC
from dtc.recipes.base import Options
from dtc.recipes.multiscale import recipe
from dtc.verdict import Kind
from workflow.study.speed.timing import Run, timed

KINDS = (*get_args(Kind), None)  # a verdict is written as its place here
OTHER_DRAWS = 4  # of the kernels, at most
PROBABILITY_BINS = (0, 0.6, 0.8, 0.95, 1)
# `series` is how many a value is the mean of, where sets are pooled by series.
COLUMNS = ["measure", "trial", "value", "series"]


def resampled(count: int, trial: int) -> np.ndarray:
    """A random 90% of the rows. The recipe ignores the seed, so this is what trials differ in."""
    return np.random.default_rng(trial).permutation(count)[: round(0.9 * count)]


def measure_trust(
    name: str, series: np.ndarray, truth: np.ndarray, estimator: dict[str, Any], trials: int
) -> tuple[list[Run], pd.DataFrame]:
    """The timed fit of each seed, and a row for each measure and trial."""
    k = len(np.unique(truth))
    model, chosen = (DTC(count, **estimator).fit(series) for count in (k, "auto"))
    assert model.stability_ and chosen.stability_
    rows: list[tuple[Any, ...]] = [
        ("ARI, k chosen", 0, ari(truth, chosen.labels_)),
        ("classes", 0, k),
        ("k chosen", 0, chosen.n_clusters_),
        ("verdict, k given", 0, KINDS.index(model.stability_.kind)),
        ("verdict, k chosen", 0, KINDS.index(chosen.stability_.kind)),
    ]
    runs = []
    for seed in range(trials):
        fit = DTC(k, **estimator).set_params(random_state=seed).fit_predict
        order, part = (
            np.random.default_rng(seed).permutation(len(truth)),
            resampled(len(truth), seed),
        )
        run, again = timed(partial(fit, series[order])), fit(series[part])
        runs.append(run._replace(result=run.result[order.argsort()]))
        rows += [
            ("ARI, k given", seed, ari(truth[order], run.result)),
            ("ARI on a random 90%", seed, ari(truth[part], again)),
            ("ARI between two seeds' labels", seed, ari(model.labels_[order], run.result)),
            ("ARI between fits to all and to 90%", seed, ari(model.labels_[part], again)),
            *_calibration(model.probabilities_[part], again, seed),
        ]
    read = z_normalize(series) if estimator.get("normalize") else series
    for draw in range(min(trials, OTHER_DRAWS)):
        labels = recipe.fit(read, Options(k, settings={"draw": draw + 1})).labels
        rows.append(("ARI by overall, with other kernels", draw, ari(truth, labels)))
    return runs, pd.DataFrame(rows, columns=COLUMNS).assign(dataset=name)[["dataset", *COLUMNS]]


def _calibration(shares: np.ndarray, again: np.ndarray, trial: int) -> Iterator[tuple[Any, ...]]:
    """By bins of the top probability: its mean, and the share of series that keep their cluster."""
    labels, top = shares.argmax(axis=1), shares.max(axis=1)
    overlaps = confusion_matrix(again, labels, labels=range(shares.shape[1]))
    kept = linear_sum_assignment(overlaps, maximize=True)[1][again] == labels
    for low, high in pairwise(PROBABILITY_BINS):
        if (inside := (low < top) & (top.round(9) <= high)).any():
            for name, values in (("its mean", top), ("kept their cluster", kept)):
                yield f"{low} to {high}: {name}", trial, values[inside].mean(), inside.sum()
