from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from dtc.data.tables.read import read_table
from dtc.estimator import DTC
from dtc.recipes.transient.bank import SHAPES, fit_templates
from dtc.recipes.transient.mixture import count_events, size_weight
from workflow.steps.score import events as check_events
from workflow.study.baselines.detectors import matched_filter, window_std
from workflow.study.data.inject import injected_windows
from workflow.study.scoring.heatmaps import hit_rate
from workflow.study.scoring.results import read_results


def windows(n=60, length=256, share=0.5, shape="bipolar", height=5, width=None, seed=0):
    """Red noise of varying strength; the first `share` hold a pulse. Also the pulses' centres."""
    rng = np.random.default_rng(seed)
    X = lfilter([0.7], [1, -0.7], rng.normal(size=(n, length)))
    truth = np.arange(n) < share * n
    centres = rng.uniform(0.15, 0.85, (n, 1)) * length
    widths = width or rng.uniform(0.02, 0.05, (n, 1)) * length
    signs = truth[:, None] * rng.choice([-1, 1], (n, 1))
    X += height * signs * SHAPES[shape]((np.arange(length) - centres) / widths)
    return X * rng.lognormal(0, 0.7, (n, 1)), truth, centres[:, 0]


def fit(X, k=2):
    return DTC(k, recipe="transient").fit(X)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bank_is_least_squares(shape):
    x = np.random.default_rng(0).normal(size=100)
    (fits,) = fit_templates(torch.from_numpy(x)[None], shape, [2.0, 3.0])
    template, near = SHAPES[shape](np.arange(-8, 9) / 2), x[42:59]
    slope = np.polyfit(template, near, 1)[0]
    assert fits.amplitude[0, 0, 50] == pytest.approx(slope)
    assert fits.match[0, 0, 50] == pytest.approx(np.corrcoef(template, near)[0, 1] ** 2)
    assert fits.energy[0, 0, 50] == pytest.approx(slope**2 * template.var() * 17)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_cluster_1_holds_the_events_and_the_heatmap_finds_them(shape, share):
    X, truth, centres = windows(share=share, shape=shape, height=7)
    model = fit(X)
    heat = model.heatmap(X)
    assert model.model_.config["shape"] == shape
    assert np.mean(model.labels_ == truth) >= 0.95
    assert roc_auc_score(truth, model.predict_proba(X)[:, 1]) > 0.99
    assert roc_auc_score(truth, heat.max(axis=1)) > 0.99
    assert np.abs(heat.argmax(axis=1) - centres)[truth].max() < 6


def test_the_assignment_keeps_rising_past_the_strongest_event_seen():
    noise = windows(n=1, share=0)[0]
    pulse = SHAPES["bipolar"]((np.arange(256) - 100) / 8) * noise.std()
    X = noise + np.geomspace(2, 50, 10)[:, None] * pulse
    assert (np.diff(fit(windows()[0]).predict_proba(X)[:, 1]) > 0).all()


def test_position_and_polarity_do_not_matter():
    model = fit(windows()[0])
    noise = windows(n=1, share=0)[0][0]
    x = noise + 4 * noise.std() * SHAPES["bipolar"]((np.arange(256) - 128) / 8)
    moved = np.array([sign * np.roll(x, by) for by in range(-81, 82, 9) for sign in (1, -1)])
    assert np.ptp(model.predict_proba(moved)[:, 1]) < 0.02


def test_steps_and_spikes_rank_below_pulses():
    X, truth, _ = windows(share=1 / 3)
    X[40:50, 100:] += 20 * X[40:50].std(axis=1, keepdims=True)
    X[50:, 77] += 30 * X[50:].std(axis=1)
    assert roc_auc_score(truth, fit(X).predict_proba(X)[:, 1]) > 0.98


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e7), (1e160, 0), (-3, 5)])
def test_units_and_offset_do_not_matter(scale, offset):
    X = windows()[0]
    moved = X * scale + offset
    assert fit(moved).predict_proba(moved) == pytest.approx(fit(X).predict_proba(X), abs=1e-4)


def test_a_series_does_not_depend_on_its_batch_or_on_saving(tmp_path):
    X = windows()[0]
    model = fit(X)
    model.save(tmp_path / "model.dtc")
    loaded = DTC.load(tmp_path / "model.dtc")
    assert loaded.predict_proba(X[7:8])[0] == pytest.approx(model.predict_proba(X)[7], abs=1e-5)
    assert loaded.heatmap(X[7:8])[0] == pytest.approx(model.heatmap(X)[7], abs=1e-4)
    assert (loaded.predict(X) == model.labels_).all()


def test_flat_duplicate_and_outlying_series_leave_the_rest_alone():
    X, truth, _ = windows()
    odd = np.vstack([X, np.zeros((3, 256)), np.full((1, 256), 0.1), X[:4], 1e12 * X[-1:]])
    model = fit(odd)
    assert np.mean(model.labels_[:60] == truth) >= 0.95
    assert (model.labels_[60:64] == 0).all()
    assert np.isfinite(model.heatmap(odd)).all()


def test_noise_free_pulses_among_flat_lines():
    X = np.zeros((40, 128))
    X[0] = SHAPES["bipolar"]((np.arange(128) - 40) / 4)
    assert fit(X).labels_.tolist() == [1] + [0] * 39


def test_an_event_in_one_channel_is_enough():
    X, truth, _ = windows()
    channels = np.stack([1e3 * windows(share=0, seed=1)[0], X, np.ones_like(X)], axis=1)
    assert roc_auc_score(truth, fit(channels).predict_proba(channels)[:, 1]) > 0.98


def test_three_clusters_tell_the_polarities_apart():
    X, truth, centres = windows(width=8, height=8)
    kinds = truth * np.sign(X[np.arange(60), centres.astype(int) + 8])
    assert adjusted_rand_score(kinds, fit(X, 3).labels_) > 0.85


@pytest.mark.parametrize(("n", "length", "k"), [(1, 8, 1), (2, 8, 2), (5, 9, 5), (30, 33, 7)])
def test_no_cluster_is_empty(n, length, k):
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(n, length))
        assert set(fit(X, k).labels_) == set(range(k))


def test_a_brief_event_in_a_long_series():
    X, truth, centres = windows(n=10, length=20_000, width=15, height=8)
    model = fit(X)
    assert (model.labels_ == truth).all()
    assert np.abs(model.heatmap(X[truth]).argmax(axis=1) - centres[truth]).max() < 15


@pytest.mark.parametrize("kind", ["white", "red", "smooth", "random walk"])
@pytest.mark.parametrize("length", [32, 256])
def test_next_to_nothing_is_an_event_where_no_window_holds_one(kind, length):
    noise = np.random.default_rng(0).normal(size=(100, length))
    X = {
        "white": noise,
        "red": windows(100, length, share=0)[0],
        "smooth": gaussian_filter1d(noise, length / 40),
        "random walk": noise.cumsum(axis=1),
    }[kind]
    assert fit(X).labels_.sum() <= 3


@pytest.mark.parametrize("share", [0.03, 0.8])
def test_labels_follow_the_ranking_whatever_the_share_of_events(share):
    X, truth, _ = windows(n=100, share=share, height=6)
    model = fit(X)
    ranking = model.predict_proba(X)[:, 1]
    assert ranking[model.labels_ == 1].min() > ranking[model.labels_ == 0].max()
    assert np.sum(model.labels_ != truth) <= 1


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5])
def test_the_count_is_that_of_bayes_rule_with_the_true_share(share):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) + 3 * (rng.random(20_000) < share)
    odds = norm.logpdf(values, 3) - norm.logpdf(values)
    expected = np.sum(share * norm.pdf(values, 3) > (1 - share) * norm.pdf(values))
    assert count_events(odds) == pytest.approx(expected, rel=0.05)


def test_size_counts_only_where_it_is_needed_and_does_not_mislead():
    rng = np.random.default_rng(0)
    event = np.arange(400) < 200
    contrast, size = (0.4 * rng.normal(size=400) + gain * event for gain in (0.7, 2.5))
    assert size_weight(np.column_stack([contrast - 0.7, size])) == 1
    assert size_weight(np.column_stack([contrast - 0.7, size + 2])) == 0  # all windows are large
    assert size_weight(np.column_stack([contrast - 1.5 + 2.3 * event, size])) == 0


def test_simple_detectors_match_their_formulas():
    X = windows(n=3, length=640)[0]
    assert window_std(np.stack([X, X / 2], axis=1)) == pytest.approx(X.std(axis=1))
    x, widths = X[0] - X[0].mean(), np.geomspace(10, 64, 8)
    kernels = [SHAPES["bipolar"](np.arange(-300, 301) / width) for width in widths]
    peaks = np.array([abs(np.convolve(x, k, "same")).max() / np.linalg.norm(k) for k in kernels])
    expected = (peaks / np.sqrt(widths)).max() * peaks.max() / np.linalg.norm(x)
    assert matched_filter(X[:, None])[0] == pytest.approx(expected, rel=1e-2)
    assert matched_filter(np.ones((1, 1, 5000)))[0] == 0


def test_accuracy_on_real_fields(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(check_events, "SEEDS", range(2))
    themis = shared / "themis_fte" / "windows.csv"
    settings = {"recipe": "transient", "device": "cpu"}
    check_events.run(shared / "mms" / "cdf", settings, tmp_path / "events.csv", {}, themis)
    table = read_results(tmp_path / "events.csv").set_index("windows")
    assert table.auc_transient["MMS (injected)"] >= 0.97
    assert table.ari["MMS (injected)"] >= 0.65
    assert table.auc_transient["THEMIS"] >= 0.93
    assert table.ari["THEMIS"] >= 0.58


def test_rare_absent_and_off_centre_events_in_real_fields(shared):
    def fitted(windows):
        model = DTC(recipe="transient", n_clusters=2, random_state=0).fit(windows.values)
        return model, model.predict_proba(windows.values)[:, 1]

    segments = read_field(find_cdfs(shared / "mms"))
    model, ranking = fitted(rare := injected_windows(segments, 0, share=0.1))
    assert roc_auc_score(rare.labels == "1", ranking) >= 0.96
    assert hit_rate(model.heatmap(rare.values), rare.events)[0] >= 0.9
    themis = read_table(shared / "themis_fte" / "windows.csv")
    events, rng = themis.labels == "1", np.random.default_rng(0)
    for empty in injected_windows(segments, 0, share=0), themis.take(~events):
        assert fitted(empty)[0].labels_.mean() <= 0.03
    few = themis.take(~events | (rng.random(len(events)) < 1 / 6))
    assert adjusted_rand_score(few.labels, fitted(few)[0].labels_) >= 0.4
    steps = rng.integers(0, 16, (len(events), 1, 1)) + np.arange(45)
    cropped = replace(themis, values=np.take_along_axis(themis.values, steps, axis=2))
    assert roc_auc_score(events, fitted(cropped)[1]) >= 0.93
