"""The verdict, on simulated groups, continua and noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import RidgeCV
from sklearn.metrics import adjusted_rand_score as ari

from dtc import DTC
from dtc.data.inputs import as_dataset
from dtc.data.series import z_normalize
from dtc.features.graph import Graph
from dtc.recipes.multiscale import gaps, verdict
from dtc.recipes.multiscale.chance import beyond_chance
from tests.simulated import waves

WAVE = np.sin(np.arange(64) / 3)


def white(n=120, length=64, seed=0):
    return np.random.default_rng(seed).normal(size=(n, length))


NOISE = {
    "white noise": lambda x: x,
    "heavy tails": lambda x: x**3,
    "random walks": lambda x: x.cumsum(axis=1),
    "z-scored walks": lambda x: z_normalize(x.cumsum(axis=1)),
    "prices": lambda x: 50 * np.exp(0.03 * x.cumsum(axis=1)),
    "smoothed noise": lambda x: gaussian_filter1d(x, 3, axis=1) + np.arange(x.shape[1]),
    "rare events": lambda x: 1.0 * (x > 2.4),
    "one course": lambda x: WAVE + x / 3,
}
CONTINUA = {
    "gain": lambda x, own: (1 + own / 4) * WAVE + x / 10,
    "level": lambda x, own: 3 * own + x,
    "size": lambda x, own: np.exp(own / 2) * x,
    "timing": lambda x, own: np.sin(np.arange(64) / 3 + own / 2) + x / 3,
}


@pytest.mark.parametrize("seed", range(3))
def test_chance_explains_noise_and_no_continuum(seed):
    x, own = white(60, seed=seed), white(60, 1, seed + 9)
    assert not [kind for kind, make in NOISE.items() if beyond_chance(make(x)[:, None])]
    assert all(beyond_chance(make(x, own)[:, None]) for make in CONTINUA.values())


@pytest.mark.parametrize(("kind", "k"), [*((kind, 2) for kind in NOISE), ("random walks", "auto")])
def test_noise_holds_no_groups(kind, k):
    result = DTC(k).fit(NOISE[kind](white())).stability_
    assert (result.kind, result.has_groups, result.score) == ("noise", False, 0)
    assert result.verdict.startswith("No groups")


@pytest.mark.parametrize("kind", CONTINUA)
def test_a_continuum_is_neither_noise_nor_groups(kind):
    result = DTC(2).fit(CONTINUA[kind](white(200), white(200, 1, 9))).stability_
    assert (result.kind, result.has_groups) == ("continuum", True)


def test_clear_groups_are_stable():
    result = DTC(3, by="overall").fit(waves([20, 20, 20])[0]).stability_
    assert (result.kind, result.has_groups) == ("gap", True) and result.score > 0.9


def test_one_spike_that_half_the_series_share_is_no_rare_event():
    series = np.zeros((40, 64))
    series[::2, 30] = 1
    assert DTC(2).fit(series).stability_.kind == "gap"


def test_groups_that_overlap_are_not_noise():
    truth = np.arange(200) % 2
    model = DTC(2, by="curve").fit(white(200) + 0.65 * truth[:, None] * WAVE)
    assert 0.7 < ari(truth, model.labels_) < 0.95 and model.stability_.kind != "noise"


@pytest.mark.parametrize("difference", [0, 0.12])
def test_a_difference_that_shows_only_in_the_typical_day_is_not_noise(difference):
    hours, truth = np.arange(24 * 120), np.arange(60) % 2
    day = np.sin(hours * np.pi / 12) + difference * truth[:, None] * np.cos(hours * np.pi / 6)
    times = pd.date_range("2024-01-01", periods=len(hours), freq="h")
    model = DTC(2, by="cycle").fit(pd.DataFrame((day + white(*day.shape)).T, times).add_prefix("s"))
    assert model.stability_.has_groups == (ari(truth, model.labels_) > 0.7) == bool(difference)


@pytest.mark.parametrize(
    ("course", "has_groups"),
    [
        (lambda t, group, noise: np.sin(t / 160 + 1.1 * group) + 0.4 * noise, True),
        (lambda t, group, noise: noise, False),
        (lambda t, group, noise: noise.cumsum(), False),
    ],
)
def test_sparse_series_are_judged_by_their_own_times(course, has_groups):
    random, frames = np.random.default_rng(2), []
    for row in range(120):
        times = np.sort(random.uniform(0, 1000, random.integers(6, 14)))
        values = course(times, row % 2, random.normal(size=len(times)))
        frames.append(pd.DataFrame({"id": f"s{row}", "time": times, "value": values}))
    assert DTC(2, by="samples").fit(pd.concat(frames)).stability_.has_groups is has_groups


@pytest.mark.parametrize("recipe", ["multiscale", "transient"])
@pytest.mark.parametrize("lost", ["an outage", "scattered values"])
def test_missing_values_alone_make_no_groups(lost, recipe):
    series = WAVE + white(80) / 3
    series[::2][np.s_[:, 30:37] if lost == "an outage" else white(40, seed=1) > 0.5] = np.nan
    model = DTC(2, recipe).fit(series)
    assert (model.stability_ or model.stability(series)).has_groups is False


def test_real_groups_stand_even_if_one_of_them_has_an_outage():
    series, truth = waves([40, 40])
    series[:40, :, 30:40] = np.nan
    model = DTC(2, by="overall").fit(series)
    assert ari(truth, model.labels_) == 1 and model.stability_.kind == "gap"


def test_each_cluster_has_its_own_verdict():
    series = white(152)[:, None]
    series[120:] += 3 * WAVE
    labels = np.r_[series[:120, 0, 0] > 0, [2] * 30, 3, 3]  # the noise is cut in two
    observed = verdict.Observed(as_dataset(series), labels)
    result = verdict.judge_series(series, labels, 4, "overall", observed)
    assert result.cluster_verdicts == ("may be noise", "may be noise", "stable", "too few")
    assert (result.kind, result.has_groups) == ("noise", True)


@pytest.mark.parametrize(("n", "k", "words"), [(20, 1, "One cluster"), (5, 2, "Too few")])
def test_says_when_it_cannot_tell(n, k, words):
    result = DTC(k).fit(white(n)).stability_
    assert (result.kind, result.has_groups) == (None, None) and words in result.verdict


def test_the_separation_is_that_of_scikit_learns_left_out_predictions():
    second = np.arange(100) >= 60
    rows = white(100, 10) + second[:, None] * 0.8
    alpha = gaps.RIDGE * rows.var(axis=0).sum()
    ridge = RidgeCV([alpha], scoring="r2", store_cv_results=True).fit(rows, second * 1.0)
    left, right = np.split(ridge.cv_results_[:, 0], [60])
    expected = (right.mean() - left.mean()) / np.sqrt((left.var() + right.var()) / 2)
    found = gaps.separation([Graph(rows, rows, None)], ~second, second)
    assert found == pytest.approx(expected, rel=0.01)
