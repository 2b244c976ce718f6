"""The choice of k and the verdict, on simulated groups and on noise."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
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


def stability(series, k):
    return multiscale.fit(series, Options(k)).model.stability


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


def test_clear_groups_are_stable():
    result = stability(waves([20, 20, 20])[0], 3)
    assert result.score > 0.9
    assert result.has_groups
    assert "are stable" in result.verdict


def test_each_cluster_has_its_own_verdict():
    series, truth = waves([120, 30])
    labels = np.where(truth == 1, 2, series[:, 0, 0] > 0)  # the first group is cut in two
    result = multiscale.judge_series(series, labels, 3, "auto")
    assert result.cluster_verdicts == ("may be noise", "may be noise", "stable")
    assert result.has_groups


NOISE = {
    "white noise": white(200),
    "random walks": white(200).cumsum(axis=2),
    "smooth curves": gaussian_filter1d(white(200), 4, axis=2) + np.arange(48),
    "one long cloud": white(200, 1) * np.sin(np.arange(48) / 4) + 0.1 * white(200)[::-1],
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_holds_no_groups(kind):
    model = multiscale.fit_best(NOISE[kind], Options(2)).model
    assert model.shape[0] <= 8
    for result in (model.stability, stability(NOISE[kind], 2)):
        assert result.score < 0.45
        assert result.has_groups is False
        assert "may be noise" in result.verdict


@pytest.mark.parametrize(("n", "k", "words"), [(20, 1, "One cluster"), (5, 2, "Too few")])
def test_says_when_stability_cannot_be_measured(n, k, words):
    result = stability(white(n), k)
    assert result.score == 0
    assert words in result.verdict


def test_a_sample_holds_the_rare_series_and_no_row_twice():
    series = white(3)[np.repeat([0, 1, 2], [500, 1, 1])]
    rows = sample_rows(series, 10, 3, np.random.default_rng(0))
    assert {500, 501} <= set(rows)
    assert 10 <= len(rows) == len(set(rows)) <= 12
