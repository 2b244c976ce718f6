"""After each kind of edit, a dry run lists exactly the jobs that the edit affects."""

import os
import re
import shutil
import signal
import time

import numpy as np
import pandas as pd
import pytest

from dtc import DTC
from tests.checkout import OWN, Checkout, set_up_study, stock
from tests.servers import Servers
from workflow.study.data.store import Fit, load_dataset

SUMMARIES = {"score", "tabulate", "plot_figure4", "report_results"}
OWN_PAGE = {"cluster_file"}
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
    scores = table.set_index(["dataset", "method"])
    # The toy classes are plainly apart, and the MMS labels have nothing to do with the field.
    assert scores.ari["BeetleFly"][["hierarchical", "kshape", "multiscale"]].eq(1).all()
    assert scores.auc[OWN][["dtc", "multiscale"]].gt(0.95).all()
    assert scores.ari["MMS (simulated)"].max() < 0.4
    assert table.loc[0, ["published_auc", "pool"]].tolist() == [0.892, 8]
    assert r"R\&D 5\%" in (results / "table1.tex").read_text()
    page = (results / "report.html").read_text()
    assert page.count("data:image/png") == 2 and "R&amp;D 5%" in page and "BeetleFly_TRAIN" in page
    assert all((results / f"figure{n}.pdf").read_bytes().startswith(b"%PDF") for n in (3, 4))


def test_touching_moving_and_commenting_rerun_nothing(copy):
    for path in [*copy.folder.glob("dtc/**/*.py"), *copy.folder.glob("*.csv")]:
        path.touch()
    copy.append("workflow/study/data/store.py", "# A comment.\n")
    copy.replace(
        "workflow/study/data/store.py",
        '"""What one run of one method leaves for scoring."""',
        '"""Another docstring."""',
    )
    assert not copy.planned()


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("dtc/report/style", {"plot_figure3", "plot_figure4", "report_results"} | OWN_PAGE),
        (
            "dtc/recipes/transient/recipe",
            {"fit_recipe", "map_transient", "plot_figure3"} | SUMMARIES,
        ),
    ],
)
def test_an_edit_to_code(copy, module, rules):
    """test_wiring.py has the steps that other edits reach."""
    copy.append(f"{module}.py")
    planned = copy.planned()
    assert set(planned) == rules and planned["fit_recipe"] == ("fit_recipe" in rules)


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


def test_one_fewer_reruns_only_the_summaries(finished):
    assert set(finished.planned("--config", "datasets=MMS")) == SUMMARIES - {"score"}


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


def test_without_snakemakes_record_no_old_output_passes_for_current(copy):
    copy.replace("my series.csv", ",0\n", ",1\n")
    os.utime(copy.folder / "my series.csv", (0, 0))
    shutil.rmtree(copy.folder / ".snakemake")
    assert set(copy.planned()) >= {"prepare_file", "prepare_ucr"} | FITS | OWN_PAGE | SUMMARIES


def test_a_step_that_uses_something_undeclared_fails(copy):
    """A module, a file of the project, another job's output, and an input with no fingerprint."""
    uses = {
        "folders.py": "__import__('dtc.folders')",
        "ucr_ari.csv": "open('workflow/resources/ucr_ari.csv').close()",
        "truth.npz": "open('results/data/MMS/truth.npz').close()",
    }
    copy.append("workflow/steps/score/tabulate.py", "\n".join(["", *uses.values()]))
    copy.replace("workflow/rules/score.smk", "reads=[PUBLISHED], ", "")
    output = copy.run(
        "tabulate", "--cores", "1", "--set-resources", "tabulate:forked=0", fails=True
    )
    (named,) = re.findall("used (.*), which its rule does not declare", output)
    assert {name.rpartition("/")[2] for name in named.split(", ")} == {*uses, "paper_table1.csv"}


def test_table_1_is_the_librarys_paper_recipe(finished):
    results = finished.folder / "results"
    series = load_dataset(results / "data/BeetleFly/series.npz").values
    model = DTC(2, recipe="paper", metric="CID", pool=8, device="cpu").fit(series)
    fit = Fit.load(results / "fits/BeetleFly/dtc-CID-0.npz")
    np.testing.assert_array_equal(fit.soft, model.predict_proba(series))


def test_each_job_leaves_its_usage_and_asks_for_twice_that_memory(finished):
    plan = finished.run("--dry-run", "--forceall")
    jobs = re.findall(r"log: results/logs/(.*)\.log.*\n(?:.+\n)*?.*\bmem_mb=(\d+)", plan)
    assert len(jobs) == int(re.findall(r"^total +(\d+)", plan, re.MULTILINE)[0]) - 1
    for job, asked in jobs:
        used = pd.read_csv(finished.folder / f"results/usage/{job}.tsv", sep="\t")
        assert 2 * used.max_rss[0] <= int(asked), job


def kill_when(process, ready):
    deadline = time.monotonic() + 300
    while not ready():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def test_a_run_that_was_edited_and_killed_twice_equals_a_clean_one(copy, finished, servers):
    events, asked = (copy.folder / "my events.csv").read_text(), len(servers.downloads())
    copy.append("my events.csv", NEW_EVENT)
    again = ("all", "--cores", "3", "--rerun-incomplete")
    servers.fail("sdc", "stall", times=1, match="download")
    kill_when(copy.start(*again), servers.stalled.is_set)
    assert not list(copy.folder.glob(".cache/mms/*20161202*"))
    shutil.rmtree(copy.folder / ".snakemake/locks")  # as --unlock does
    (log := copy.folder / "results/logs/fit_paper/MMS/CID/0.log").unlink()
    kill_when(copy.start(*again), log.exists)
    assert {"20161202" in name for name in servers.downloads()[asked:]} == {True}
    copy.run("--unlock")
    assert not {"prepare_mms", "pretrain"} & set(copy.planned("--rerun-incomplete"))

    (copy.folder / "my events.csv").write_text(events)
    copy.configure(datasets=["MMS"])
    copy.run(*again)
    for name, table in finished.tables().items():
        rest = [line for line in table.splitlines() if not line.startswith(b"BeetleFly")]
        assert copy.tables()[name].splitlines() == rest
