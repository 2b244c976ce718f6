"""The temporal clustering layer, in which the paper and transient recipes end."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from dtc.errors import InputError
from dtc.model.assignment import soft_assign

Metric = Callable[[Tensor, Tensor], Tensor]

DIRECT_BELOW = 64  # rows, under which distances are summed term by term


def euclidean(x: Tensor, y: Tensor) -> Tensor:
    x, y = x.flatten(1), y.flatten(1)
    if min(len(x), len(y)) < DIRECT_BELOW:
        return torch.cdist(x, y, compute_mode="donot_use_mm_for_euclid_dist")
    # A matrix product is far faster but loses precision, so centre first and use float64.
    centre = y.detach().double().mean(dim=0)
    product = torch.cdist(x - centre, y - centre, compute_mode="use_mm_for_euclid_dist")
    return product.to(x.dtype)


class ClusteringLayer(nn.Module):
    """Soft assignments of latents (n, size) to `n_clusters` centroids under one metric."""

    def __init__(self, n_clusters: int, size: int, metric: Metric = euclidean) -> None:
        super().__init__()
        self.metric = metric
        self.centroids = nn.Parameter(torch.zeros(n_clusters, size))

    def distances(self, z: Tensor) -> Tensor:
        return self.metric(z, self.centroids)

    def forward(self, z: Tensor) -> Tensor:
        return soft_assign(self.distances(z).double())  # float64 keeps tiny distances apart

    @torch.no_grad()
    def fill_empty(self, z: Tensor) -> Tensor:
        """Move centroids until each is the nearest to some latent, and return the labels.

        An empty cluster restarts on the latent that lies farthest from its own centroid. That
        latent stays with it, so no cluster needs a second restart.
        """
        n_clusters = len(self.centroids)
        for _ in range(n_clusters + 1):
            labels = self(z).argmax(dim=1)
            empty = (torch.bincount(labels, minlength=n_clusters) == 0).nonzero()
            if len(empty) == 0:
                return labels
            self.centroids[empty[0, 0]] = z[self.distances(z).amin(dim=1).argmax()]
        raise InputError(
            f"fewer than {n_clusters} of these series are distinct to this recipe and metric: "
            "ask for fewer clusters, or choose another recipe or metric"
        )
