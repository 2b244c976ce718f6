"""Saved models. The files in tests/models were written by releases, and must open for ever."""

import errno
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from dtc import DTC, States, storage, windows
from dtc.errors import InputError
from dtc.files import atomic, write_arrays, write_text
from dtc.recipes import RECIPES
from tests.conftest import ROOT
from tests.simulated import pulsed

MODELS = ROOT / "tests" / "models"
FORMAT_3 = ("overall", "changes", "cycle", "recurring", "period", "samples", "paper", "transient")


@pytest.mark.parametrize("recipe", RECIPES)
def test_format_1_opens_whole(recipe):
    model = DTC.load(MODELS / f"format1-{recipe}.dtc", device="cpu")
    expected = np.load(MODELS / "format1-expected.npz")
    assert (model.recipe, model.n_clusters_, model.random_state) == (recipe, 2, 7)
    np.testing.assert_array_equal(model.labels_, expected[f"{recipe}.labels_"])
    for method in ("predict_proba", "transform", "heatmap"):
        wanted = expected[f"{recipe}.{method}"]
        found = getattr(model, method)(expected["series"])
        np.testing.assert_allclose(found, wanted, atol=2e-3 * np.abs(wanted).max())


@pytest.mark.parametrize("name", ["guided", "changes", "paper", "transient"])
def test_format_2_opens_whole(name):
    model = DTC.load(MODELS / f"format2-{name}.dtc", device="cpu")
    expected = np.load(MODELS / "format2-expected.npz")
    assert model.ids_[0] == "s0" and model.times_[1] == np.datetime64("2024-01-02")
    assert model.cluster_names_ == (["calm", "pulse"] if name == "guided" else None)
    for method in ("predict_proba", "score_samples", "heatmap"):
        wanted = expected[f"{name}.{method}"]
        found = getattr(model, method)(expected["series"])
        np.testing.assert_allclose(found, wanted, atol=1e-2 * np.abs(wanted).max())


def test_format_2_states_open_whole():
    expected = np.load(MODELS / "format2-expected.npz")
    found = States.load(MODELS / "format2-states.dtc").predict(expected["recording"])
    assert (found == expected["states"]).mean() > 0.99


def format_3_series(name, arrays):
    """The simulated input of each file, from the arrays that are stored beside it."""
    hours = pd.date_range("2024-01-01", periods=960, freq="h", tz="Europe/Oslo")
    if name in ("period", "samples"):
        return pd.DataFrame(arrays["uneven"], columns=["id", "time", "value"]).astype({"id": int})
    if name in ("recurring", "states"):
        recording = pd.Series(arrays[name], hours)
        return windows(recording, "1d") if name == "recurring" else recording
    steps = 96 if name == "cycle" else 16
    return pd.DataFrame(arrays["meters"][:steps], hours[:steps]).add_prefix("m")


@pytest.mark.parametrize("name", FORMAT_3)
def test_format_3_opens_whole(name):
    model = DTC.load(MODELS / f"format3-{name}.dtc", device="cpu")
    expected = np.load(MODELS / "format3-expected.npz")
    series = format_3_series(name, expected)
    np.testing.assert_array_equal(model.predict(series), model.labels_)
    np.testing.assert_array_equal(next(iter(model.groupings_.values())), model.labels_)
    assert model.cluster_names_ == (["day", "night"] if name == "overall" else None)
    assert str(model.stability_ and model.stability_.kind) == expected[f"{name}.kind"]
    for method in ("predict_proba", "score_samples", "heatmap"):
        wanted = expected[f"{name}.{method}"]
        found = getattr(model, method)(series)
        np.testing.assert_allclose(found, wanted, atol=1e-2 * np.nanmax(np.abs(wanted)))


def test_format_3_states_open_whole():
    expected = np.load(MODELS / "format3-expected.npz")
    found = States.load(MODELS / "format3-states.dtc").predict(format_3_series("states", expected))
    assert (found == expected["states.predict"]).mean() > 0.99


def test_a_new_process_predicts_the_same(tmp_path):
    X = pulsed()[0]
    np.save(tmp_path / "x.npy", X)
    models = [DTC(np.int64(3), recipe, normalize=True).fit(X) for recipe in RECIPES]
    for model in models:
        model.save(tmp_path / model.recipe)
    script = (
        "import numpy as np; from dtc import DTC\n"
        f"np.save('q.npy', [DTC.load(name).predict_proba(np.load('x.npy')) for name in {RECIPES}])"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    expected = [model.predict_proba(X) for model in models]
    np.testing.assert_allclose(np.load(tmp_path / "q.npy"), expected, atol=1e-5)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_other_files_are_refused_by_name_and_run_no_code(tmp_path):
    whole = (MODELS / "format1-transient.dtc").read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty").touch()
    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap(tmp_path / "ran")))
    np.savez(tmp_path / "inner.npz", header=np.array([Trap(tmp_path / "ran")]))
    for name in ("cut", "empty", "pickle", "inner.npz"):
        with pytest.raises(InputError, match=f"{name}: cannot be opened"):
            DTC.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_says_to_upgrade(tmp_path):
    write_arrays(tmp_path / "model", header=json.dumps({"format": 4}))
    with pytest.raises(InputError, match="upgrade dtc"):
        DTC.load(tmp_path / "model")


def test_format_1_still_stretches_any_length_and_saves_in_todays_format(tmp_path):
    old = DTC.load(MODELS / "format1-paper.dtc")
    old.save(tmp_path / "model")
    series = np.load(MODELS / "format1-expected.npz")["series"]
    slower = np.repeat(series, 3, axis=-1)
    for model in (old, DTC.load(tmp_path / "model")):
        np.testing.assert_allclose(
            model.predict_proba(slower), old.predict_proba(series), atol=1e-5
        )
        assert (model.channels_, model.times_, len(model.ids_)) == ((), None, len(model.labels_))
    assert json.loads(str(np.load(tmp_path / "model")["header"]))["format"] == 3


def test_a_fitted_model_keeps_the_settings_that_it_was_fitted_with(tmp_path):
    X = 5 + 3 * pulsed()[0]
    model = DTC().fit(X)
    expected = model.predict_proba(X)
    model.set_params(normalize=True, recipe="paper").save(tmp_path / "model")
    for one in (model, DTC.load(tmp_path / "model")):
        np.testing.assert_array_equal(one.predict_proba(X), expected)


def test_another_kind_of_model_is_named(tmp_path):
    storage.write(tmp_path / "model", "Other", {"size": np.int64(3)}, {"weights": np.ones(3)})
    with storage.opened(tmp_path / "model", "Other") as (header, arrays):
        assert (header["size"], list(arrays)) == (3, ["weights"])
    with pytest.raises(InputError, match="saved by Other, not by DTC"):
        DTC.load(tmp_path / "model")


def test_the_next_run_clears_what_a_killed_one_left_but_not_what_is_being_written(tmp_path):
    script = (
        "import os; from dtc.files import atomic\nwith atomic('a.csv') as p: p.touch(); os._exit(9)"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    (abandoned,) = tmp_path.iterdir()
    with atomic(tmp_path / "b.csv") as running:
        running.touch()
        write_text(tmp_path / "c.csv", "")
        assert (abandoned.exists(), running.exists()) == (False, True)


def test_a_full_disk_names_the_file_and_keeps_the_older_one(tmp_path, monkeypatch):
    def full(path, *text, **options):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_text(tmp_path / "a.csv", "older")
    monkeypatch.setattr(type(tmp_path), "write_text", full)
    with pytest.raises(OSError, match=r"No space.*/a\.csv"), atomic(tmp_path / "a.csv") as partial:
        write_text(partial, "newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
