"""The paper's recipe as a port would write it: plain layers, `torch.optim`, and no sharing.

python -m dtc.speed.plain SERIES POOL METRIC SEED makes one fit, pretraining included.
"""

import sys
from pathlib import Path

import torch
import torch.nn.functional as F

from dtc.data.store import load_task
from dtc.recipes.paper import training
from dtc.recipes.paper.autoencoder import Autoencoder
from dtc.recipes.paper.pretraining import scale, shuffled_batches


def fit(series: Path, pool: int, metric: str, seed: int) -> None:
    values, n_clusters = load_task(series)
    x = scale(values, "cpu")[1]
    autoencoder = Autoencoder(x.shape[1], pool, seed)
    optimiser = torch.optim.Adam(autoencoder.parameters(), lr=0.01)
    generator = torch.Generator().manual_seed(seed)
    for _ in range(10):
        for indices in shuffled_batches(x, generator):
            optimiser.zero_grad()
            F.mse_loss(autoencoder(x[indices])[1], x[indices]).backward()
            optimiser.step()
    z = training.latents(autoencoder, x)
    clustering = training.initial_clustering(z, n_clusters, metric, seed)
    training.train_jointly(autoencoder, clustering, x, z, seed, training.Schedule())


if __name__ == "__main__":
    fit(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
