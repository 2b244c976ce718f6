"""What unlabelled windows say about their events: how many there are, and whether size tells."""

import numpy as np
from scipy.special import expit

# The dullest windows form groups of their own (ramps, flat lines), which are not the one sought.
DULL_SHARE = 0.25
DULL_FACTOR = 14  # a window is dull, too, if the clear ones have this many times its contrast
CLEAR_SHARE = 0.03  # these count as equally clear, so that one outlier makes no group
FIRST_WEIGHT = 0.7  # of size, for the first guess at which windows hold events
MIN_SIZE_WEIGHT = 0.02  # of two equally clean pulses, the larger still comes first
MAX_SIZE_WEIGHT = 1.5
CORRELATION_GAIN = 3.5
EM_STEPS = 4  # few: left to converge, the mixture drifts to quiet against turbulent windows


def count_events(contrast: np.ndarray) -> int:
    """The size of the upper group, when the log contrasts are cut in two where that fits best.

    The criterion lies halfway between Otsu's, which favours equal groups, and the likelihood of
    two Gaussians of one variance, which favours a tiny one.
    """
    n = len(contrast)
    dull, clear = _bounds(contrast)
    if dull >= clear:
        return max(1, int((contrast > clear).sum()))
    ordered = np.log(np.sort(contrast).clip(dull, clear))
    below = np.arange(1, n) / n
    sums = np.cumsum(ordered - ordered.mean())[:-1] / n
    within = 1 - sums**2 / (below * (1 - below) * ordered.var() + 1e-300)
    entropy = -below * np.log(below) - (1 - below) * np.log(1 - below)
    return n - 1 - int(np.argmin(np.log(within.clip(1e-9)) + entropy))


def size_weight(contrast: np.ndarray, features: np.ndarray, events: int) -> float:
    """The weight of the second of `features` (n, 2), size, beside the first, which is contrast.

    Real events are both clear and large. Where clear pulses come in all sizes, size would only
    favour turbulent windows. So the weight is high only where two separate signs agree.
    """
    lively = features[contrast >= _bounds(contrast)[0]]
    if len(lively) < 3:
        return MIN_SIZE_WEIGHT
    correlation = np.corrcoef(lively.T.argsort(stable=True).argsort())[0, 1]  # of ranks
    weight = min(_discriminant(features, events), CORRELATION_GAIN * correlation)
    return float(np.clip(weight, MIN_SIZE_WEIGHT, MAX_SIZE_WEIGHT))


def _bounds(contrast: np.ndarray) -> tuple[float, float]:
    dull, clear = np.quantile(contrast, [DULL_SHARE, 1 - CLEAR_SHARE])
    return max(dull, clear / DULL_FACTOR), clear


def _discriminant(features: np.ndarray, events: int) -> float:
    """The ratio of the two weights that part a mixture of two Gaussians."""
    member = np.zeros(len(features))
    member[np.argsort(-features @ [1, FIRST_WEIGHT], stable=True)[:events]] = 1
    for _ in range(EM_STEPS):
        weights = np.stack([1 - member, member]).clip(1e-9)
        totals = weights.sum(axis=1)
        means = weights @ features / totals[:, None]
        offsets = features - means[:, None]
        covariance = np.einsum("gn,gni,gnj->ij", weights, offsets, offsets) / len(features)
        direction = np.linalg.solve(covariance + 1e-4 * np.eye(2), means[1] - means[0])
        member = expit((features - means.mean(axis=0)) @ direction + np.log(totals[1] / totals[0]))
    return direction[1] / max(direction[0], 1e-9)
