"""One method's trials on one data set, as one row of scores."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from workflow.study.data.fits import Fit
from workflow.study.scoring.roc import bootstrap_roc, matched_auc, null_auc
from workflow.study.scoring.scores import agreement

SCORES = ("auc", "auc_low", "auc_high", "auc_hard", "ari", "nmi", "auc_sd", "null_auc", "null_high")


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
