"""Fit the multiscale recipe: each view proposes clusters, and all views' graphs weigh them.

Nothing is trained by gradient, and nothing depends on the seed or on the order of the series.
docs/multiscale.md has the method and its sources.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dtc.data.series import count_distinct, slices
from dtc.features.graph import Graph
from dtc.features.parallel import own_threads
from dtc.features.sampling import even_sample, own_order
from dtc.recipes.base import Fitted, Model, Options
from dtc.recipes.multiscale.counting import COUNTS
from dtc.recipes.multiscale.drift import starts_of as starts_of
from dtc.recipes.multiscale.guidance import Examples, follow
from dtc.recipes.multiscale.islands import SMALLEST, find_islands
from dtc.recipes.multiscale.model import RecipeModel, usable_device
from dtc.recipes.multiscale.older import Format1Model, Format2Model
from dtc.recipes.multiscale.partition import best_partition, partition
from dtc.recipes.multiscale.pointwise import suits, tightest
from dtc.recipes.multiscale.structure import ranked as ranked
from dtc.recipes.multiscale.survey import Survey, survey
from dtc.recipes.multiscale.verdict import with_shared_blanks as with_shared_blanks

SAMPLE = 4096  # the graphs are quadratic, so further series are only labelled
STRANGER = 3.0  # the isolation from which a series may belong to a group that the sample missed
MOST_STRANGERS = 256

SETTINGS = ("by",)


def fit(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    return _fit(series, options, options.n_clusters)


def fit_best(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    """Fit the best number of clusters."""
    return _fit(series, options, None)


def rebuild(config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    if "encoder" in config:
        return RecipeModel.rebuild(config, arrays)
    return (Format1Model if "view" in config else Format2Model)(config, arrays)


@own_threads()
def _fit(series: np.ndarray, options: Options, k: int | None) -> Fitted[RecipeModel]:
    by, draw = options.settings.get("by", "auto"), options.settings.get("draw", 0)

    def look(sample: np.ndarray) -> tuple[Survey, list[np.ndarray]]:
        seen = survey(series, sample, usable_device(options.device), by, draw, options.starts)
        return seen, find_islands(seen.graphs)

    def settle(sample: np.ndarray, seen: Survey, islands: list[np.ndarray]) -> Fitted[RecipeModel]:
        examples = Examples.among(sample, options.examples)
        memberships, evidence = _divide(series, seen.graphs, islands, k, by)
        if options.examples:
            memberships = follow(seen.graphs, examples, memberships, k)
        model = RecipeModel.fit(seen, memberships, examples.rows)
        model.device = options.device
        if evidence:
            model.k_evidence = evidence
        if len(sample) < len(series):
            parts = slices(len(series), series[0].size)
            return Fitted(model, np.concatenate([model.encode(series[part]) for part in parts]))
        offsets = np.stack([graph.offsets for graph in seen.graphs], axis=1)
        return Fitted(model, model.anchors.scaled(offsets)[sample.argsort()])

    fewest = 4 * options.n_clusters
    sample = even_sample(series, own_order(series), max(SAMPLE, fewest), fewest)
    sample = np.concatenate([sample, np.setdiff1d(np.fromiter(options.examples, int), sample)])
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


def _divide(
    series: np.ndarray, graphs: list[Graph], islands: list[np.ndarray], k: int | None, by: str
) -> tuple[np.ndarray, dict[int, float]]:
    """Label-free memberships and, where `k` is to be chosen, the evidence for each number."""
    if k:
        return tightest(graphs, k) if suits(by, graphs, k) else partition(graphs, k, islands), {}
    memberships, evidence = best_partition(graphs, islands, count_distinct(series, COUNTS[-1]))
    k = memberships.shape[1]
    return tightest(graphs, k) if suits(by, graphs, k) else memberships, evidence


def _strangers(fitted: Fitted[RecipeModel], sample: np.ndarray) -> np.ndarray:
    """The series outside the sample that are least like any in it."""
    if len(sample) == len(fitted.latents):
        return sample[:0]
    isolation = fitted.model.anchors.isolation(fitted.latents)
    far = np.flatnonzero(isolation > STRANGER)
    far = far[np.argsort(-isolation[far], kind="stable")[:MOST_STRANGERS]]
    return far[~np.isin(far, sample)] if len(far) >= SMALLEST else sample[:0]


def _is_new(island: np.ndarray, known: int) -> bool:
    return bool(island[known:].any())
