"""Other clusterers, at their libraries' defaults, on z-normalised series as in their papers."""

import numba
import numpy as np
from aeon.classification.dictionary_based._weasel_v2 import WEASELTransformerV2
from aeon.clustering import KASBA, KShape
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from dtc.data.series import z_normalize

WEASEL_COMPONENTS = 10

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


def weasel(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    """The steps of CLUES-WEASEL, with a fixed number of components. For timing alone."""
    words = WEASELTransformerV2(feature_selection="none", random_state=seed)
    counts = words.fit_transform(z_normalize(series), np.zeros(len(series)))
    features = StandardScaler().fit_transform(counts.astype(np.float32))
    components = PCA(min(WEASEL_COMPONENTS, len(series)), random_state=seed).fit_transform(features)
    return KMeans(n_clusters, random_state=seed).fit_predict(components)
