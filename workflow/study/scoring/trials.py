"""Timed trials of one method on one labelled set, as rows of the benchmark."""

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from workflow.study.scoring.scores import agreement
from workflow.study.speed.timing import Run


def mean_scores(dataset: Dataset, method: str, runs: list[Run], cap: float = 0) -> pd.DataFrame:
    """One row. A method with no runs passed `cap`: it has no score, and counts at the cap."""
    row = {"dataset": dataset.title, "method": method}
    if not runs:
        return pd.DataFrame([row | {"ari": np.nan, "nmi": np.nan, "seconds": cap}])
    labels = np.asarray(dataset.labels)
    scores = pd.DataFrame(agreement(labels, run.result) | {"seconds": run.seconds} for run in runs)
    return pd.DataFrame([row | scores.mean().to_dict()])
