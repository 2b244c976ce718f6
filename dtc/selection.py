"""The number of clusters, chosen without labels, for any recipe."""

from dataclasses import replace
from types import ModuleType

import numpy as np

from dtc.data.series import count_distinct
from dtc.errors import InputError
from dtc.features.sampling import sample_rows
from dtc.recipes.base import Fitted, Model, Options
from dtc.verdict import FEWEST_PER_CLUSTER

MOST_CLUSTERS_BY_REFIT = 8
REFIT_SERIES = 400
REFIT_VALUES = 2**17
SERIES_PER_CLUSTER = 20  # a sample has at least so many, if the data do


def fit_best(recipe: ModuleType, series: np.ndarray, options: Options) -> Fitted[Model]:
    """The fit with the best number of clusters, 2 at least. Its model has `k_evidence`.

    A recipe with no `fit_best` of its own is fitted to a sample for each number up to 8, and the
    evidence is the silhouette of its latents.
    """
    if hasattr(recipe, "fit_best"):
        return recipe.fit_best(series, options)
    most = MOST_CLUSTERS_BY_REFIT
    size = max(min(REFIT_SERIES, REFIT_VALUES // series[0].size), SERIES_PER_CLUSTER * most)
    rows = sample_rows(series, size, 4 * most, np.random.default_rng(options.seed))
    sample = series[rows].astype(np.float64)
    counts = range(2, 1 + min(count_distinct(sample, most), len(sample) // FEWEST_PER_CLUSTER))
    evidence = {k: _silhouette(recipe, sample, replace(options, n_clusters=k)) for k in counts}
    best = max(evidence, key=evidence.__getitem__, default=2)
    fitted = recipe.fit(series, replace(options, n_clusters=best))
    fitted.model.k_evidence = evidence
    return fitted


def _silhouette(recipe: ModuleType, sample: np.ndarray, options: Options) -> float:
    from sklearn.metrics import silhouette_score  # slow to import, and the default needs none

    try:
        fitted = recipe.fit(sample, replace(options, labels_only=True))
    except InputError:  # the recipe cannot tell so many series apart
        return -1.0
    return float(silhouette_score(fitted.latents, fitted.labels))
