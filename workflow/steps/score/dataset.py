"""Score every method on one data set, over its trials."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset, listed
from dtc.files import write_arrays
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_dataset
from workflow.study.scoring.results import write_results
from workflow.study.scoring.summary import score_trials


def run(
    name: str,
    series: Path,
    truth: Path,
    fits: list[Path],
    bootstrap: dict[str, int],
    scores: Path,
    curves: Path,
) -> None:
    dataset = load_dataset(series, truth)
    runs: dict[tuple[str, str], list[Fit]] = defaultdict(list)
    for fit in map(Fit.load, fits):
        runs[fit.method, fit.metric].append(fit)
    sizes = np.unique([] if dataset.labels is None else dataset.labels, return_counts=True)[1]
    about = {
        "n": len(dataset.values),
        "length": dataset.values.shape[2],
        "ratio": sizes[1] / sizes[0] if len(sizes) == 2 else np.nan,
        "pool": next((trials[0].pool for trials in runs.values() if trials[0].pool), None),
        "name": name,
        "left_out": _left_out(dataset),
    }
    rows, rocs = [], {}
    for (method, metric), trials in runs.items():
        row, rocs[f"{method}:{metric}"] = score_trials(dataset.labels, trials, **bootstrap)
        identity = {"dataset": dataset.title, "method": method, "metric": metric}
        rows.append(identity | row | {"trials": len(trials), "k": trials[0].soft.shape[1]} | about)
    write_results(pd.DataFrame(rows), scores)
    write_arrays(curves, **rocs)


def _left_out(dataset: Dataset) -> str:
    if not (lost := dataset.left_out):
        return ""
    reasons = ", ".join(dict.fromkeys(lost.values()))
    return f"{len(lost)} of {len(lost) + len(dataset)} left out: {reasons} ({listed(lost)})"
