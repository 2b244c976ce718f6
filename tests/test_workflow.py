"""Settings, failures, the other targets, and use from another folder."""

import re
from contextlib import nullcontext
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from snakemake.profiles import ProfileConfigFileParser

from dtc import DTC
from dtc.data.dataset import Dataset
from dtc.errors import InputError
from tests.checkout import Checkout, stock, write_shard
from tests.conftest import ROOT
from tests.servers import Servers, dead_sources
from tests.simulated import pulsed, waves
from workflow.steps.benchmark import field
from workflow.steps.shards import fit as fit_shards
from workflow.study.archives.folders import find_shards
from workflow.study.data.samples import marked, merged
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
        ({"files": {"mine": {"n_clusters": 2}}}, "files.mine needs a path, or shards"),
        ({"files": {"mine": {"shards": "absent/*.csv"}}}, r"no file matches absent/\*.csv"),
        ({"files": {"mine": {"shards": "docs", "path": "run"}}}, "mine.path cannot be used"),
        ({"files": {"mine": {"path": "run", "n_states": 2}}}, "mine.n_states cannot be used"),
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
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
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
    assert "of the 3 days had none" in (served.folder / "results/scan/report.html").read_text()
    served.run(*scan, "--report", "workflow.html")
    assert "not confirmed ones" in (served.folder / "workflow.html").read_text()
    longer = served.planned("scan", "--config", scan[2].replace("12-04", "12-06"))
    assert longer["scan_day"] == 3  # two new days, and the old last one, which gains a neighbour


def test_the_benchmark(served):
    served.append("workflow/steps/benchmark/simulated.py", "\nSIZES = (40,)\n")
    served.append("workflow/steps/benchmark/simulated.py", "SMALL_GROUPS = ((60, 5),)\n")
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


def test_the_field_jobs(tmp_path):
    """Rhythms of any phase, which k-means cannot see; and a file that is refused."""
    series, truth = waves([20, 20])
    ids = [f"s{number}" for number in range(40)]
    pd.DataFrame(series[:, 0], ids).add_prefix("t").to_csv(tmp_path / "a.csv", index_label="key")
    (tmp_path / "b.csv").write_text("nothing\n")
    (tmp_path / "truth").mkdir()
    known = pd.DataFrame({"id": ids, "label": truth})[3:].sample(frac=1, random_state=0)
    known.to_csv(tmp_path / "truth/waves.csv", index=False)
    jobs = "job\tfile\toptions\tk\nwaves\ta.csv\t--id-column key\t2\nempty\tb.csv\t\t2\n"
    (tmp_path / "jobs.tsv").write_text(jobs)
    field.run([tmp_path], {"device": "cpu"}, 2, tmp_path / "field.csv", tmp_path / "field.md")
    scores = pd.read_csv(tmp_path / "field.csv").groupby("job").mean().drop(columns="seed")
    assert scores.loc["waves", ["k given", "best offered"]].eq(1).all()
    assert scores.loc["waves", "k-means, raw"] < 0.5 and scores.loc["empty"].eq(0).all()
    assert "| mean | 0.500 ± 0.000 |" in (tmp_path / "field.md").read_text()


def test_shards_keep_their_names_as_others_come(tmp_path):
    for name in ("2024/a.csv", "2025/a.csv", "2025/.a.csv.crc", "_SUCCESS"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [*find_shards(f"{tmp_path}/*4/*.csv")] == ["2024/a.csv"]
    for pattern in (f"{tmp_path}/*/*.csv", str(tmp_path)):
        assert [*find_shards(pattern)] == ["2024/a.csv", "2025/a.csv"]


def test_the_sample_of_shards_is_even_whatever_their_sizes_and_order():
    sizes = {"large": 18_000, "small": 2000}
    batches = [
        marked(Dataset(np.zeros((500, 1, 4)), np.arange(start, start + 500).astype(str)), name)
        for name, size in sizes.items()
        for start in range(0, size, 500)
    ]
    samples = [reduce(merged, order) for order in (batches, batches[::-1])]
    forward, backward = ({*zip(s.attributes[".shard"], s.ids, strict=True)} for s in samples)
    assert forward == backward and len(forward) == 5000
    assert sum(shard == "small" for shard, _ in forward) == pytest.approx(500, abs=60)


@pytest.mark.parametrize("kind", ["other periods", "uneven times"])
def test_shards_on_unlike_clocks_are_fitted_as_one_set(kind, tmp_path):
    """Meters whose shards start at other hours, and light curves that each have their own times."""
    random, rows = np.random.default_rng(0), []
    for shard, start in enumerate(pd.to_datetime(["2024-01-01 00:00", "2024-02-05 12:00"])):
        for series in range(20):
            if kind == "other periods":
                times = pd.date_range(start, periods=168, freq="h")
                values = 3.0 * (times.hour // 12 == series % 2)
            else:
                times = np.sort(random.uniform(0, 900, 100 + 30 * shard))
                values = np.sin(times * (2, 9)[series % 2] + series)
            values = values + random.normal(0, 0.1, len(times))
            rows.append(pd.DataFrame({"id": f"s{series}", "time": times, "value": values}))
        pd.concat(rows[-20:]).to_csv(tmp_path / f"{shard}.csv", index=False)
    fit_shards.run(f"{tmp_path}/*.csv", {}, {"n_clusters": 2}, tmp_path / "model.dtc")
    model = DTC.load(tmp_path / "model.dtc")
    labels = np.concatenate([model.predict(tmp_path / f"{shard}.csv") for shard in range(2)])
    assert adjusted_rand_score(np.arange(40) % 2, labels) == 1
    assert labels.tolist() == model.labels_.tolist()


def test_a_users_files_from_another_folder_and_then_as_a_module(checkout, tmp_path):
    """Unlabelled series, a recording, and shards, of which one comes later."""
    study = tmp_path / "my study"
    truth = [write_shard(study / "meters", number) for number in range(2)]
    pd.DataFrame(pulsed(24, 32)[0]).to_csv(study / "series.csv", index=False, header=False)
    steps = np.repeat([0, 9, 0], 200) + np.random.default_rng(0).normal(size=600)
    pd.DataFrame({"flow": steps}).to_csv(study / "log.csv", index=False)
    files = {
        "mine": {"path": "series.csv"},
        "pump": {"path": "log.csv", "states": True, "n_states": 2},
        "meters": {"shards": "meters/*.csv", "n_clusters": 2, "by": "overall"},
    }
    settings = {"datasets": [], "files": files, "trials": 1, "metrics": ["COR"]}
    (study / "Snakefile").write_text(
        f"module dtc:\n    snakefile: {str(checkout.folder / 'Snakefile')!r}\n"
        f"    config: {settings}\n\nuse rule * from dtc as dtc_*\n"
    )
    target = ("dtc_all", "--cores", "2", "-s", str(study / "Snakefile"), "-d", str(study))
    (study / "study.yaml").write_text(str(settings))
    checkout.run("all", "--cores", "2", "-d", str(study), "--configfile", str(study / "study.yaml"))
    table = pd.read_csv(study / "results/table1.csv")
    assert len(table) == 4 and table.auc.isna().all() and (table.k == 2).all()
    assert len(pd.read_csv(study / "results/clusters/mine/labels.csv")) == 24
    assert len(pd.read_csv(study / "results/states/pump/segments.csv")) == 3
    assert not (checkout.folder / "results").exists()

    truth.append(write_shard(study / "meters", 2, odd=True))
    assert set(checkout.planned(*target).items()) == {
        (f"dtc_{rule}", 1) for rule in ("label_shard", "gather_shards", "all")
    }
    checkout.run(*target)
    folder = study / "results/clusters/meters"
    labels, unusual = (pd.read_csv(folder / name) for name in ("labels.csv", "unusual.csv"))
    assert adjusted_rand_score(np.concatenate(truth)[:-1], labels.cluster[:-1]) == 1
    alone = DTC.load(folder / "model.dtc").predict(study / "meters/part 1.csv")
    assert labels.cluster[labels.shard == "part 1.csv"].tolist() == alone.tolist()
    assert unusual.loc[0, ["id", "shard"]].tolist() == ["m39", "part 2.csv"]
    assert "a sample of 120 of 120 series" in (folder / "report.html").read_text()
    write_shard(study / "meters", 0, odd=True)
    assert checkout.planned(*target)["dtc_label_shard"] == 1
    (study / "Snakefile").write_text(
        (study / "Snakefile").read_text().replace("'shards'", "'refit': 1, 'shards'")
    )
    refit = checkout.planned(*target)
    assert (refit["dtc_fit_shards"], refit["dtc_label_shard"], refit["dtc_fit_paper"]) == (1, 3, 0)
