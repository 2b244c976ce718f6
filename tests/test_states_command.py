import numpy as np
import pandas as pd
import pytest

from dtc import States
from dtc.cli.main import main
from dtc.errors import InputError
from tests.test_states import simulated, timed
from workflow.steps.states import benchmark, compare
from workflow.wiring.settings import load_settings

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def log(tmp_path):
    x, truth = simulated("level", [0, 1, 0])
    frame = timed(x + 20 * truth).rename(HOSTILE).rename_axis("time").to_frame()
    frame.assign(label=truth).to_csv(tmp_path / "log.csv")
    return tmp_path / "log.csv"


def test_segments_are_in_the_files_own_times(log, tmp_path):
    assert main(["states", str(log), "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/segments.csv").read_text().splitlines() == [
        "start,end,state",
        "2024-03-01 00:00:00,2024-03-01 00:08:19,0",
        "2024-03-01 00:08:20,2024-03-01 00:16:39,1",
        "2024-03-01 00:16:40,2024-03-01 00:24:59,0",
    ]
    assert States.load(tmp_path / "out/model.dtc").channels_ == (HOSTILE,)


def test_the_page_says_what_was_found(log, tmp_path):
    assert main(["states", str(log), "--out", str(tmp_path / "out")]) == 0
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "2 states and 2 changes" in page and "ARI 1.00" in page


@pytest.mark.parametrize("options", [["--min-duration", "soon"], ["--min-duration", "2h"]])
def test_a_bad_duration_writes_nothing(log, tmp_path, capsys, options):
    assert main(["states", str(log), "--out", str(tmp_path / "out"), *options]) == 1
    assert "dtc: error" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_magnetosphere_and_magnetosheath_part(shared):
    (file,) = (shared / "mms/cdf").glob("*20151016130524*")
    table = States().fit(file).segments_
    assert table["state"].tolist()[:2] == [0, 1]
    # B_L turns from +37 nT to below zero between 13:05:44 and 13:05:47.
    assert abs(table["start"][1] - pd.Timestamp("2015-10-16 13:05:45Z")).total_seconds() < 3


def test_the_benchmark_table_sets_a_third_apart(tmp_path):
    x, truth = simulated("level", [0, 1], length=200)
    states = {"a/state": truth, "b/state": truth, "c/state": 0 * truth}
    np.savez(tmp_path / "T.npz", **states, **{f"{name}/x": x + 9 * truth for name in "abc"})
    (tmp_path / "p.csv").write_text("benchmark,recording,method,covering,ami\nT,c,P,0.25,\n")
    benchmark.run(tmp_path / "T.npz", 2, tmp_path / "T.csv")
    compare.run([tmp_path / "T.csv"], tmp_path / "all.csv", [tmp_path / "p.csv"])
    found = pd.read_csv(tmp_path / "all.csv").set_index(["recordings", "method"])["covering"]
    assert found["all", "dtc"] == pytest.approx(2.5 / 3, abs=1e-3)
    assert (found["held out", "dtc"], found["held out", "P"]) == (0.5, 0.25)


def test_an_entry_that_asks_for_states_is_no_data_set(log):
    settings = load_settings({"files": {"pump": {"path": str(log), "states": True}}})
    assert settings["recordings"]["pump"]["path"] == str(log)
    assert "pump" not in [*settings["files"], *settings["datasets"]]
    with pytest.raises(InputError, match="n_states cannot be used"):
        load_settings({"files": {"pump": {"path": str(log), "n_states": 2}}})


def test_predict_takes_a_model_of_states(log, tmp_path):
    fit, new = tmp_path / "fit", tmp_path / "new"
    assert main(["states", str(log), "--out", str(fit)]) == 0
    assert main(["predict", str(fit), str(log), "--out", str(new)]) == 0
    assert (new / "segments.csv").read_text() == (fit / "segments.csv").read_text()
    assert main(["predict", str(fit), str(log), "--out", str(fit)]) == 1
