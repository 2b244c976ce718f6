"""COBRAS-TS (Van Craenendonck et al. 2018), which asks whether pairs of series belong together.

It is optional: pip install --no-deps cobras_ts==0.1.3 dtaidistance==2.5.1
"""

import warnings
from collections.abc import Callable

import numpy as np

from dtc.data.series import z_normalize

WINDOW, GAMMA = 0.1, 0.5  # of DTW, and of the affinities, as its authors set them
MOST_CELLS = 2e9  # of all the DTW tables together: several seconds' work


class _Answers:
    def __init__(self, truth: np.ndarray) -> None:
        self.truth = truth

    def query_points(self, one: int, other: int) -> bool:
        return bool(self.truth[one] == self.truth[other])

    def __getattr__(self, name: str) -> Callable[..., bool]:
        return lambda *_: True  # its other calls are for a person at a screen


def dtw_affinities(series: np.ndarray) -> np.ndarray | None:
    """(n, n), or None for a set that is too large."""
    from dtaidistance import dtw

    n, _, length = series.shape
    if n * n * length * length * WINDOW > MOST_CELLS:
        return None
    rows = z_normalize(series)[:, 0]
    distances = dtw.distance_matrix_fast(rows, window=max(1, int(WINDOW * length)), parallel=False)
    return np.exp(-GAMMA * distances)


def cobras(affinities: np.ndarray, truth: np.ndarray, questions: int, seed: int) -> np.ndarray:
    from cobras_ts.cobras_dtw import COBRAS_DTW

    vars(np)["int"] = int  # an alias that NumPy has dropped since its last release
    np.random.seed(seed)  # noqa: NPY002
    with warnings.catch_warnings(action="ignore"):
        clustering = COBRAS_DTW(affinities, _Answers(truth), questions).cluster()[0]
    return np.array(clustering.construct_cluster_labeling())
