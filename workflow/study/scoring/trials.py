"""Timed trials of one method on one labelled set, as rows of the benchmark."""

from pathlib import Path

import numpy as np
import pandas as pd

from workflow.study.data.store import load_dataset, load_task
from workflow.study.scoring.scores import agreement
from workflow.study.speed.timing import Clusterer, capped_runs, warm_up


def timed_trials(
    clusterer: Clusterer, series: Path, truth: Path, trials: int, cap: float = 0
) -> pd.DataFrame:
    """Means over the trials. A method that passes `cap` has no score, and counts at the cap."""
    dataset = load_dataset(series, truth)
    warm_up(clusterer)
    runs = capped_runs(clusterer, *load_task(series), range(trials), cap)
    row = {"dataset": dataset.title, "method": clusterer.__name__}
    if len(runs) < trials:
        return pd.DataFrame([row | {"ari": np.nan, "nmi": np.nan, "seconds": cap}])
    labels = np.asarray(dataset.labels)
    scores = pd.DataFrame(agreement(labels, run.result) | {"seconds": run.seconds} for run in runs)
    return pd.DataFrame([row | scores.mean().to_dict()])
