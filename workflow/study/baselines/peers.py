"""Other clusterers, at their libraries' defaults, on z-normalised series as in their papers."""

import numba
import numpy as np
from aeon.clustering import KASBA, KShape
from sklearn.cluster import KMeans

from dtc.data.series import z_normalize

# Timed runs are forked, which the default threading layer of aeon's compiled code does not survive.
numba.config.THREADING_LAYER = "workqueue"  # type: ignore[attr-defined]


def kshape(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    return KShape(n_clusters, random_state=seed).fit(z_normalize(series)).labels_


def kshape_tslearn(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    from tslearn.clustering import KShape  # only the speed target needs it, and it loads torch

    return KShape(n_clusters, random_state=seed).fit(z_normalize(series).transpose(0, 2, 1)).labels_


def kasba(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    return KASBA(n_clusters, random_state=seed).fit(z_normalize(series)).labels_


def kmeans(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    rows = z_normalize(series).reshape(len(series), -1)
    return KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(rows)
