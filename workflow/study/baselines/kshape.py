"""The k-Shape baseline (Paparrizos & Gravano 2015), from aeon."""

import numpy as np
from aeon.clustering import KShape
from aeon.distances import sbd_pairwise_distance

from dtc.data.series import Collection, z_normalize

MAX_LENGTH = 2048  # an iteration is cubic in the length, so longer series are averaged down


def kshape(
    series: np.ndarray, n_clusters: int, seed: int, max_iter: int
) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and shape-based distances to the centres."""
    blocks = Collection(series).batches(min(series.shape[2], MAX_LENGTH), normalize=False)
    series = z_normalize(np.concatenate([block for _, block in blocks]))
    model = KShape(n_clusters, max_iter=max_iter, random_state=seed).fit(series)
    distances = sbd_pairwise_distance(series, model.cluster_centres_, standardize=False)
    return model.labels_, np.nan_to_num(distances, nan=1.0)  # a flat series correlates with nothing
