"""The heatmap network: a separate hierarchical CNN, trained on DTC's cluster labels.

As in self-transfer learning (Hwang & Kim 2016), a classifier and a localiser share their
convolutions, and the weight of the loss moves from the first to the second.
"""

import itertools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dtc.recipes.paper.adam import Adam
from dtc.recipes.paper.pretraining import shuffled_batches

FILTERS = 16
WIDTH = 7
MAP_STEPS = 64
RATE = 0.01
MAX_EPOCHS, MAX_STEPS = 60, 300


class HeatmapNetwork(nn.Module):
    def __init__(self, channels: int, length: int, n_clusters: int, seed: int = 0) -> None:
        super().__init__()
        # Two equal pools bring any length to about MAP_STEPS.
        self.pool = max(1, round((length / MAP_STEPS) ** 0.5))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.levels = nn.ModuleList(
                nn.Conv1d(inputs, FILTERS, WIDTH, padding="same", padding_mode="replicate")
                for inputs in (channels, FILTERS, FILTERS)
            )
            self.localiser = nn.Conv1d(FILTERS, n_clusters, 1)
            self.classifier = nn.Linear(FILTERS, n_clusters)

    def features(self, x: Tensor) -> Tensor:
        first, second, third = self.levels
        for level in (first, second):
            x = F.leaky_relu(F.max_pool1d(level(x), self.pool, ceil_mode=True))
        return F.leaky_relu(third(x))  # (b, FILTERS, about MAP_STEPS)

    def forward(self, x: Tensor) -> Tensor:
        """(b, n_clusters, length): each cluster's evidence, less the mean of all clusters'."""
        maps = self.localiser(self.features(x))
        maps = maps - maps.mean(dim=1, keepdim=True)
        return F.interpolate(maps, scale_factor=self.pool**2, mode="linear")[..., : x.shape[2]]


def train_heatmap(network: HeatmapNetwork, x: Tensor, labels: Tensor, seed: int) -> None:
    generator = torch.Generator().manual_seed(seed)
    order = itertools.chain.from_iterable(shuffled_batches(x, generator) for _ in range(MAX_EPOCHS))
    batches = list(itertools.islice(order, MAX_STEPS))
    balance = 1 / torch.bincount(labels)  # a small cluster counts as much as a large one
    optimiser = Adam(network.parameters(), RATE)
    for step, indices in enumerate(batches):
        features, targets = network.features(x[indices]), labels[indices]
        classifying = F.cross_entropy(network.classifier(features.mean(dim=2)), targets, balance)
        locating = F.cross_entropy(network.localiser(features).logsumexp(dim=2), targets, balance)
        share = 0.1 if step < len(batches) / 2 else 0.9
        optimiser.minimise((1 - share) * classifying + share * locating)
