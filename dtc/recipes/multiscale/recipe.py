"""Fit the multiscale recipe: each view proposes clusters, and all views' graphs weigh them.

Nothing is trained by gradient, and nothing depends on the seed or on the order of the series.
docs/multiscale.md has the method and its sources.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.series import count_distinct, value_hash
from dtc.recipes.base import Fitted, Model, Options, apply
from dtc.recipes.multiscale.counting import COUNTS
from dtc.recipes.multiscale.format1 import OneViewModel
from dtc.recipes.multiscale.graph import Graph
from dtc.recipes.multiscale.islands import SMALLEST, find_islands
from dtc.recipes.multiscale.model import RecipeModel
from dtc.recipes.multiscale.parallel import own_threads
from dtc.recipes.multiscale.partition import best_partition, emphasis, partition
from dtc.recipes.multiscale.survey import Survey, survey
from dtc.recipes.multiscale.verdict import judge_series as judge_series
from dtc.recipes.sampling import even_sample, own_order

SAMPLE = 4096  # the graphs are quadratic, so further series are only labelled
STRANGER = 3.0  # the isolation from which a series may belong to a group that the sample missed
MOST_STRANGERS = 256

Divide = Callable[[list[Graph], list[Tensor]], Tensor]  # graphs and islands to memberships


def fit(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    k = options.n_clusters
    return _fit(series, options, lambda graphs, islands: partition(graphs, k, islands))


def fit_best(series: np.ndarray, options: Options) -> tuple[Fitted[RecipeModel], dict[int, float]]:
    """Fit the best number of clusters, and give the evidence for each number."""
    distinct = count_distinct(series, COUNTS[-1])
    evidence: dict[int, float] = {}

    def divide(graphs: list[Graph], islands: list[Tensor]) -> Tensor:
        nonlocal evidence
        memberships, evidence = best_partition(graphs, islands, distinct)
        return memberships

    return _fit(series, options, divide), evidence


def rebuild(config: dict[str, Any]) -> Model:
    return OneViewModel(**config) if "view" in config else RecipeModel(**config)


@torch.no_grad()
@own_threads()
def _fit(series: np.ndarray, options: Options, divide: Divide) -> Fitted[RecipeModel]:
    def look(sample: np.ndarray) -> tuple[Survey, list[Tensor]]:
        seen = survey(series, sample, options.device, draw=options.settings.get("draw", 0))
        return seen, find_islands(seen.graphs)

    def settle(sample: np.ndarray, seen: Survey, islands: list[Tensor]) -> Fitted[RecipeModel]:
        memberships = _pool_copies(divide(seen.graphs, islands), series, sample)
        model = _assemble(series, seen, memberships, options)
        if len(sample) < len(series):
            return Fitted(model, apply(model.encode, series, options.device))
        return Fitted(model, model.anchors.latents[sample.argsort()])

    k = options.n_clusters
    sample = even_sample(series, own_order(series), max(SAMPLE, 4 * k), 4 * k)
    fitted = settle(sample, *look(sample))
    strangers = _strangers(fitted, sample)
    if len(strangers) == 0:
        return fitted
    # A second pass over all series is worth its cost only if the strangers form a group.
    wider = np.concatenate([sample, strangers])
    seen, islands = look(wider)
    if any(_is_new(island, len(sample)) for island in islands):
        return settle(wider, seen, islands)
    return fitted


def _strangers(fitted: Fitted[RecipeModel], sample: np.ndarray) -> np.ndarray:
    """The series outside the sample that are least like any in it."""
    if len(sample) == len(fitted.latents):
        return sample[:0]
    isolation = fitted.model.anchors.isolation(fitted.latents).cpu().numpy()
    far = np.flatnonzero(isolation > STRANGER)
    far = far[np.argsort(-isolation[far], kind="stable")[:MOST_STRANGERS]]
    return far[~np.isin(far, sample)] if len(far) >= SMALLEST else sample[:0]


def _is_new(island: Tensor, known: int) -> bool:
    return bool(island[known:].any())


def _pool_copies(memberships: Tensor, series: np.ndarray, sample: np.ndarray) -> Tensor:
    """Copies of a series get their mean memberships, since ties among neighbours can part them."""
    hashes = [value_hash(series[row]) for row in sample]
    kinds = torch.from_numpy(np.unique(hashes, return_inverse=True)[1])
    sums = torch.zeros_like(memberships).index_add_(0, kinds, memberships)
    return F.normalize(sums[kinds], p=1, dim=1)


def _assemble(
    series: np.ndarray, seen: Survey, memberships: Tensor, options: Options
) -> RecipeModel:
    (anchors, k), (_, channels, length) = memberships.shape, series.shape
    features = {
        view: len(projection.mean)
        for view, projection in zip(seen.describer.views, seen.projections, strict=True)
    }
    gains = torch.stack([projection.whitening for projection in seen.projections]).cpu()
    model = RecipeModel(channels, length, k, features, gains.shape[1], anchors)
    weights = emphasis(seen.graphs, memberships.argmax(dim=1), k)
    labels = model.anchors.fit(seen.graphs, gains, weights, memberships)
    model.describer, model.projections = seen.describer, nn.ModuleList(seen.projections)
    model.to(options.device)
    if not options.labels_only:
        model.evidence.fit(seen.words, labels.to(options.device))
    return model.eval()
