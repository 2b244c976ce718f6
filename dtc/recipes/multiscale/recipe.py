"""Fit the multiscale recipe. Nothing is trained by gradient: docs/multiscale.md has the method."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.data.series import slices
from dtc.recipes.base import Options, apply, as_tensor
from dtc.recipes.multiscale import views as V
from dtc.recipes.multiscale.graph import diffuse, k_means, modularity, nearest
from dtc.recipes.multiscale.model import RecipeModel
from dtc.recipes.multiscale.views import Describer, Projection
from dtc.recipes.multiscale.words import VOCABULARY
from dtc.recipes.sampling import sample_rows

SAMPLE = 4096
UNITS_VALUES = 2**20  # read to measure units and draw thresholds
MOST_NEIGHBOURS = 50
FEW_NEIGHBOURS = 10
OWN_SHARE = 0.02
LATENT_RADIUS = 20  # q is 1 / (1 + distance), so unit latents would give every q about 1 / k


@dataclass(frozen=True)
class View:
    """The sample as one view sees it."""

    name: str
    projection: Projection
    rows: Tensor
    neighbours: Tensor


@torch.no_grad()
def fit(series: np.ndarray, options: Options) -> RecipeModel:
    n, channels, length = series.shape
    k = options.n_clusters
    generator = torch.Generator().manual_seed(options.seed)
    sample = sample_rows(series, max(SAMPLE, 4 * k), 4 * k, np.random.default_rng(options.seed))
    describer, features = describe(series, sample, options.device, generator)
    views = [embed(name, features[name], generator) for name in V.VIEWS]
    view, latents, centroids = choose(views, k, generator)

    model = RecipeModel(
        channels, length, k, view.name, *view.projection.axes.shape, anchors=len(sample)
    ).to(options.device)
    model.describer, model.projection = describer, view.projection
    model.anchors.copy_(view.rows)
    model.latents.copy_(LATENT_RADIUS * latents)
    model.clustering.centroids.copy_(LATENT_RADIUS * centroids)
    sampled = model.interpolate(view.rows)
    labels = model.clustering.fill_empty(sampled)
    model.evidence.copy_(weigh_words(features["levels"], labels, k))
    whole = len(sample) == n
    model.training_latents = sampled if whole else apply(model.encode, series, options.device)
    return model.eval()


def describe(
    series: np.ndarray, sample: np.ndarray, device: str, generator: torch.Generator
) -> tuple[Describer, dict[str, Tensor]]:
    describer = Describer(*series.shape[1:]).to(device)
    few = torch.randperm(len(sample), generator=generator).numpy()
    few = sample[few[: min(128, max(9, UNITS_VALUES // series[0].size))]]
    describer.draw(as_tensor(series[few], device), generator)
    parts = slices(len(sample), series[0].size)
    blocks = [describer(as_tensor(series[sample[part]], device), V.VIEWS) for part in parts]
    if len(blocks) == 1:
        return describer, blocks[0]
    return describer, {view: torch.cat([block[view] for block in blocks]) for view in V.VIEWS}


def embed(name: str, features: Tensor, generator: torch.Generator) -> View:
    n = len(features)
    projection = Projection(features.shape[1], min(V.COMPONENTS, n)).to(features.device)
    rows = projection.fit(features, name in V.STANDARDISED, generator)
    return View(name, projection, rows, nearest(rows, rows, min(n, MOST_NEIGHBOURS + 1)))


def choose(views: list[View], k: int, generator: torch.Generator) -> tuple[View, Tensor, Tensor]:
    """The view, latents and centroids whose clusters have most modularity over all graphs."""
    n = len(views[0].rows)
    wide = min(1 + int(np.clip(0.1 * n / k, 3, MOST_NEIGHBOURS)), n // k)
    narrow = min(wide, 1 + FEW_NEIGHBOURS)
    sources, candidates = [], []
    for view in views:
        for width, steps in ((wide, 3), (narrow, 10), (narrow, 40)):
            spread = diffuse(view.rows, view.neighbours[:, :width], steps)
            spread = F.normalize(spread - spread.mean(dim=0), dim=1, eps=1e-4)
            sources.append(view)
            candidates.append(spread + OWN_SHARE * view.rows)
    centroids, labels = k_means(torch.stack(candidates), k, generator)
    graphs = [view.neighbours[:, min(1, n - 1) : max(2, narrow)] for view in views]
    scores = torch.stack([modularity(labels, graph, k) for graph in graphs]).mean(dim=0)
    filled = scores.new_zeros(len(labels), k).scatter_(1, labels, 1).sum(dim=1)
    best = int((scores + 2 * filled).argmax())  # a view that cannot tell k series apart loses
    return sources[best], candidates[best], centroids[best]


def weigh_words(root_shares: Tensor, labels: Tensor, k: int) -> Tensor:
    """(k, words, vocabulary): the log ratio of a word's share in a cluster and outside it."""
    members = F.one_hot(labels, k).float().T
    inside = members @ root_shares.square()
    outside = inside.sum(dim=0) - inside
    sizes = members.sum(dim=1, keepdim=True)
    inside, outside = inside / sizes, outside / (len(labels) - sizes).clamp_min(1)
    return ((inside + 0.003) / (outside + 0.003)).log().view(k, -1, VOCABULARY)
