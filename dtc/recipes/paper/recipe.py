"""The paper's phases in order, and the model that they leave."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dtc.model.clustering import ClusteringLayer
from dtc.model.device import resolve_device
from dtc.model.network import Network, NetworkModel
from dtc.recipes.base import Fitted, Options
from dtc.recipes.paper.autoencoder import Autoencoder, TunedAutoencoder
from dtc.recipes.paper.heatmap import HeatmapNetwork, train_heatmap
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.pretraining import pretrained_autoencoder, scale
from dtc.recipes.paper.scaling import Scaler
from dtc.recipes.paper.training import Schedule, initial_clustering, latents, train_jointly

SETTINGS = ("metric", "pool")


class PaperNetwork(Network):
    def __init__(
        self, channels: int, length: int, pool: int, n_clusters: int, metric: str, seed: int
    ) -> None:
        super().__init__()
        self.config = {
            "channels": channels,
            "length": length,
            "pool": pool,
            "n_clusters": n_clusters,
            "metric": metric,
            "seed": seed,
        }
        self.scaler = Scaler(channels)
        self.autoencoder: Autoencoder = TunedAutoencoder(channels, pool, seed)
        self.clustering = ClusteringLayer(n_clusters, -(-length // pool), METRICS[metric])
        self.heatmap_network = HeatmapNetwork(channels, length, n_clusters, seed)

    def encode(self, x: Tensor) -> Tensor:
        return latents(self.autoencoder, self.scaler(x))

    def heatmap(self, x: Tensor) -> Tensor:
        maps = self.heatmap_network(self.scaler(x))
        clusters = self.clustering(self.encode(x)).argmax(dim=1)
        return maps.take_along_dim(clusters[:, None, None], dim=1)[:, 0]


class Start(NamedTuple):
    """A model with pretrained weights and its first centroids."""

    model: PaperNetwork
    x: Tensor  # the scaled series
    z: Tensor  # their latents


def fit(series: np.ndarray, options: Options) -> Fitted[NetworkModel]:
    options = replace(options, device=resolve_device(options.device))
    pool = options.settings.get("pool")
    autoencoder = pretrained_autoencoder(series, pool, options.seed, options.device)
    model, z = finish(start(series, autoencoder, options), options, Schedule())
    return model.fitted(z)


def rebuild(config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> NetworkModel:
    return NetworkModel.rebuild(PaperNetwork, config, arrays)


def start(series: np.ndarray, autoencoder: Autoencoder, options: Options) -> Start:
    """Place the centroids by complete linkage on the pretrained latents."""
    _, channels, length = series.shape
    k, metric, seed = options.n_clusters, options.settings.get("metric", "CID"), options.seed
    model = PaperNetwork(channels, length, autoencoder.pool, k, metric, seed)
    model.autoencoder = autoencoder
    model.to(options.device)
    model.scaler, x = scale(series, options.device)
    z = latents(autoencoder, x)
    model.clustering = initial_clustering(z, k, metric, seed)
    return Start(model, x, z)


@torch.enable_grad()
def finish(begun: Start, options: Options, schedule: Schedule) -> tuple[PaperNetwork, Tensor]:
    """Train the weights and centroids jointly, and then the heatmap network on their clusters."""
    model, x, z = begun
    z = train_jointly(model.autoencoder, model.clustering, x, z, options.seed, schedule)
    if not options.labels_only:
        train_heatmap(model.heatmap_network, x, model.clustering(z).argmax(dim=1), options.seed)
    return model, z
