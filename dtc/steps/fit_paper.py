"""From pretrained weights, cluster under one metric: jointly as the paper does, and disjointly."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dtc.data.fits import Fit
from dtc.data.store import load_task
from dtc.model.device import resolve_device
from dtc.recipes.paper import training
from dtc.recipes.paper.autoencoder import TunedAutoencoder
from dtc.recipes.paper.pretraining import scale


def run(
    series: Path,
    weights: Path,
    metric: str,
    seed: int,
    schedule: dict[str, Any],
    device: str,
    joint: Path,
    disjoint: Path,
) -> None:
    values, n_clusters = load_task(series)
    x = scale(values, resolve_device(device))[1]
    state = {name: torch.from_numpy(array) for name, array in np.load(weights).items()}
    pool = int(state.pop("pool"))
    autoencoder = TunedAutoencoder(x.shape[1], pool).to(x.device)
    autoencoder.load_state_dict(state)

    pretrained = training.latents(autoencoder, x)
    moving = training.initial_clustering(pretrained, n_clusters, metric, seed)
    fixed = deepcopy(moving)
    plan = training.Schedule(**schedule)
    training.train_centroids(fixed, pretrained, seed, plan)
    trained = training.train_jointly(autoencoder, moving, x, pretrained, seed, plan)
    for method, q, path in (
        ("dtc", moving(trained), joint),
        ("disjoint", fixed(pretrained), disjoint),
    ):
        soft = q.numpy(force=True)
        Fit(method, soft, soft.argmax(axis=1), metric, pool).save(path)
