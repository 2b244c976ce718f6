"""The second phase: SGD on reconstruction and clustering together, until assignments settle."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from dtc.errors import DTCError
from dtc.model.clustering import ClusteringLayer
from dtc.recipes.paper.autoencoder import Autoencoder
from dtc.recipes.paper.linkage import complete_linkage
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.pretraining import BATCH, EPOCH_SERIES, progress, shuffled_batches


@dataclass(frozen=True)
class Schedule:
    rate: float = 0.1
    tolerance: float = 0.001  # stop when a smaller share of assignments changes in an epoch
    max_epochs: int = 100


@torch.no_grad()
def latents(autoencoder: Autoencoder, x: Tensor) -> Tensor:
    return torch.cat([autoencoder.encode(batch) for batch in x.split(BATCH)])


def initial_clustering(z: Tensor, n_clusters: int, metric: str, seed: int) -> ClusteringLayer:
    clustering = ClusteringLayer(n_clusters, z.shape[1], METRICS[metric]).to(z.device)
    clustering.centroids.data = complete_linkage(z, n_clusters, metric, seed)[1]
    return clustering


def target_distribution(q: Tensor) -> Tensor:
    """Eq. 5."""
    sharpened = q.square() / q.sum(dim=0)
    return sharpened / sharpened.sum(dim=1, keepdim=True)


def clustering_loss(q: Tensor) -> Tensor:
    """Eq. 6 per series: KL(p || q), with the target p held fixed."""
    p = target_distribution(q.detach())
    return (torch.xlogy(p, p) - p * q.log()).sum() / len(q)


def joint_loss(autoencoder: Autoencoder, clustering: ClusteringLayer, batch: Tensor) -> Tensor:
    z, reconstruction = autoencoder(batch)
    return F.mse_loss(reconstruction, batch) + clustering_loss(clustering(z))


def descend(loss: Tensor, parameters: list[Tensor], rate: float) -> None:
    """One step of plain SGD."""
    gradients = torch.autograd.grad(loss, parameters)
    with torch.no_grad():
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.sub_(gradient, alpha=rate)


def train_jointly(
    autoencoder: Autoencoder,
    clustering: ClusteringLayer,
    x: Tensor,
    z: Tensor,
    seed: int,
    schedule: Schedule,
) -> Tensor:
    """Move the weights and the centroids. `z` holds the latents of `x`; the last are returned."""
    parameters: list[Tensor] = [*autoencoder.parameters(), clustering.centroids]

    def step(indices: Tensor) -> None:
        descend(joint_loss(autoencoder, clustering, x[indices]), parameters, schedule.rate)

    return _until_settled(
        step, lambda rows: latents(autoencoder, x[rows]), clustering, z, seed, schedule
    )


def train_centroids(clustering: ClusteringLayer, z: Tensor, seed: int, schedule: Schedule) -> None:
    """Disjoint training, for the ablation: the same loop, with the pretrained latents fixed."""

    def step(indices: Tensor) -> None:
        descend(clustering_loss(clustering(z[indices])), [clustering.centroids], schedule.rate)

    _until_settled(step, lambda rows: z[rows], clustering, z, seed, schedule)


def _until_settled(
    step: Callable[[Tensor], None],
    encode: Callable[[Tensor | slice], Tensor],
    clustering: ClusteringLayer,
    z: Tensor,
    seed: int,
    schedule: Schedule,
) -> Tensor:
    generator = torch.Generator().manual_seed(seed + 1)  # a different order from pretraining's
    labels = clustering.fill_empty(z)
    watched = _watched(labels)
    labels = labels[watched]
    for epoch in progress(schedule.max_epochs, "clustering"):
        for indices in shuffled_batches(z, generator):
            step(indices)
        moved = encode(watched)
        if not clustering.distances(moved).isfinite().all():
            raise DTCError(f"training diverged in epoch {epoch + 1} at rate {schedule.rate}")
        previous, labels = labels, clustering.fill_empty(moved)
        if (labels != previous).double().mean() < schedule.tolerance:
            break
    if len(watched) < len(z):
        moved = encode(slice(None))
        clustering.fill_empty(moved)
    return moved


def _watched(labels: Tensor) -> Tensor:
    """The series that decide when to stop: all, or in a large set a sample of each cluster."""
    stride = -(-len(labels) // EPOCH_SERIES)
    members = [(labels == cluster).nonzero()[::stride, 0] for cluster in labels.unique()]
    return torch.cat(members).sort().values
