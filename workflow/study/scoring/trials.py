"""Timed trials of one method on one labelled set, as rows of the benchmark."""

from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from workflow.study.data.store import load_dataset, load_task
from workflow.study.scoring.scores import agreement
from workflow.study.speed.timing import Clusterer, Run, capped_runs, warm_up


def timed_trials(
    clusterer: Clusterer, series: Path, truth: Path, trials: int, cap: float = 0
) -> pd.DataFrame:
    dataset = load_dataset(series, truth)
    warm_up(clusterer)
    runs = capped_runs(clusterer, *load_task(series), range(trials), cap)
    return mean_scores(dataset, clusterer.__name__, runs if len(runs) == trials else [], cap)


def mean_scores(dataset: Dataset, method: str, runs: list[Run], cap: float = 0) -> pd.DataFrame:
    """One row. A method with no runs passed `cap`: it has no score, and counts at the cap."""
    row = {"dataset": dataset.title, "method": method}
    if not runs:
        return pd.DataFrame([row | {"ari": np.nan, "nmi": np.nan, "seconds": cap}])
    labels = np.asarray(dataset.labels)
    scores = pd.DataFrame(agreement(labels, run.result) | {"seconds": run.seconds} for run in runs)
    return pd.DataFrame([row | scores.mean().to_dict()])
