"""Saved models. The files in tests/models were written by format 1, and must open for ever."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from dtc import DTC
from dtc.errors import InputError
from dtc.files import write_arrays
from dtc.recipes import RECIPES
from tests.conftest import ROOT
from tests.simulated import pulsed

MODELS = ROOT / "tests" / "models"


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
    write_arrays(tmp_path / "model", header=json.dumps({"format": 2}))
    with pytest.raises(InputError, match="upgrade dtc"):
        DTC.load(tmp_path / "model")
