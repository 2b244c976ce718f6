"""What unlabelled windows say about their events: how many there are, and whether size tells."""

import numpy as np
from scipy.special import expit

# The dullest windows form groups of their own (ramps, flat lines), which are not the one sought.
DULL_SHARE = 0.25
MIN_EVENT_SHARE = 0.03
MAX_SIZE_WEIGHT = 0.9
EM_STEPS = 4  # few: left to converge, the mixture drifts to quiet against turbulent windows


def count_events(contrast: np.ndarray) -> int:
    """The size of the upper group, when the log contrasts are cut in two where that fits best.

    The criterion lies halfway between Otsu's, which favours equal groups, and the likelihood of
    two Gaussians of one variance, which favours a tiny one.
    """
    n = len(contrast)
    ordered = np.log(np.sort(contrast) + 1e-3)
    ordered = ordered.clip(*np.quantile(ordered, [DULL_SHARE, 1 - MIN_EVENT_SHARE]))
    if ordered[0] == ordered[-1]:
        return max(1, int((contrast > np.median(contrast)).sum()))
    below = np.arange(1, n) / n
    sums = np.cumsum(ordered - ordered.mean())[:-1] / n
    within = 1 - sums**2 / (below * (1 - below) * ordered.var())
    entropy = -below * np.log(below) - (1 - below) * np.log(1 - below)
    return n - 1 - int(np.argmin(np.log(within.clip(1e-9)) + entropy))


def size_weight(contrast: np.ndarray, size: np.ndarray, events: int) -> float:
    """The weight of size beside contrast: the discriminant of a two-Gaussian mixture of both."""
    features = np.column_stack([contrast, size])
    member = np.zeros(len(features))
    member[np.argsort(-(contrast + MAX_SIZE_WEIGHT / 2 * size), kind="stable")[:events]] = 1
    for _ in range(EM_STEPS):
        weights = np.stack([1 - member, member]).clip(1e-9)
        totals = weights.sum(axis=1)
        means = weights @ features / totals[:, None]
        offsets = features - means[:, None]
        covariance = np.einsum("gn,gni,gnj->ij", weights, offsets, offsets) / len(features)
        direction = np.linalg.solve(covariance + 1e-4 * np.eye(2), means[1] - means[0])
        member = expit((features - means.mean(axis=0)) @ direction + np.log(totals[1] / totals[0]))
    return float(np.clip(direction[1] / max(direction[0], 1e-9), 0, MAX_SIZE_WEIGHT))
