import logging
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from dtc import DTC
from dtc.cli import running
from dtc.cli.cluster import without_guidance
from dtc.cli.main import main
from dtc.errors import InputError
from tests.conftest import ROOT
from tests.tables.samples import CLASSES, IDS, NAMES, X, bare, csv, long, wide
from workflow.steps.files import cluster as cluster_file
from workflow.steps.prepare import file as prepare_file

OUTPUTS = [
    "groupings.csv",
    "labels.csv",
    "model.dtc",
    "report.html",
    "suggestions.csv",
    "unusual.csv",
]


def dtc(*arguments):
    return main([str(argument) for argument in arguments])


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def labels(folder):
    return pd.read_csv(folder / "labels.csv", dtype={"id": str})


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    (folder / "data.csv").write_text(csv(wide(id=IDS, label=CLASSES)))
    assert dtc("cluster", folder / "data.csv", "-k", 3, "--out", folder / "out") == 0
    return folder


def test_cluster_writes_labels_a_model_and_a_report(fitted):
    table = labels(fitted / "out")
    assert list(contents(fitted / "out")) == OUTPUTS
    assert list(table) == ["id", "cluster", "p0", "p1", "p2"]
    assert list(table["id"]) == IDS
    assert adjusted_rand_score(CLASSES, table["cluster"]) == 1
    model = DTC.load(fitted / "out" / "model.dtc")
    np.testing.assert_array_equal(table["cluster"], model.labels_)
    np.testing.assert_allclose(table.iloc[:, 2:], model.predict_proba(X), atol=1e-5)


def test_both_commands_name_the_unusual_series_first(fitted, tmp_path):
    table = wide(id=IDS)
    table.iloc[5, 1:] *= 20
    (tmp_path / "odd.csv").write_text(csv(table))
    assert dtc("cluster", tmp_path / "odd.csv", "-k", 3, "--out", tmp_path / "fit") == 0
    assert dtc("predict", fitted / "out", tmp_path / "odd.csv", "--out", tmp_path / "new") == 0
    for folder in ("fit", "new"):
        unusual = pd.read_csv(tmp_path / folder / "unusual.csv", dtype={"id": str})
        assert list(unusual) == ["id", "score"]
        assert unusual["id"][0] == IDS[5]
        assert sorted(unusual["id"]) == sorted(IDS)
        assert unusual["score"].is_monotonic_increasing


def test_labels_and_layout_do_not_change_the_clusters(fitted, tmp_path):
    (tmp_path / "long.csv").write_text(csv(long(), sep=";", decimal=","))
    assert dtc("cluster", tmp_path / "long.csv", "-k", 3, "--out", tmp_path / "out") == 0
    assert contents(tmp_path / "out")["labels.csv"] == contents(fitted / "out")["labels.csv"]


def test_k_is_chosen_and_options_reach_the_model(fitted, tmp_path, caplog):
    options = ["--seed", 5, "--normalize", "--device", "CPU"]
    assert dtc("cluster", fitted / "data.csv", "--out", tmp_path, *options) == 0
    model = DTC.load(tmp_path / "model.dtc")
    assert (model.n_clusters, model.random_state, model.normalize) == ("auto", 5, True)
    assert "24 series × 40 steps; ids from column 'id'" in caplog.text
    assert "chosen from the data" in (tmp_path / "report.html").read_text("utf-8")


def test_predict_labels_new_series_as_the_fit_did(fitted, tmp_path):
    (tmp_path / "new.csv").write_text(csv(wide(id=IDS).iloc[[7, 2]]))
    assert dtc("predict", fitted / "out", tmp_path / "new.csv", "--out", tmp_path / "out") == 0
    expected = labels(fitted / "out").iloc[[7, 2]].reset_index(drop=True)
    pd.testing.assert_frame_equal(labels(tmp_path / "out"), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("cluster", "", "new.csv: the file is empty"),
        (
            "cluster",
            csv(wide(X[:, :2], NAMES[:2], id=IDS)),
            "new.csv: series of 2 step(s) are too short",
        ),
        ("cluster", csv(wide(X[[0, 1] * 10])), "new.csv: only 2 distinct series"),
        ("predict", csv(long().assign(more=-X.ravel())), "new.csv: these series have 2 channel(s)"),
        ("predict", csv(wide(id=IDS).assign(t0=np.inf)), "row 2, column 't0' holds an infinity"),
        ("predict", bare(wide(a=CLASSES * 0).head(1)), "--label-column 1"),
    ],
    ids=["empty", "short", "alike", "channels", "infinity", "hidden label"],
)
def test_a_failure_is_one_line_and_loses_nothing(fitted, tmp_path, capsys, command, text, message):
    (tmp_path / "new.csv").write_text(text)
    (tmp_path / "labels.csv").write_text("older")
    before = contents(tmp_path)
    extra = ["-k", 4] if command == "cluster" else [fitted / "out" / "model.dtc"]
    assert dtc(command, *extra, tmp_path / "new.csv", "--out", tmp_path) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError("disk full"), 1), (KeyboardInterrupt, 130)]
)
def test_no_output_is_replaced_unless_all_are_ready(fitted, monkeypatch, failure, status):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr("dtc.report.clusters_result.write_report", fail)
    before = contents(fitted / "out")
    assert dtc("cluster", fitted / "data.csv", "-k", 2, "--out", fitted / "out") == status
    assert contents(fitted / "out") == before


def test_outputs_never_replace_the_input_or_the_labels_of_a_fit(fitted, tmp_path, capsys):
    (tmp_path / "labels.csv").write_text(csv(wide()))
    assert dtc("cluster", tmp_path / "labels.csv", "--out", tmp_path) == 1
    assert dtc("cluster", fitted / "data.csv", "--out", tmp_path / "labels.csv" / "sub") == 1
    assert dtc("predict", fitted / "out", fitted / "data.csv", "--out", fitted / "out") == 1
    assert dtc("predict", fitted / "data.csv", fitted / "data.csv", "--out", tmp_path) == 1
    causes = ["replace the input", "needs a folder", "another kind of run", "dtc model"]
    for cause, line in zip(causes, capsys.readouterr().err.splitlines(), strict=True):
        assert cause in line


def test_the_estimators_errors_name_the_series(fitted, tmp_path, monkeypatch, capsys):
    def refuse(self, X, examples=None):
        raise InputError(f"series {str(X.ids[17])!r} is unfit")

    monkeypatch.setattr("dtc.clusterer.Clusterer.fit_encode", refuse)
    assert dtc("cluster", fitted / "data.csv", "--out", tmp_path) == 1
    assert "data.csv: series '007' is unfit" in capsys.readouterr().err


@pytest.mark.parametrize("bad", [["-k", "0"], ["-k", "2.5"], ["--recipe", "x"], ["--seed", "-1"]])
def test_bad_arguments_are_one_line(capsys, bad):
    with pytest.raises(SystemExit, match="2"):
        dtc("cluster", "data.csv", "--out", "out", *bad)
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "dtc", "cluster", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    assert "--label-column" in result.stdout
    assert not any(name in result.stderr for name in ("numpy", "pandas", "torch"))


def test_a_long_stage_shows_that_it_is_alive(monkeypatch, caplog):
    monkeypatch.setattr(running, "HEARTBEAT_SECONDS", 0.001)
    with caplog.at_level(logging.INFO, "dtc"), running.stage("Working"):
        while len(caplog.messages) < 2:
            time.sleep(0.001)
    assert caplog.messages[0] == "Working ..."
    assert caplog.messages[1].endswith(" s")


def test_the_workflows_steps_give_the_commands_labels_and_page(fitted, tmp_path):
    series, truth = tmp_path / "series.npz", tmp_path / "truth.npz"
    prepare_file.run("data.csv", fitted / "data.csv", {"id_column": 1}, 3, series, truth)
    cluster_file.run(series, truth, [], {}, tmp_path / "report.html")
    pd.testing.assert_frame_equal(labels(tmp_path), labels(fitted / "out"), atol=1e-5)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "3 clusters in data.csv" in page
    assert "ARI 1.00" in page


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (wide(names=[f"sensor{step}" for step in range(40)]), "a.csv: .*pass layout: wide"),
        (wide(id=IDS, label=["", *CLASSES[1:]]), "series '024' has no label"),
    ],
)
def test_the_workflows_errors_name_keys_of_the_config(tmp_path, frame, message):
    (tmp_path / "a.csv").write_text(csv(frame))
    with pytest.raises(InputError, match=message):
        prepare_file.run("a", tmp_path / "a.csv", {}, None, tmp_path / "s", tmp_path / "t")


def test_a_run_without_labels_loads_neither_scikit_learn_nor_matplotlib(tmp_path):
    np.save(tmp_path / "a.npy", X)
    script = "import sys; from dtc.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "cluster", tmp_path / "a.npy", "-o", tmp_path / "out"]
    loaded = subprocess.check_output(command, text=True).split()
    assert "numpy" in loaded and not {"torch", "sklearn", "matplotlib", "plotly"} & set(loaded)


def test_predict_streams_shards_and_keeps_the_most_unusual(fitted, tmp_path, monkeypatch):
    monkeypatch.setattr("dtc.report.predictions.MOST_KEPT", 5)
    for number, rows in enumerate(np.split(np.arange(len(X)), 3)):
        (tmp_path / f"{number}.csv").write_text(csv(wide(id=IDS).iloc[rows]))
    assert dtc("predict", fitted / "out", *sorted(tmp_path.iterdir()), "-o", tmp_path / "o") == 0
    pd.testing.assert_frame_equal(labels(tmp_path / "o"), labels(fitted / "out"), atol=1e-5)
    streamed, whole = (pd.read_csv(out / "unusual.csv") for out in (tmp_path / "o", fitted / "out"))
    np.testing.assert_allclose(streamed["score"], whole["score"][:5], atol=1e-3)


def test_a_guessed_label_column_is_named_beside_its_score(fitted, tmp_path, caplog):
    assert dtc("predict", fitted / "out", fitted / "data.csv", "--out", tmp_path) == 0
    assert "Against the labels in column 'label': ARI 1.00" in caplog.text


def test_the_page_can_repeat_the_command_with_other_guidance():
    words = ["cluster", "a b.csv", "--by=curve", "-k", "3", "--examples", "e.csv", "-o", "out"]
    assert without_guidance(words) == ["dtc", "cluster", "a b.csv", "-k", "3", "-o", "out"]


def test_a_folder_may_hold_the_outputs_of_its_own_run(tmp_path):
    for name, values in zip(IDS, X, strict=True):
        pd.DataFrame({"x": values}).to_csv(tmp_path / f"{name}.csv", index=False)
    for _ in range(2):
        assert dtc("cluster", tmp_path, "-k", 3, "--out", tmp_path / "out") == 0
        assert len(labels(tmp_path / "out")) == len(X)
