"""ROC curves and AUC for clusters, with their bootstrap intervals and their permutation null.

A cluster has no name, so each trial's clusters are first matched to the classes, in the way that
gives the highest AUC. With more than two classes, curves and AUC are one-against-rest means.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from dtc.data.series import slices

GRID = np.linspace(0, 1, 101)  # false positive rates
BAND_SAMPLES = 200  # the band is only drawn, so it needs fewer resamples


@dataclass(frozen=True)
class Roc:
    auc: float
    low: float
    high: float
    curve: np.ndarray  # (3, len(GRID)): true positive rate, and its band


def matched_auc(classes: np.ndarray, soft: np.ndarray) -> float:
    """`classes` (n,) are numbered from 0; `soft` is (n, k)."""
    return _match(classes, rankdata(soft, axis=0))[0]


def matched_clusters(classes: np.ndarray, soft: np.ndarray) -> np.ndarray:
    """The cluster of each class. Numbers from k up mean that none was left for it."""
    return _match(classes, rankdata(soft, axis=0))[1]


def null_auc(
    classes: np.ndarray, trials: Sequence[np.ndarray], permutations: int
) -> tuple[float, float]:
    """The mean and the 95th percentile of the trials' mean AUC, when classes are shuffled."""
    random = np.random.default_rng(0)
    ranks = [rankdata(soft, axis=0) for soft in trials]
    shuffles = (random.permutation(classes) for _ in range(permutations))
    values = [np.mean([_match(shuffled, r)[0] for r in ranks]) for shuffled in shuffles]
    return float(np.mean(values)), float(np.percentile(values, 95))


def bootstrap_roc(classes: np.ndarray, trials: Sequence[np.ndarray], samples: int) -> Roc:
    """The mean over trials. Its 95% interval resamples both the trials and each class's series."""
    random = np.random.default_rng(0)
    scorers = [list(_scorers(classes, soft)) for soft in trials]
    aucs, curves = [], []
    for part in slices(samples + 1, len(classes)):
        weights = _resample(classes, part.stop - part.start, random)
        shares = random.multinomial(len(trials), [1 / len(trials)] * len(trials), len(weights))
        if part.start == 0:
            weights[0] = shares[0] = 1  # row 0 is the data as it is
        drawn = max(0, min(len(weights), BAND_SAMPLES + 1 - part.start))
        auc, curve = np.zeros(len(weights)), np.zeros((drawn, len(GRID)))
        for share, pairs in zip(shares.T / len(trials), scorers, strict=True):
            for positive, score in pairs:
                fpr, tpr = _rates(positive, score, weights)
                auc += share * np.trapezoid(tpr, fpr) / len(pairs)
                for row in range(drawn):
                    curve[row] += share[row] * np.interp(GRID, fpr[row], tpr[row]) / len(pairs)
        aucs.append(auc)
        curves.append(curve)
    auc, curve = np.concatenate(aucs), np.concatenate(curves)
    low, high = np.percentile(auc[1:], [2.5, 97.5])
    band = np.percentile(curve[1:], [2.5, 97.5], axis=0)
    return Roc(float(auc[0]), float(low), float(high), np.vstack([curve[0], band]))


def _match(classes: np.ndarray, ranks: np.ndarray) -> tuple[float, np.ndarray]:
    sizes = np.bincount(classes)[:, None]
    sums = np.stack([np.bincount(classes, column) for column in ranks.T], axis=1)
    table = np.full((len(sizes), max(len(sizes), ranks.shape[1])), 0.5)  # unmatched is chance
    # Mann and Whitney's U, for each class against the rest and each cluster's score.
    table[:, : ranks.shape[1]] = (sums - sizes * (sizes + 1) / 2) / (sizes * (len(classes) - sizes))
    rows, clusters = linear_sum_assignment(table, maximize=True)
    return float(table[rows, clusters].mean()), clusters


def _scorers(classes: np.ndarray, soft: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each class's members and its cluster's score. Two classes share a single curve."""
    pairs = list(enumerate(matched_clusters(classes, soft)))
    for index, cluster in pairs[1:] if len(pairs) == soft.shape[1] == 2 else pairs:
        yield classes == index, soft[:, cluster] if cluster < soft.shape[1] else np.zeros(len(soft))


def _resample(classes: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """How often each series is drawn, (count, n). Class sizes are kept."""
    weights = np.empty((count, len(classes)))
    for index, size in enumerate(np.bincount(classes)):
        weights[:, classes == index] = random.multinomial(size, np.full(size, 1 / size), count)
    return weights


def _rates(
    positive: np.ndarray, score: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at each distinct threshold, for each row of weights."""
    order = np.argsort(-score, kind="stable")
    ends = np.flatnonzero(np.diff(score[order], append=-np.inf))
    ordered = weights[:, order]
    false, true = (
        np.pad(np.cumsum(ordered * members[order], axis=1)[:, ends], ((0, 0), (1, 0)))
        for members in (~positive, positive)
    )
    return false / false[:, -1:], true / true[:, -1:]
