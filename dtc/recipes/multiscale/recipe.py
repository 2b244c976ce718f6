"""Fit the multiscale recipe: each view proposes clusters, and all views' graphs choose among them.

Nothing is trained by gradient. docs/multiscale.md has the method and its sources.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.data.series import slices
from dtc.model.clustering import ClusteringLayer
from dtc.recipes.base import Fitted, Options, apply, as_tensor
from dtc.recipes.multiscale.graph import (
    adjusted_rand,
    assortativity,
    diffuse,
    explained,
    nearest,
    shares,
)
from dtc.recipes.multiscale.kmeans import k_means
from dtc.recipes.multiscale.model import RecipeModel
from dtc.recipes.multiscale.projection import COMPONENTS, Projection
from dtc.recipes.multiscale.views import VIEWS, Describer
from dtc.recipes.sampling import sample_rows

SAMPLE = 4096  # the graphs are quadratic, so further series are only labelled
UNIT_SERIES = 128  # read to measure units
UNIT_VALUES = 2**20
NEIGHBOURS = 10
DEPTHS = (3, 10, 40)  # steps of diffusion: compact clusters need few, and winding ones many
OWN_SHARE = 0.02  # of a row, kept through diffusion so that distinct series stay distinct
TIE = 1e-4
LATENT_RADIUS = 20  # q falls as 1 / (1 + distance): on a unit sphere it would be nearly even


class Graph(NamedTuple):
    """The sample as one view sees it."""

    view: str
    projection: Projection
    rows: Tensor
    neighbours: Tensor


class Proposals(NamedTuple):
    """One partition for each view and depth."""

    graphs: list[Graph]
    latents: Tensor  # (p, n, size)
    centroids: Tensor  # (p, k, size)
    labels: Tensor  # (p, n)
    sizes: Tensor  # (p, k), as shares
    support: Tensor  # (p, graphs): the assortativity of each partition on each graph

    def scores(self) -> Tensor:
        """(p,): support, with a mild preference for even sizes.

        In a mean of fourth powers, one view that is sure outweighs several that are not.
        """
        k = self.sizes.shape[1]
        entropy = torch.special.entr(self.sizes).sum(dim=1)
        scores = (self.support.clamp_min(0).pow(4).mean(dim=1) * entropy).pow(1 / 4)
        # A view that sees too few groups makes up the number by shaving off single series.
        scores *= (self.sizes * self.labels.shape[1] > 1.5).float().mean(dim=1)
        # Where views agree, the one that parts the clusters most widely labels new series best.
        scores += TIE * explained(torch.stack([g.rows for g in self.graphs]), self.labels, k)
        return scores - (self.sizes == 0).sum(dim=1)  # a view that cannot tell k apart loses


@torch.no_grad()
def fit(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    n, channels, length = series.shape
    k = options.n_clusters
    generator = torch.Generator().manual_seed(options.seed)
    sample = sample_rows(series, max(SAMPLE, 4 * k), 4 * k, np.random.default_rng(options.seed))
    describer, features = describe(series, sample, options.device, generator)
    proposals = propose(connect(features, generator), k, generator)
    best = int(proposals.scores().argmax())
    graph = proposals.graphs[best]

    size, components = graph.projection.axes.shape
    model = RecipeModel(channels, length, k, graph.view, size, components, len(sample))
    model.to(options.device)
    model.describer, model.projection, model.anchors = describer, graph.projection, graph.rows
    model.clustering.centroids.copy_(LATENT_RADIUS * proposals.centroids[best])
    model.latents = tighten(LATENT_RADIUS * proposals.latents[best], model.clustering)
    latents = model.interpolate(graph.rows)
    labels = model.clustering.fill_empty(latents)
    if not options.labels_only:
        model.evidence.fit(features["words"], labels)
    del features
    if len(sample) < n:
        latents = apply(model.encode, series, options.device)
    return Fitted(model.eval(), latents)


@torch.no_grad()
def score_n_clusters(series: np.ndarray, options: Options, counts: Sequence[int]) -> list[float]:
    """Score each number of clusters, for `dtc.selection`, on one set of graphs.

    At the right number, the best partition cuts few edges in some view, and other proposals
    arrive at it too. Evenness settles the tie between true groups and any merger of them.
    """
    generator = torch.Generator().manual_seed(options.seed)
    _, features = describe(series, np.arange(len(series)), options.device, generator)
    graphs = connect(features, generator)
    scores = []
    for k in counts:
        proposals = propose(graphs, k, generator)
        best = proposals.scores().argmax()
        agreements = adjusted_rand(proposals.labels, proposals.labels[best], k)
        agreement = agreements.topk(len(agreements) // 3).values.mean()
        others = slice(1, 1 + len(series) // (2 * k))  # few neighbours would favour fragments
        chosen = proposals.labels[best][None]
        support = torch.cat([assortativity(chosen, g.neighbours[:, others], k) for g in graphs])
        evenness = 1 - proposals.sizes[best].square().sum()
        scores.append(agreement * support.max() * evenness ** (1 / 8))
    return torch.stack(scores).tolist()


def describe(
    series: np.ndarray, sample: np.ndarray, device: str, generator: torch.Generator
) -> tuple[Describer, dict[str, Tensor]]:
    """Draw the kernels, and compute every view's features of `series[sample]`."""
    describer = Describer(*series.shape[1:]).to(device)
    count = np.clip(UNIT_VALUES // series[0].size, 9, UNIT_SERIES)
    few = sample[torch.randperm(len(sample), generator=generator).numpy()[:count]]
    describer.draw(as_tensor(series[few], device), generator)
    features: dict[str, Tensor] = {}
    for part in slices(len(sample), series[0].size):
        for view, block in describer(as_tensor(series[sample[part]], device), [*VIEWS]).items():
            if part.start == 0:
                features[view] = block.new_empty(len(sample), block.shape[1])
            features[view][part] = block
    return describer, features


def connect(features: dict[str, Tensor], generator: torch.Generator) -> list[Graph]:
    graphs = []
    for view, block in features.items():
        n, size = block.shape
        projection = Projection(size, min(COMPONENTS, n)).to(block.device)
        rows = projection.fit(block, VIEWS[view].standardise, generator)
        graphs.append(Graph(view, projection, rows, nearest(rows, rows, min(n, 1 + NEIGHBOURS))))
    return graphs


def propose(graphs: list[Graph], k: int, generator: torch.Generator) -> Proposals:
    """Diffuse each view over its own graph, run k-means, and score the result on every graph."""
    n = len(graphs[0].rows)
    # A tenth of a cluster's expected size: more would reach into the next cluster.
    width = min(1 + int(np.clip(0.1 * n / k, 3, NEIGHBOURS)), n // k)
    sources, spread = [], []
    for graph in graphs:
        rows = graph.rows
        for steps in np.diff(DEPTHS, prepend=0):
            rows = diffuse(rows, graph.neighbours[:, :width], steps)
            directions = F.normalize(rows - rows.mean(dim=0), dim=1, eps=1e-3)
            sources.append(graph)
            spread.append(directions + OWN_SHARE * graph.rows)
    latents = torch.stack(spread)
    centroids, labels = k_means(latents, k, generator)
    others = slice(min(1, n - 1), max(2, width))  # column 0 is the series itself
    support = [assortativity(labels, graph.neighbours[:, others], k) for graph in graphs]
    return Proposals(
        sources, latents, centroids, labels, shares(labels, k), torch.stack(support, dim=1)
    )


def tighten(latents: Tensor, clustering: ClusteringLayer) -> Tensor:
    """Draw latents to their centroids, the more the clearer the case. No label changes.

    The layer's kernel has so heavy a tail that even a clear member would have q near a half.
    """
    distances = clustering.distances(latents)
    two, order = distances.topk(min(2, distances.shape[1]), largest=False)
    doubt = (two[:, :1] / two[:, -1:].clamp_min(1e-6)).square()
    return torch.lerp(clustering.centroids[order[:, 0]], latents, doubt)
