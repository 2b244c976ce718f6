"""What every recipe promises, on clean input and on input that breaks other tools."""

import doctest
import pickle
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtc.estimator
from dtc import DTC
from dtc.data import series
from dtc.errors import InputError
from dtc.recipes import RECIPES
from tests.simulated import pulsed

X, TRUTH = pulsed(30, 97)  # no pool size divides 97
every_recipe = pytest.mark.parametrize("recipe", RECIPES)


@cache
def fitted(recipe):
    return DTC(recipe=recipe).fit(X)


def exemptions(estimator):
    reasons = {"check_n_features_in_after_fitting": "a series of another length may be stretched"}
    if estimator.recipe == "transient":
        reasons["check_methods_subset_invariance"] = "float32 rounding exceeds its bound of 1e-7"
    return reasons


@parametrize_with_checks([DTC(recipe=name) for name in RECIPES], expected_failed_checks=exemptions)
def test_scikit_learn(estimator, check, monkeypatch):
    monkeypatch.setattr("dtc.recipes.paper.heatmap.MAX_STEPS", 2)  # no check looks at a heatmap
    check(estimator)


def test_the_docstring_example():
    assert doctest.testmod(dtc.estimator) == (0, 4)


@every_recipe
def test_outputs(recipe):
    model = fitted(recipe)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert model.heatmap(X).shape == X.shape
    assert model.transform(X).shape == (30, len(model.get_feature_names_out()))
    fresh, truth = pulsed(10, 97, seed=1)
    assert adjusted_rand_score(truth, model.predict(fresh)) == 1


@every_recipe
def test_a_result_does_not_depend_on_the_batch(recipe):
    model = fitted(recipe)
    alone = np.vstack([model.predict_proba(row[None]) for row in X[:4]])
    among = model.predict_proba(np.vstack([X[:4], 1e3 * X[4:]]))[:4]
    np.testing.assert_allclose(alone, among, atol=1e-4)


@every_recipe
def test_layouts_agree(recipe, tmp_path):
    np.save(tmp_path / "x.npy", X)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    padded = np.pad(X, ((0, 0), (0, 9)), constant_values=np.nan)
    forms = [X.tolist(), list(X[:, None]), X[:, None], pd.DataFrame(X), mapped, padded]
    forms += [pd.DataFrame(padded).convert_dtypes(), np.asfortranarray(X)]
    for form in forms:
        np.testing.assert_array_equal(
            fitted(recipe).predict_proba(form), fitted(recipe).predict_proba(X)
        )


@every_recipe
def test_fit_is_repeatable_and_leaves_no_trace(recipe):
    def state():
        legacy = np.random.get_state()[1].tobytes()  # noqa: NPY002
        torchs = torch.get_rng_state().numpy().tobytes(), torch.get_num_threads()
        return given.tobytes(), random.getstate(), legacy, torchs, torch.is_grad_enabled()

    given = X.copy()
    before = state()
    pipeline = make_pipeline(FunctionTransformer(), clone(fitted(recipe))).fit(given)
    assert state() == before
    again = pickle.loads(pickle.dumps(pipeline))
    np.testing.assert_array_equal(again.predict_proba(X), fitted(recipe).predict_proba(X))


@every_recipe
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_do_not_matter(recipe, scale, offset):
    assert adjusted_rand_score(TRUTH, DTC(recipe=recipe).fit(X * scale + offset).labels_) == 1


@every_recipe
def test_three_groups_of_unequal_length(recipe):
    quiet, pulse, inverted = (pulsed(20, length)[0] for length in (50, 64, 80))
    rows = [*quiet[::2], *pulse[1::2], *-inverted[1::2]]
    model = DTC(3, recipe, "EUCL" if recipe == "paper" else "CID").fit(rows)
    assert adjusted_rand_score(np.repeat(range(3), 10), model.labels_) == 1
    np.testing.assert_array_equal(model.predict(rows), model.labels_)
    assert np.isfinite(model.heatmap(rows)).sum(axis=1).tolist() == [len(row) for row in rows]


@every_recipe
def test_gaps_follow_one_rule_in_fit_and_predict(recipe):
    gappy = X.copy()
    gappy[0, :3] = gappy[1, 40:44] = np.nan
    filled = pd.DataFrame(gappy).interpolate(axis=1, limit_direction="both").to_numpy()
    model = DTC(recipe=recipe).fit(gappy)
    np.testing.assert_allclose(model.predict_proba(gappy), model.predict_proba(filled), atol=1e-5)
    np.testing.assert_array_equal(model.labels_, model.predict(filled))


@every_recipe
def test_constants_duplicates_an_outlier_and_several_channels(recipe):
    hard = np.stack([X[:20], X[:20, ::-1], np.ones((20, 97))], axis=1)
    hard[1:6], hard[6], hard[7] = hard[0], 3, hard[7] * 1e4
    model = DTC(4, recipe).fit(hard)
    assert set(model.labels_) == {0, 1, 2, 3}
    np.testing.assert_array_equal(model.predict(hard), model.labels_)
    assert np.isfinite(model.heatmap(hard)).all()
    with pytest.raises(InputError, match=r"1 channel.*fitted on 3"):
        model.predict(X)


@every_recipe
def test_as_many_clusters_as_distinct_series_but_no_more(recipe):
    copies = np.repeat(X[:2], 10, axis=0)
    assert np.bincount(DTC(2, recipe).fit(copies).labels_).tolist() == [10, 10]
    with pytest.raises(InputError, match="only 2 distinct series"):
        DTC(4, recipe).fit(copies)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([[1, 2, np.inf], [1, 2, 3]], "series '0' holds an infinity at step 2"),
        ([[np.nan] * 3, []], "no series is left: '1' has no values"),
        ([["1", "a"], ["2", "3"]], "must hold numbers"),
        ([[1], [2], [3]], "too short"),
        (np.empty((0, 9)), "0 sample"),
        (np.zeros(9), "Reshape"),
        ([np.zeros((2, 9)), np.zeros((3, 8))], "same channels"),
        (np.broadcast_to(0.0, (2, series.MAX_LENGTH + 1)), "exceed the limit"),
        (np.broadcast_to(0.0, (10**9, 128)), "exceed the limit"),
    ],
)
def test_bad_input_names_its_cause(bad, cause):
    with pytest.raises(InputError, match=cause):
        DTC().fit(bad)


@pytest.mark.parametrize("bad", [{"recipe": "papr"}, {"metric": "DTW"}, {"device": "cuda:99"}])
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad.values()))):
        DTC(**bad).fit(X)


@pytest.mark.parametrize(
    "ignored", [{"metric": "COR"}, {"pool": 4}, {"recipe": "paper", "by": "curve"}]
)
def test_a_setting_that_the_recipe_would_ignore_is_refused(ignored):
    with pytest.raises(InputError, match="would ignore it"):
        DTC(**ignored).fit(X)


def test_pandas_output_has_a_row_for_each_series(tmp_path):
    names = [f"s{row}" for row in range(len(X))]
    wide = pd.DataFrame(X, names)
    long = wide.stack().rename_axis(["id", "time"]).rename("value").reset_index()
    model = DTC().set_output(transform="pandas")
    assert list(model.fit_transform(wide).index) == names
    assert list(model.fit_transform(long).index) == list(model.transform(long).index) == names
    model.report(long, tmp_path / "page.html")
    assert "2 clusters" in (tmp_path / "page.html").read_text("utf-8")


def test_the_public_names():
    names = ["DTC", "InputError", "Layout", "States", "find_events", "read_table", "windows"]
    assert [name for name in dir(dtc) if not name.startswith("_")] == dtc.__all__ == names
    assert [getattr(dtc, name).__name__ for name in names] == names


def test_shrinking_a_series_keeps_its_spikes():
    np.testing.assert_allclose(series.stretch(np.array([0, 0, 0, 0, 9.0, 0]), 2), [0, 3])


@every_recipe
def test_a_fit_keeps_its_probabilities_and_scores(recipe):
    model = fitted(recipe)
    np.testing.assert_allclose(model.probabilities_, model.predict_proba(X), atol=1e-3)
    np.testing.assert_allclose(model.scores_, model.score_samples(X), rtol=1e-2, atol=1e-3)
    assert model.score_samples(50 * X[1:2])[0] < np.median(model.scores_)


def test_the_verdict_and_the_evidence_follow_the_fit_and_survive_saving(tmp_path):
    model = DTC("auto").fit(X)
    assert max(model.k_evidence_, key=model.k_evidence_.get) == model.n_clusters_
    assert model.stability_.has_groups
    assert model.stability(X).score == pytest.approx(model.stability_.score, abs=0.01)
    model.save(tmp_path / "model.dtc")
    loaded = DTC.load(tmp_path / "model.dtc")
    assert (loaded.k_evidence_, loaded.stability_) == (model.k_evidence_, model.stability_)
    model.set_params(n_clusters=2).fit(np.random.default_rng(0).normal(size=(60, 32)))
    assert model.stability_.has_groups is False
    assert max(model.k_evidence_) == 15


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_normalize_takes_values_of_any_size(unit):
    expected = DTC(normalize=True).fit(X).labels_
    np.testing.assert_array_equal(DTC(normalize=True).fit(unit * X).labels_, expected)
