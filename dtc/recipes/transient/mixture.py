"""The odds that a window holds an event, and what unlabelled windows say about those odds.

Each window has two features. `contrast` is the log of its contrast over one that chance seldom
reaches. `size` is the log of its best pulse's size over the usual background of all the windows.
"""

import numpy as np
from scipy.fft import dct, idct
from scipy.special import expit, logit
from torch import Tensor

SURROGATES = 400
SURROGATE_VALUES = 2**19
LARGE = 1.65  # a pulse of this size is as likely an event as not
# How fast the log odds rise with contrast alone, and with size and contrast together.
CONTRAST_SLOPE = 6.0
SIZE_SLOPES = 2.5, 0.5
UNCLEAR_SHARE = 0.3  # the windows of least contrast, which hardly ever hold an event
DULL = -2.3  # ramps and flat lines have less contrast than this
DOUBTFUL = 0.4  # a contrast this near 0 decides nothing
LARGE_SHARES = 0.4, 0.5  # of the unclear windows. Between these, size goes from all to nothing.
DOUBTFUL_SHARES = 0.05, 0.15  # of all windows. Between these, it goes from nothing to all.
EVENT_SHARES = 0.001, 0.5
EM_STEPS = 100


def log_odds(features: Tensor, size_weight: Tensor) -> Tensor:
    """Of an event in each window, if half of them hold one. `features` is (n, 2)."""
    contrast, size = features.T
    with_size = SIZE_SLOPES[0] * (size - LARGE) + SIZE_SLOPES[1] * contrast
    odds = (1 - size_weight) * CONTRAST_SLOPE * contrast + size_weight * with_size
    return odds + 1e-4 * size  # of two equally clear windows, the larger comes first


def surrogates(windows: np.ndarray, contrast: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Windows with no event: the spectra of the less clear half, with random signs."""
    count = max(20, min(SURROGATES, SURROGATE_VALUES // windows[0].size))
    rows = np.resize(rng.permutation(np.flatnonzero(contrast <= np.median(contrast))), count)
    spectra = dct(windows[rows])
    return idct(spectra * rng.choice([-1, 1], spectra.shape))


def seldom_reached(surrogate_contrast: np.ndarray) -> float:
    """A little above nine in ten of the surrogates' contrasts.

    The power draws it towards its usual value, because the less clear half is a biased sample.
    """
    return 1.2 * float(np.quantile(surrogate_contrast, 0.9)) ** 0.7


def size_weight(features: np.ndarray) -> float:
    """From 0 to 1. Real events are large, so size counts unless it would mislead or is not needed.

    It misleads where windows with no clear pulse are often large too. It is not needed where
    contrast leaves hardly any window in doubt.
    """
    contrast, size = features.T
    unclear = (contrast > DULL) & (contrast <= np.quantile(contrast, UNCLEAR_SHARE))
    large = ((size[unclear] > LARGE).sum() + 0.5) / (unclear.sum() + 1)  # a half if there are none
    doubtful = (np.abs(contrast) < DOUBTFUL).mean()
    trusted = np.interp(large, LARGE_SHARES, (1, 0))
    return float(trusted * np.interp(doubtful, DOUBTFUL_SHARES, (0, 1)))


def count_events(odds: np.ndarray) -> int:
    """How many windows more likely hold an event than not, once their share is allowed for.

    The share is the one that the windows' own probabilities average to (Saerens et al. 2002). The
    rarer events are, the more evidence each needs. With none, the share falls to next to nothing.
    """
    share = EVENT_SHARES[1]
    for _ in range(EM_STEPS):
        share = np.clip(expit(odds + logit(share)).mean(), *EVENT_SHARES)
    return int((odds + logit(share) > 0).sum())
