"""The paper's recipe as a port would write it: plain layers, `torch.optim`, and no sharing.

python -m workflow.study.speed.plain SERIES POOL METRIC makes one fit, pretraining included. A
POOL of 0 is the default.
"""

import sys
from pathlib import Path

import torch
import torch.nn.functional as F

from dtc.recipes.base import Options
from dtc.recipes.paper import recipe, training
from dtc.recipes.paper.autoencoder import Autoencoder, default_pool
from dtc.recipes.paper.pretraining import scale, shuffled_batches
from workflow.study.data.store import load_task


def fit(series: Path, pool: int, metric: str, seed: int = 0) -> None:
    values, n_clusters = load_task(series)
    x = scale(values, "cpu")[1]
    autoencoder = Autoencoder(x.shape[1], pool or default_pool(x.shape[2]), seed)
    optimiser = torch.optim.Adam(autoencoder.parameters(), lr=0.01)
    generator = torch.Generator().manual_seed(seed)
    for _ in range(10):
        for indices in shuffled_batches(x, generator):
            optimiser.zero_grad()
            F.mse_loss(autoencoder(x[indices])[1], x[indices]).backward()
            optimiser.step()
    options = Options(n_clusters, seed, settings={"metric": metric}, labels_only=True)
    recipe.finish(recipe.start(values, autoencoder, options), options, training.Schedule())


if __name__ == "__main__":
    fit(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
