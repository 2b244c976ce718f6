"""From pretrained weights, cluster under one metric: jointly as the paper does, and disjointly."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dtc.model.device import resolve_device
from dtc.recipes.base import Options
from dtc.recipes.paper import recipe, training
from dtc.recipes.paper.autoencoder import TunedAutoencoder
from workflow.study.data.store import Fit, load_task


def run(
    series: Path,
    weights: Path,
    metric: str,
    seed: int,
    device: str,
    joint: Path,
    disjoint: Path,
    counted: Path | None = None,
    **schedule: Any,
) -> None:
    values, n_clusters = load_task(series, counted)
    options = Options(
        n_clusters, seed, resolve_device(device), {"metric": metric}, labels_only=True
    )
    state = {name: torch.from_numpy(array) for name, array in np.load(weights).items()}
    pool = int(state.pop("pool"))
    autoencoder = TunedAutoencoder(values.shape[1], pool)
    autoencoder.load_state_dict(state)

    begun, plan = recipe.start(values, autoencoder, options), training.Schedule(**schedule)
    fixed = deepcopy(begun.model.clustering)
    training.train_centroids(fixed, begun.z, seed, plan)
    model, trained = recipe.finish(begun, options, plan)
    for method, q, path in (
        ("dtc", model.clustering(trained), joint),
        ("disjoint", fixed(begun.z), disjoint),
    ):
        soft = q.numpy(force=True)
        Fit(method, soft, soft.argmax(axis=1), metric, pool).save(path)
