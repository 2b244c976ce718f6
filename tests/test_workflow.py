"""Settings, failures, the other targets, and use from another folder."""

import re
from contextlib import nullcontext

import pandas as pd
import pytest
from snakemake.profiles import ProfileConfigFileParser

from dtc.errors import InputError
from tests.checkout import Checkout, stock
from tests.conftest import ROOT
from tests.servers import Servers, dead_sources
from tests.simulated import pulsed
from workflow.wiring.settings import load_settings


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "the project")


@pytest.fixture
def served(checkout, tmp_path):
    with Servers() as servers:
        stock(servers, tmp_path / "cdf")
        checkout.configure(sources=servers.sources, trials=1, metrics=["EUCL"])
        yield checkout


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"trails": 2}, r"unknown key trails \(did you mean trials"),
        ({"paper": {"schedule": {"rat": 1}}}, "unknown key paper.schedule.rat"),
        ({"metrics": ["CID", "EUCLID"]}, "metrics: 'EUCLID' is not one of"),
        ({"trials": 1.5}, "trials: 1.5 is not of type"),
        ({"normalize": "maybe"}, "normalize: 'maybe'"),
        ({"datasets": ["../x"]}, "cannot be used"),
        ({"files": {"=A1": {"path": "README.md"}}}, "cannot be used"),
        ({"files": {"mine": {"path": "absent.csv"}}}, "there is no file absent.csv"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        load_settings(given)


@pytest.mark.parametrize("off", [False, "False", "false", 0, "0", "no"])
def test_every_spelling_of_off(off):
    settings = load_settings({"normalize": off, "gpu": off})
    assert settings["normalize"] is False and settings["gpu"] is False


def test_settings_as_the_command_line_passes_them():
    given = {
        "datasets": "paper, MMS",
        "metrics": "cid",
        "window": {"length": "96"},
        "mirror": "null",
    }
    settings = load_settings(given)
    assert (len(settings["datasets"]), settings["metrics"]) == (13, ["CID"])
    assert (settings["window"], settings["mirror"]) == ({"length": 96, "seed": 0}, None)


def test_lint_is_clean_and_the_plans_are_the_papers(checkout):
    assert "good condition" in checkout.run("--lint")
    planned = checkout.planned("all", "demo", "speed", "--config", "speed={datasets: [Coffee]}")
    assert (planned["fit_paper"], planned["pretrain"], planned["fit_linkage"]) == (260, 65, 52)
    in_demo = {rule.removeprefix("demo_") for rule in planned if rule.startswith("demo_")}
    others = {rule for rule in planned if "demo" not in rule and "speed" not in rule}
    assert others - in_demo == {"fetch_events"} and planned["measure_speed"] == 10


def test_each_rule_has_its_own_description_and_downloads_stay_on_the_submit_host(checkout):
    checkout.append("Snakefile", "\nprint(*workflow._localrules, 'are local')")
    lines = checkout.run("--list").splitlines()
    local = next(line for line in lines if "are local" in line)
    fetching = {"fetch_ucr", "fetch_events", "fetch_backgrounds", "fetch_day", "demo_fetch_ucr"}
    assert fetching <= set(local.split()) and "fit_paper" not in local
    listed = [re.fullmatch(r"(?!demo_)\w+( \(.*\))?", line) for line in lines]
    descriptions = [match[1] for match in listed if match]
    assert all(descriptions) and len(set(descriptions)) == len(descriptions) > 40


def test_one_setting_sends_training_to_gpu_nodes_and_no_other_job_sees_a_gpu(checkout):
    plan = checkout.run("--dry-run", "-p", "--config", "gpu=fast", "datasets=Coffee", "trials=1")
    jobs = {
        job.split(":")[0]: job for job in re.split(r"\n(?:local)?rule ", plan) if "run_step" in job
    }
    asking = {rule for rule, job in jobs.items() if "gres=gpu:1" in job and "partition=fast" in job}
    seeing = {rule for rule, job in jobs.items() if "CUDA_VISIBLE_DEVICES= " not in job}
    assert asking == seeing == {"pretrain", "fit_paper", "fit_recipe"}


@pytest.mark.parametrize(
    ("age", "accounting", "command"),
    [(300, False, "squeue"), (120, True, "sacct"), (0, True, "sacct"), (120, False, None)],
)
def test_slurm_is_polled_by_a_command_that_remembers_ended_jobs(
    age, accounting, command, tmp_path, monkeypatch
):
    scripts = {"scontrol": f"echo 'MinJobAge = {age} sec'", "sacct": f"exit {int(not accounting)}"}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    refusal = nullcontext() if command else pytest.raises(SystemExit, match="MinJobAge=120")
    with refusal, (ROOT / "slurm/config.yaml").open() as profile:
        assert ProfileConfigFileParser().parse(profile)["slurm-status-command"] == command


def test_with_no_network_it_says_what_to_do(checkout):
    with dead_sources() as sources:
        checkout.configure(sources=sources | {"backoff": 0}, datasets=["Coffee"])
        output = checkout.run("all", "--cores", "2", fails=True)
    assert "mirror=DIR" in output and "Traceback" not in output
    assert "mirror=DIR" in (checkout.folder / "results/logs/fetch_ucr/Coffee.log").read_text()


def test_a_scan_of_a_time_range_and_its_captioned_report(served):
    assert "a scan needs" in served.run("scan", "--dry-run", fails=True)
    scan = ("scan", "--config", "scan={probe: mms1, start: 2016-12-01, end: 2016-12-04}")
    served.run(*scan, "--cores", "2")
    assert "score" in pd.read_csv(served.folder / "results/scan/candidates.csv")
    assert "skipped" in (served.folder / "results/scan/report.html").read_text().lower()
    served.run(*scan, "--report", "workflow.html")
    assert "not confirmed ones" in (served.folder / "workflow.html").read_text()
    longer = served.planned("scan", "--config", scan[2].replace("12-04", "12-06"))
    assert longer["scan_day"] == 3  # two new days, and the old last one, which gains a neighbour


def test_the_benchmark(served):
    served.run("benchmark", "--cores", "2", "--config", "datasets=[BeetleFly,Coffee]")
    folder = served.folder / "results/benchmark"
    scores = pd.read_csv(folder / "scores.csv").set_index(["method", "dataset"])
    assert (scores.ari["multiscale"] == 1).all() and (scores.seconds["kasba"] > 0).all()
    assert "CLUES-WEASEL (published)" in set(pd.read_csv(folder / "tests.csv").method)
    assert len(list(folder.glob("*.png"))) == 2
    again = ("benchmark", "--config", "datasets=[BeetleFly,Coffee]")
    assert served.planned(*again, "normalize=true")["benchmark_ours"] == 2
    served.replace("workflow/resources/ucr_groups.tsv", "Coffee\t", "Cocoa\t")
    assert served.planned(*again)["compare"] == 1


def test_check_events_reads_the_users_file_with_its_options(checkout):
    (checkout.folder / "windows.csv").write_text("")
    checkout.configure(files={"THEMIS": {"path": "windows.csv", "label_column": "is_fte"}})
    assert '"label_column": "is_fte"' in checkout.run("check_events", "--dry-run", "-p")


def test_unlabelled_series_from_another_folder_as_a_module(checkout, tmp_path):
    study = tmp_path / "my study"
    study.mkdir()
    pd.DataFrame(pulsed(24, 32)[0]).to_csv(study / "series.csv", index=False, header=False)
    settings = {
        "datasets": [],
        "files": {"mine": {"path": "series.csv"}},
        "trials": 1,
        "metrics": ["COR"],
    }
    (study / "Snakefile").write_text(
        f"module dtc:\n    snakefile: {str(checkout.folder / 'Snakefile')!r}\n"
        f"    config: {settings}\n\nuse rule * from dtc as dtc_*\n"
    )
    checkout.run("dtc_all", "--cores", "2", "-s", str(study / "Snakefile"), "-d", str(study))
    table = pd.read_csv(study / "results/table1.csv")
    assert len(table) == 4 and table.auc.isna().all() and (table.k == 2).all()
    assert len(pd.read_csv(study / "results/clusters/mine/labels.csv")) == 24
    assert not (checkout.folder / "results").exists()
    assert checkout.planned("-d", str(study), "--config", "datasets=Coffee")["fit_paper"] == 20
