"""Score rounds of examples on one set. True labels play the user, so these scores stand apart."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import pairwise_distances_argmin

from dtc.estimator import DTC
from workflow.study.baselines.cobras import cobras, dtw_affinities
from workflow.study.data.store import load_dataset, load_task
from workflow.study.scoring.results import write_results
from workflow.study.scoring.trust import resampled

ROUNDS = 3
PAIRS = 50  # that COBRAS-TS may ask about, or as many as we get names if that is more


def run(
    series: Path, truth: Path, estimator: dict[str, Any], trials: int, peer: bool, scores: Path
) -> None:
    dataset, (values, k) = load_dataset(series, truth), load_task(series)
    affinities = dtw_affinities(values) if peer else None
    rows = []
    for trial in range(trials):
        part = resampled(len(values), trial)
        classes = np.asarray(dataset.labels)[part]
        found = dict(_rounds(DTC(k, **estimator), values[part], classes))
        found["nearest random example"] = _nearest(values[part], classes, ROUNDS * k)
        if affinities is not None:
            labels = cobras(affinities[np.ix_(part, part)], classes, max(PAIRS, ROUNDS * k), trial)
            found["COBRAS-TS"] = ari(classes, labels)
        rows += [(dataset.title, method, trial, score) for method, score in found.items()]
    write_results(pd.DataFrame(rows, columns=["dataset", "measure", "trial", "value"]), scores)


def _rounds(model: DTC, values: np.ndarray, classes: np.ndarray) -> Iterator[tuple[str, float]]:
    """The ARI of the series not asked about, after each round of k answers."""
    latents = model.fit_encode(values)
    yield "no examples", ari(classes, model.labels_)
    examples: dict[int, str] = {}
    for done in range(1, ROUNDS + 1):
        examples |= {row: classes[row] for row in model.suggest(values, model.n_clusters_, latents)}
        latents, labels = model.fit_encode(values, examples), model.labels_
        yield f"round {done}", ari(np.delete(classes, [*examples]), np.delete(labels, [*examples]))


def _nearest(values: np.ndarray, classes: np.ndarray, count: int) -> float:
    """The series are already shuffled, so the first are random examples."""
    rows = values.reshape(len(values), -1)
    return ari(classes[count:], classes[pairwise_distances_argmin(rows[count:], rows[:count])])
