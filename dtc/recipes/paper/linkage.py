"""Complete linkage: the paper's baseline, and the start of its centroids."""

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from torch import Tensor

from dtc.data.series import slices
from dtc.recipes.paper.metrics import METRICS

EXACT_UP_TO = 5000  # linkage takes quadratic time, so a larger set is sampled


@torch.no_grad()
def complete_linkage(
    z: Tensor, n_clusters: int, metric: str, seed: int = 0
) -> tuple[Tensor, Tensor]:
    """Each series' cluster, and the clusters' means. Unsampled series join the nearest mean."""
    distance = METRICS[metric]
    chosen = torch.arange(len(z))
    if len(z) > EXACT_UP_TO:
        chosen = torch.randperm(len(z), generator=torch.Generator().manual_seed(seed))[:EXACT_UP_TO]
    sample = z[chosen]
    groups = torch.from_numpy(_cut(distance(sample, sample).cpu().numpy(), n_clusters)).to(z.device)
    means = torch.stack([sample[groups == group].mean(dim=0) for group in range(n_clusters)])
    parts = slices(len(z), z[0].numel())
    labels = torch.cat([distance(z[part], means).argmin(dim=1) for part in parts])
    labels[chosen] = groups
    return labels, means


def _cut(distances: np.ndarray, n_clusters: int) -> np.ndarray:
    if n_clusters == len(distances):
        return np.arange(n_clusters)
    tree = linkage(squareform(distances, checks=False), method="complete")
    tree[:, 2] = np.arange(len(tree))  # cut by the order of merging, since heights may tie
    return fcluster(tree, n_clusters, criterion="maxclust").astype(np.int64) - 1
