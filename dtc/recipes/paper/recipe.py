"""The paper's phases in order, and the model that they leave."""

import numpy as np
import torch
from torch import Tensor

from dtc.model.clustering import ClusteringLayer
from dtc.model.scaling import Scaler
from dtc.recipes.base import Model, Options
from dtc.recipes.paper.autoencoder import TunedAutoencoder, default_pool
from dtc.recipes.paper.heatmap import HeatmapNetwork, train_heatmap
from dtc.recipes.paper.pretraining import pretrain, scale
from dtc.recipes.paper.training import Schedule, initial_clustering, latents, train_jointly


class RecipeModel(Model):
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
        self.autoencoder = TunedAutoencoder(channels, pool, seed)
        self.clustering = ClusteringLayer(n_clusters, -(-length // pool), metric)
        self.heatmap_network = HeatmapNetwork(channels, length, n_clusters, seed)

    def encode(self, x: Tensor) -> Tensor:
        return latents(self.autoencoder, self.scaler(x))

    def heatmap(self, x: Tensor) -> Tensor:
        maps = self.heatmap_network(self.scaler(x))
        return maps.take_along_dim(self(x).argmax(dim=1)[:, None, None], dim=1)[:, 0]


@torch.enable_grad()
def fit(series: np.ndarray, options: Options) -> RecipeModel:
    _, channels, length = series.shape
    pool, seed = options.pool or default_pool(length), options.seed
    model = RecipeModel(channels, length, pool, options.n_clusters, options.metric, seed)
    model.to(options.device)
    model.scaler, x = scale(series, options.device)
    pretrain(model.autoencoder, x, seed)
    z = latents(model.autoencoder, x)
    model.clustering = initial_clustering(z, options.n_clusters, options.metric, seed)
    z = train_jointly(model.autoencoder, model.clustering, x, z, seed, Schedule())
    if not options.labels_only:
        train_heatmap(model.heatmap_network, x, model.clustering(z).argmax(dim=1), seed)
    model.training_latents = z
    return model
