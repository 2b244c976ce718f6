"""The default recipe, called as the peers are."""

import numpy as np

from dtc.estimator import DTC


def multiscale(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    return DTC(n_clusters, device="cpu", random_state=seed).fit(series).labels_
