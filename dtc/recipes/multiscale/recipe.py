"""Fit the multiscale recipe: each view proposes clusters, and all views' graphs weigh them.

Nothing is trained by gradient, and nothing depends on the seed or on the order of the series.
docs/multiscale.md has the method and its sources.
"""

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
from dtc.recipes.multiscale.guidance import Examples, follow
from dtc.recipes.multiscale.islands import SMALLEST, find_islands
from dtc.recipes.multiscale.likeness import POINTWISE
from dtc.recipes.multiscale.model import RecipeModel
from dtc.recipes.multiscale.parallel import own_threads
from dtc.recipes.multiscale.partition import best_partition, emphasis, partition
from dtc.recipes.multiscale.pointwise import tightest
from dtc.recipes.multiscale.survey import Survey, survey
from dtc.recipes.multiscale.verdict import judge_series as judge_series
from dtc.recipes.sampling import even_sample, own_order

SAMPLE = 4096  # the graphs are quadratic, so further series are only labelled
STRANGER = 3.0  # the isolation from which a series may belong to a group that the sample missed
MOST_STRANGERS = 256

SETTINGS = ("by",)


def fit(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    return _fit(series, options, options.n_clusters)[0]


def fit_best(series: np.ndarray, options: Options) -> tuple[Fitted[RecipeModel], dict[int, float]]:
    """Fit the best number of clusters, and give the evidence for each number."""
    return _fit(series, options, None)


def rebuild(config: dict[str, Any]) -> Model:
    return OneViewModel(**config) if "view" in config else RecipeModel(**config)


@torch.no_grad()
@own_threads()
def _fit(
    series: np.ndarray, options: Options, k: int | None
) -> tuple[Fitted[RecipeModel], dict[int, float]]:
    by, draw = options.settings.get("by", "auto"), options.settings.get("draw", 0)

    def look(sample: np.ndarray) -> tuple[Survey, list[Tensor]]:
        seen = survey(series, sample, options.device, by, draw)
        return seen, find_islands(seen.graphs)

    def settle(
        sample: np.ndarray, seen: Survey, islands: list[Tensor]
    ) -> tuple[Fitted[RecipeModel], dict[int, float]]:
        examples, evidence = Examples.among(sample, options.examples), dict[int, float]()
        if k == len(examples.clusters.unique()):  # no cluster is left to be found without examples
            memberships = torch.ones(len(sample), 1)
        else:
            memberships, evidence = _divide(series, seen.graphs, islands, k, by)
        if options.examples:
            memberships = follow(seen.graphs, examples, memberships.argmax(dim=1), k)
            memberships[examples.rows] *= 1000 * len(sample)  # so that copies follow an example
        model = _assemble(series, seen, _pool_copies(memberships, series, sample), options)
        if len(sample) < len(series):
            return Fitted(model, apply(model.encode, series, options.device)), evidence
        return Fitted(model, model.anchors.latents[sample.argsort()]), evidence

    fewest = 4 * options.n_clusters
    sample = even_sample(series, own_order(series), max(SAMPLE, fewest), fewest)
    sample = np.concatenate([sample, np.setdiff1d(np.fromiter(options.examples, int), sample)])
    fitted, evidence = settle(sample, *look(sample))
    strangers = _strangers(fitted, sample)
    if len(strangers) == 0:
        return fitted, evidence
    # A second pass over all series is worth its cost only if the strangers form a group.
    wider = np.concatenate([sample, strangers])
    seen, islands = look(wider)
    if any(_is_new(island, len(sample)) for island in islands):
        return settle(wider, seen, islands)
    return fitted, evidence


def _divide(
    series: np.ndarray, graphs: list[Graph], islands: list[Tensor], k: int | None, by: str
) -> tuple[Tensor, dict[int, float]]:
    """Label-free memberships and, where `k` is to be chosen, the evidence for each number."""
    if k:
        return tightest(graphs, k) if by in POINTWISE else partition(graphs, k, islands), {}
    memberships, evidence = best_partition(graphs, islands, count_distinct(series, COUNTS[-1]))
    return tightest(graphs, memberships.shape[1]) if by in POINTWISE else memberships, evidence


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
    model = RecipeModel(
        channels, length, k, features, gains.shape[1], anchors, seen.describer.likeness.by
    )
    weights = emphasis(seen.graphs, memberships.argmax(dim=1), k)
    labels = model.anchors.fit(seen.graphs, gains, weights, memberships)
    model.describer, model.projections = seen.describer, nn.ModuleList(seen.projections)
    model.to(options.device)
    if not options.labels_only:
        model.evidence.fit(seen.first_features, labels.to(options.device))
    return model.eval()
