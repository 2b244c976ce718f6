"""The choice of k and the stability score, on simulated groups and on noise."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d
from sklearn.cluster import KMeans

from dtc import selection
from dtc.model.clustering import ClusteringLayer
from dtc.recipes.base import Fitted, Model, Options
from dtc.recipes.multiscale import recipe as multiscale
from dtc.recipes.sampling import sample_rows
from tests.simulated import waves


class Euclidean(Model):
    """k-means on the values: a recipe that offers `fit` and nothing more."""

    def __init__(self, series, options):
        super().__init__()
        k_means = KMeans(options.n_clusters, n_init=2, random_state=0).fit(series[:, 0])
        self.clustering = ClusteringLayer(options.n_clusters, series.shape[2])
        self.clustering.centroids.data = torch.from_numpy(k_means.cluster_centers_)

    def encode(self, x):
        return x[:, 0]


EUCLIDEAN = SimpleNamespace(
    fit=lambda series, options: Fitted(Euclidean(series, options), torch.from_numpy(series[:, 0]))
)


def white(n=100, length=48):
    return np.random.default_rng(0).normal(size=(n, 1, length))


@pytest.mark.parametrize("sizes", [[20, 20], [12, 12, 12], [15] * 5])
def test_chooses_the_number_of_groups(sizes):
    assert selection.choose_n_clusters(multiscale, waves(sizes)[0], Options(2)) == len(sizes)


def test_chooses_for_a_recipe_without_a_scorer():
    series = white(60) + 5 * np.repeat(np.arange(4), 15)[:, None, None]
    assert selection.choose_n_clusters(EUCLIDEAN, series, Options(2)) == 4


@pytest.mark.parametrize(("distinct", "copies", "expected"), [(2, 20, 2), (3, 20, 3), (3, 1, 2)])
def test_chooses_no_more_clusters_than_the_series_can_fill(distinct, copies, expected):
    series = np.repeat(white(distinct), copies, axis=0)
    assert selection.choose_n_clusters(multiscale, series, Options(2)) == expected


def test_clear_groups_are_stable():
    result = selection.stability(multiscale, waves([20, 20, 20])[0], Options(3))
    assert result.score > 0.9
    assert "are stable" in result.verdict


@pytest.mark.parametrize(
    "series",
    [white(), white().cumsum(axis=2), gaussian_filter1d(white(), 4, axis=2) + np.arange(48)],
    ids=["white noise", "random walks", "smooth curves"],
)
def test_noise_is_not_structure(series):
    result = selection.stability(multiscale, series, Options(2))
    assert result.score < selection.WEAK
    assert "may be noise" in result.verdict


def test_a_cut_through_one_long_cloud_repeats_but_is_not_structure():
    series = white(400, 1) * np.ones(16) + 0.01 * white(400, 16)
    result = selection.stability(EUCLIDEAN, series, Options(2))
    assert result.agreement > 0.6
    assert result.score < selection.WEAK


@pytest.mark.parametrize(("n", "k", "words"), [(20, 1, "One cluster"), (5, 2, "Too few")])
def test_says_when_stability_cannot_be_measured(n, k, words):
    result = selection.stability(multiscale, white(n), Options(k))
    assert result.score == 0
    assert words in result.verdict


def test_a_sample_holds_the_rare_series_and_no_row_twice():
    series = white(3)[np.repeat([0, 1, 2], [500, 1, 1])]
    rows = sample_rows(series, 10, 3, np.random.default_rng(0))
    assert {500, 501} <= set(rows)
    assert 10 <= len(rows) == len(set(rows)) <= 12
