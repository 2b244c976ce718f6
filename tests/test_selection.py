"""The choice of k, on simulated groups and on noise."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.cluster import KMeans

from dtc import selection
from dtc.features.sampling import sample_rows
from dtc.recipes.base import Fitted, Model, Options
from dtc.recipes.multiscale import recipe as multiscale
from tests.simulated import waves


class Euclidean(Model):
    """k-means on the values: a recipe that offers `fit` and nothing more."""

    def __init__(self, series, options):
        self.k_means = KMeans(options.n_clusters, n_init=2, random_state=0).fit(series[:, 0])
        self.shape = self.k_means.cluster_centers_.shape

    def assess(self, latents):
        return -self.k_means.transform(latents), None


EUCLIDEAN = SimpleNamespace(
    fit=lambda series, options: Fitted(Euclidean(series, options), series[:, 0])
)


def white(n=100, length=48):
    return np.random.default_rng(0).normal(size=(n, 1, length))


def chosen(recipe, series):
    fitted = selection.fit_best(recipe, series, Options(2))
    evidence = fitted.model.k_evidence
    assert fitted.model.shape[0] == max(evidence, key=evidence.get, default=2)
    return fitted.model.shape[0]


@pytest.mark.parametrize("sizes", [[20, 20], [12, 12, 12], [15] * 5, [100, 30, 12]])
def test_chooses_the_number_of_groups(sizes):
    assert chosen(multiscale, waves(sizes)[0]) == len(sizes)


def test_chooses_many_small_groups():
    series = np.repeat(white(30), 6, axis=0)
    assert chosen(multiscale, series + 0.3 * white(180)[::-1]) == 30


def test_chooses_for_a_recipe_without_a_choice_of_its_own():
    assert chosen(EUCLIDEAN, white(60) + 5 * np.repeat(np.arange(4), 15)[:, None, None]) == 4


@pytest.mark.parametrize(("distinct", "copies", "expected"), [(2, 20, 2), (3, 20, 3), (3, 1, 2)])
def test_chooses_no_more_clusters_than_the_series_can_fill(distinct, copies, expected):
    assert chosen(multiscale, np.repeat(white(distinct), copies, axis=0)) == expected


def test_the_evidence_is_the_same_whether_k_was_given_or_chosen():
    series, _ = waves([15] * 3)
    given = multiscale.fit(series, Options(5)).model.k_evidence
    assert given == pytest.approx(
        multiscale.fit_best(series, Options(2)).model.k_evidence, abs=0.02
    )


def test_noise_is_cut_into_few_slices():
    assert chosen(multiscale, white(200)) <= 8


def test_a_sample_holds_the_rare_series_and_no_row_twice():
    series = white(3)[np.repeat([0, 1, 2], [500, 1, 1])]
    rows = sample_rows(series, 10, 3, np.random.default_rng(0))
    assert {500, 501} <= set(rows)
    assert 10 <= len(rows) == len(set(rows)) <= 12
