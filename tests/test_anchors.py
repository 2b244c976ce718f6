"""What a multiscale model keeps of its series, and what it says of new ones. All are simulated."""

import pickle

import numpy as np
import pandas as pd
import pytest

from dtc import DTC
from dtc.cli.main import main
from dtc.recipes.multiscale import anchors
from tests.simulated import waves


def meters(n=120, seed=0):
    """Days of load in kW, of very different sizes, with a peak in the morning or the evening."""
    random, hours = np.random.default_rng(seed), np.arange(48)
    peak = np.exp(-(((hours - np.where(np.arange(n) % 2, 16, 38)[:, None]) / 3) ** 2))
    return random.lognormal(0, 0.5, (n, 1)) * (peak + random.exponential(0.15, (n, 48)))


def saved_shapes(path):
    """All that can be read from a model file as a series: rows, columns, and rebuilt anchors."""
    with np.load(path) as file:
        arrays = {name: file[name] for name in file if file[name].dtype.kind in "fi"}
    last = max(name for name in arrays if name.endswith(".axes"))  # that of the values
    axes, mean = arrays[last].astype(float), arrays[last.replace("axes", "mean")]
    offsets = arrays["state/anchors.latents"][:, -1 - axes.shape[1] : -1]
    directions = axes / np.linalg.norm(axes, axis=0).clip(1)
    shapes = [mean + offsets * arrays["state/anchors.spacing"][-1] @ directions.T]
    for array in arrays.values():
        for axis in np.flatnonzero(np.array(array.shape) == len(mean)):
            shapes.append(np.moveaxis(array, axis, -1).reshape(-1, len(mean)))
    shapes = np.concatenate(shapes)
    return shapes[shapes.std(axis=1) > 0]


@pytest.mark.parametrize("by", ["overall", "curve"])
@pytest.mark.parametrize("n", [12, 90])
def test_a_saved_model_gives_away_no_series(n, by, tmp_path):
    series = np.random.default_rng(0).normal(size=(n, 200))
    series[0] *= 6 if n > 50 else 2.5  # would dominate a mean, and a principal component
    series[1:4] = 0  # would add nothing to a mean
    frame = pd.DataFrame(series.T, pd.date_range("2024-01-01", periods=200)).add_prefix("s")
    model = DTC(2, by=by).fit(frame)
    model.save(tmp_path / "model.dtc")
    shared = (np.bincount(model.labels_, series.any(axis=1)) > 1)[model.labels_]
    own, shapes = series[shared & series.any(axis=1)], saved_shapes(tmp_path / "model.dtc")
    assert abs(np.corrcoef(own, shapes)[: len(own), len(own) :]).max() < 0.85
    np.testing.assert_array_equal(DTC.load(tmp_path / "model.dtc").predict(frame), model.labels_)


def test_a_saved_or_pickled_model_keeps_its_findings_and_not_its_sample(tmp_path):
    series = waves([15, 15, 15])[0]
    model = DTC(2, by="overall").fit(series)
    model.save(tmp_path / "model.dtc")
    assert series[0].tobytes() not in pickle.dumps(model)
    for copy in (DTC.load(tmp_path / "model.dtc"), pickle.loads(pickle.dumps(model))):
        assert copy.model_.sample is None
        assert (copy.stability_, copy.k_evidence_) == (model.stability_, model.k_evidence_)


@pytest.mark.parametrize("count", [1, 3, 4, 7, 8, 50])
def test_groups_hold_each_member_once_and_four_at_least(count):
    rows = np.random.default_rng(count).normal(size=(60, 5))
    groups = anchors._groups(rows, np.arange(5, 5 + count), 4)
    assert sorted(np.concatenate(groups)) == [*range(5, 5 + count)]
    assert all(min(count, 4) <= len(group) < 8 for group in groups)


@pytest.mark.parametrize("k", [2, "auto"])
def test_dead_meters_are_the_most_unusual_and_are_named(k, tmp_path, caplog):
    caplog.set_level("INFO")
    series = meters()
    series[:8] = 0
    frame = pd.DataFrame(series, pd.Index([f"m{i}" for i in range(120)], name="id"))
    frame.to_csv(data := tmp_path / "meters.csv")
    assert main(["cluster", str(data), "-k", str(k), "-o", str(tmp_path / "fit")]) == 0
    assert main(["predict", str(tmp_path / "fit"), str(data), "-o", str(tmp_path / "new")]) == 0
    for folder in ("fit", "new"):
        assert {*pd.read_csv(tmp_path / folder / "unusual.csv").id[:8]} == {*frame.index[:8]}
    assert caplog.text.count("8 series never change: 'm0', 'm1'") == 2


@pytest.mark.parametrize("recipe", ["multiscale", "transient"])
def test_series_in_other_units_are_called_unlike_the_fit(recipe, tmp_path):
    by = {"by": "overall"} if recipe == "multiscale" else {}
    DTC(2, recipe, **by).fit(meters()).save(tmp_path / "model.dtc")
    model = DTC.load(tmp_path / "model.dtc")
    for factor, words in ((1000, "1,000"), (0.001, "0.001")):
        with pytest.warns(UserWarning, match=f"unlike .* about {words} times as large"):
            model.predict(factor * meters())


def test_series_of_another_shape_are_called_unlike_the_fit():
    model = DTC(2, by="overall").fit(waves([20, 20], noise=0.1)[0])
    with pytest.warns(UserWarning, match="unlike .* mean little"):
        model.predict(np.random.default_rng(0).normal(size=(14, 96)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [12, 120])
def test_like_series_raise_no_alarm_nor_do_units_that_play_no_part(n):
    DTC(2).fit(meters(n)).predict(meters(14, seed=1))
    DTC(2, by="curve").fit(meters(n)).predict(1000 * meters(14, seed=1))
