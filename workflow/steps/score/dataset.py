"""Score every method on one data set, over its trials."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset, listed
from dtc.files import write_arrays
from workflow.study.data.store import Fit, load_dataset
from workflow.study.scoring.results import write_results
from workflow.study.scoring.roc import bootstrap_roc, matched_auc, null_auc
from workflow.study.scoring.scores import agreement

SCORES = ("auc", "auc_low", "auc_high", "auc_hard", "ari", "nmi", "auc_sd", "null_auc", "null_high")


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


def score_trials(
    truth: np.ndarray | None, fits: Sequence[Fit], samples: int, permutations: int
) -> tuple[dict[str, float], np.ndarray | None]:
    """The scores and the ROC curve. Without labels only `trial_ari` can be known."""
    partitions = [fit.labels for fit in fits if fit.labels is not None]
    repeats = [agreement(*pair)["ari"] for pair in combinations(partitions, 2)]
    row: dict[str, Any] = dict.fromkeys(SCORES, np.nan)
    row["trial_ari"] = np.mean(repeats) if repeats else np.nan
    if truth is None:
        return row, None
    classes = np.unique(truth, return_inverse=True)[1]
    trials = [fit.soft for fit in fits]
    roc = bootstrap_roc(classes, trials, samples)
    row |= {"auc": roc.auc, "auc_low": roc.low, "auc_high": roc.high}
    row["null_auc"], row["null_high"] = null_auc(classes, trials, permutations)
    if len(trials) > 1:
        row["auc_sd"] = np.std([matched_auc(classes, soft) for soft in trials], ddof=1)
    if partitions:
        one_hot = np.eye(trials[0].shape[1])
        row["auc_hard"] = np.mean([matched_auc(classes, one_hot[labels]) for labels in partitions])
        agreements = [agreement(classes, labels) for labels in partitions]
        row |= {name: np.mean([each[name] for each in agreements]) for name in ("ari", "nmi")}
    return row, roc.curve
