"""The k-Shape baseline (Paparrizos & Gravano 2015), from aeon."""

from pathlib import Path

import numpy as np
from aeon.clustering import KShape
from aeon.distances import sbd_pairwise_distance

from dtc.data.series import Collection, z_normalize
from dtc.model.assignment import soft_assign
from workflow.study.data.store import Fit, load_task

MAX_LENGTH = 2048  # an iteration is cubic in the length, so longer series are averaged down


def run(series: Path, seed: int, max_iter: int, fit: Path, counted: Path | None = None) -> None:
    values, n_clusters = load_task(series, counted)
    blocks = Collection(values).batches(min(values.shape[2], MAX_LENGTH), normalize=False)
    values = z_normalize(np.concatenate([block for _, block in blocks]))
    model = KShape(n_clusters, max_iter=max_iter, random_state=seed).fit(values)
    distances = sbd_pairwise_distance(values, model.cluster_centres_, standardize=False)
    distances = np.nan_to_num(distances, nan=1.0)  # a flat series correlates with nothing
    Fit("kshape", soft_assign(distances), model.labels_).save(fit)
