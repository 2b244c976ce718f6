"""After each kind of edit, a dry run lists exactly the jobs that the edit affects."""

import os
import signal
import time

import pandas as pd
import pytest

from tests.checkout import OWN, Checkout, set_up_study, stock
from tests.servers import Servers

SUMMARIES = {"score", "tabulate", "plot_figure4", "report_results"}
OWN_PAGE = {"save_model", "explain_clusters", "report_clusters"}
FITS = {"pretrain", "fit_paper", "fit_linkage", "fit_kshape", "fit_recipe"}
FIGURE3 = {"map_paper", "map_transient", "plot_figure3"}
NEW_EVENT = "mms1,2016-12-02T10:05:00Z,1\n"


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with Servers() as running:
        stock(running, tmp_path_factory.mktemp("cdf"))
        yield running


@pytest.fixture(scope="module")
def finished(servers, tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("first") / "a path with spaces")
    set_up_study(checkout, servers)
    checkout.run("all", "--cores", "2")
    return checkout


@pytest.fixture
def copy(finished, tmp_path):
    return Checkout(tmp_path / "moved", finished.folder)


def test_the_outputs(finished):
    results = finished.folder / "results"
    table = pd.read_csv(results / "table1.csv")
    columns = "dataset,method,metric,auc,auc_low,auc_high,auc_hard,ari,nmi,published_auc"
    assert list(table)[:10] == columns.split(",")
    assert list(table.dataset.unique()) == ["BeetleFly", "MMS (simulated)", OWN]
    assert set(table.method[table.dataset == OWN]) == {
        "dtc",
        "hierarchical",
        "kshape",
        "multiscale",
    }
    assert {"transient", "window_std", "matched_filter"} <= set(table.method)
    assert table.auc.between(0.5, 1).all()
    assert table.loc[0, ["published_auc", "pool"]].tolist() == [0.892, 8]
    assert r"R\&D 5\%" in (results / "table1.tex").read_text()
    page = (results / "report.html").read_text()
    assert page.count("data:image/png") == 2 and "R&amp;D 5%" in page and "BeetleFly_TRAIN" in page
    assert all((results / f"figure{n}.pdf").read_bytes().startswith(b"%PDF") for n in (3, 4))


def test_touching_moving_and_commenting_rerun_nothing(copy):
    for path in [*copy.folder.glob("dtc/**/*.py"), *copy.folder.glob("*.csv")]:
        path.touch()
    copy.append("dtc/model/metrics.py", "# A comment.\n")
    copy.replace("dtc/model/metrics.py", '"""Eq. 3."""', '"""Another docstring."""')
    assert not copy.planned()


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("dtc/report/style", {"plot_figure3", "plot_figure4", "report_results"}),
        ("workflow/study/scoring/summary", SUMMARIES),
        (
            "dtc/model/metrics",
            {"fit_paper", "fit_linkage", "fit_recipe"} | FIGURE3 | OWN_PAGE | SUMMARIES,
        ),
        ("dtc/recipes/paper/training", {"fit_paper", "map_paper", "plot_figure3"} | SUMMARIES),
        ("dtc/recipes/multiscale/recipe", {"fit_recipe"} | OWN_PAGE | SUMMARIES),
        (
            "dtc/recipes/transient/recipe",
            {"fit_recipe", "map_transient", "plot_figure3"} | SUMMARIES,
        ),
    ],
)
def test_an_edit_to_code(copy, module, rules):
    copy.append(f"{module}.py")
    planned = copy.planned()
    assert set(planned) == rules
    if "/recipe" in module:
        assert planned["fit_recipe"] == (1 if "transient" in module else 3)


@pytest.mark.parametrize(
    ("setting", "fits", "others"),
    [
        ("bootstrap={samples: 60}", {}, set()),
        ("normalize=true", {"fit_recipe": 3}, OWN_PAGE),
        ("paper={schedule: {rate: 0.05}}", {"fit_paper": 3}, {"map_paper", "plot_figure3"}),
        ("trials=2", {"pretrain": 3, "fit_paper": 3, "fit_kshape": 3, "fit_recipe": 4}, set()),
        ("metrics=[CID,COR]", {"fit_paper": 3, "fit_linkage": 3}, set()),
        ("datasets=[BeetleFly,MMS,Coffee]", dict.fromkeys(FITS, 1), {"fetch_ucr", "prepare_ucr"}),
    ],
)
def test_a_changed_setting(finished, setting, fits, others):
    planned = finished.planned("--config", setting)
    assert {rule: planned[rule] for rule in FITS & set(planned)} == fits
    assert set(planned) - FITS == SUMMARIES | others


def test_one_fewer_reruns_only_the_summaries_which_then_lack_it(copy):
    copy.configure(datasets=["MMS"])
    assert set(copy.planned()) == SUMMARIES - {"score"}
    copy.run("all", "--cores", "2")
    assert b"BeetleFly" not in copy.tables()["table1.csv"]


@pytest.mark.parametrize(
    ("setting", "fetch"),
    [
        (None, "fetch_events"),
        ("window={length: 64}", "fetch_events"),
        ("mms=injected", "fetch_backgrounds"),
    ],
)
def test_an_mms_edit_reruns_no_other_data_set(copy, setting, fetch):
    if not setting:
        copy.append("my events.csv", NEW_EVENT)
    planned = copy.planned(*(["--config", setting] if setting else []))
    assert set(planned) == {fetch, "prepare_mms", "detect"} | FITS | FIGURE3 | SUMMARIES
    assert planned["fit_paper"] == planned["score"] == 1


def test_a_users_file_is_known_by_its_contents_even_if_it_looks_old(copy):
    copy.replace("my series.csv", ",0\n", ",1\n")
    os.utime(copy.folder / "my series.csv", (0, 0))
    planned = copy.planned()
    assert set(planned) == {"prepare_file"} | FITS | OWN_PAGE | SUMMARIES
    assert planned["fit_paper"] == 1


def kill_when(process, ready):
    deadline = time.monotonic() + 300
    while not ready():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def test_an_edited_run_equals_a_clean_one_that_was_killed_twice(copy, servers, tmp_path):
    copy.append("my events.csv", NEW_EVENT)
    asked = len(servers.downloads())
    copy.run("all", "--cores", "1")
    assert ["20161202" in name for name in servers.downloads()[asked:]] == [True]

    clean = Checkout(tmp_path / "clean")
    set_up_study(clean, servers)
    clean.append("my events.csv", NEW_EVENT)
    again = ("all", "--cores", "3", "--rerun-incomplete")
    servers.fail("zenodo", "stall", times=1, match="TEST.ts")
    kill_when(clean.start(*again), servers.stalled.is_set)
    assert not list(clean.folder.glob(".cache/ucr/*TEST.ts"))
    clean.run("--unlock")
    results = clean.folder / "results"
    kill_when(clean.start(*again), lambda: list(results.glob("logs/fit_paper/*/*.log")))
    weights = next(results.glob("logs/fit_paper/*/*.log")).parent.name
    pretrained = (results / "weights" / weights / "0.npz").stat().st_mtime_ns
    clean.run("--unlock")
    clean.run(*again)
    assert (results / "weights" / weights / "0.npz").stat().st_mtime_ns == pretrained
    assert clean.tables() == copy.tables()
