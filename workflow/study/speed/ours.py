"""The default recipe, called as the peers are."""

from typing import Any

import numpy as np

from dtc.estimator import DTC
from workflow.study.speed.timing import Clusterer


def our_clusterer(estimator: dict[str, Any]) -> Clusterer:
    def multiscale(series: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
        return DTC(n_clusters, **estimator).set_params(random_state=seed).fit(series).labels_

    return multiscale
