"""Paths, and the functions that say which files a job needs."""

import json
import re
import sys
from functools import cache, partial
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from dtc.errors import InputError
from workflow.study.scan_plan import plan_scan
from workflow.wiring.fingerprints import contents, mirrored
from workflow.wiring.jobs import ENVIRONMENT, RUN, needs, recipe, step_params
from workflow.wiring.settings import RESOURCES, ROOT, read_resource

OUT = config["outdir"]
FILES = config["files"]
TRIALS = range(config["trials"])
EVENTS = config["events"] or RESOURCES / "events.csv"
PUBLISHED = RESOURCES / "paper_table1.csv"
POOLS = {row["dataset"]: int(row["pool"]) for row in read_resource(PUBLISHED.name) if row["pool"]}
SOURCES = {key: config[key] for key in ("mirror", "cache", "sources")}
# The demo's mirror is the output of a rule, which its fetch jobs wait for.
MADE_MIRROR = [config["mirror"]] if config.get("made_mirror") else []
MIRROR = None if MADE_MIRROR else config["mirror"]
OWN_NAME = "|".join(map(re.escape, FILES)) or "(?!)"
UCR_NAME = rf"(?!(?:MMS|{OWN_NAME})/)[^/]+"
PAPER_SETS = [name for name in config["datasets"] if name not in FILES]
UCR_SETS = [name for name in PAPER_SETS if name != "MMS"]
SPEED_PARTS = ["layers", "fits", "sets", "command", "scale"]

DEVICE = "cuda" if config["gpu"] else "cpu"
GPU = {"gres": "gpu:1"} if config["gpu"] else {}
GPU |= {"slurm_partition": config["gpu"]} if isinstance(config["gpu"], str) else {}

in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
step = partial(step_params, "python" if in_conda else sys.executable)

# Servers block parallel downloads, and timings disturb each other. --resources overrides these.
for resource, most in {"downloads": 2, "stopwatch": 1}.items():
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, most)


wildcard_constraints:
    dataset="[^/]+",
    metric="[A-Z]+",
    trial=r"\d+",
    recipe="multiscale|transient",
    detector="window_std|matched_filter",
    day=r"\d{4}-\d\d-\d\d",


def log_file(job):
    return f"{OUT}/logs/{job}.log"


def usage_file(job):
    return f"{OUT}/usage/{job}.tsv"


def seed(wildcards):
    return int(wildcards.trial)


def series(wildcards):
    """The series to fit. A user's file that may lack labels first has its clusters counted."""
    entry = FILES.get(wildcards.dataset)
    labelled = entry and str(entry.get("label_column", "none")).lower() != "none"
    known = not entry or labelled or "n_clusters" in entry
    return f"{OUT}/data/{wildcards.dataset}/{'series' if known else 'counted'}.npz"


def estimator(name, random_state=0):
    settings = {"recipe": name, "device": DEVICE, "random_state": random_state}
    return settings | ({"normalize": config["normalize"]} if name == "multiscale" else {})


def own_recipe(wildcards):
    return "transient" if FILES[wildcards.dataset].get("events") else "multiscale"


def own_layout(wildcards):
    entry = FILES[wildcards.dataset]
    return {key: entry[key] for key in entry if key not in ("path", "n_clusters", "events")}


def mms_inputs(wildcards):
    if config["mms"] == "injected":
        return {"raw": f"{OUT}/raw/backgrounds"}
    return {"raw": f"{OUT}/raw/events", "events": ancient(EVENTS)}


def raw_inputs(wildcards):
    mms = list(mms_inputs(wildcards).values()) if "MMS" in config["datasets"] else []
    own = [ancient(entry["path"]) for entry in FILES.values()]
    return expand(f"{OUT}/raw/ucr/{{dataset}}", dataset=UCR_SETS) + mms + own


def fits(wildcards):
    """Every run of every method on one data set."""
    runs = ["dtc-{metric}-{trial}", "disjoint-{metric}-{trial}", "hierarchical-{metric}"]
    runs += ["kshape-{trial}", "multiscale-{trial}"]
    if wildcards.dataset == "MMS" or FILES.get(wildcards.dataset, {}).get("events"):
        runs += ["transient-{trial}", "window_std", "matched_filter"]
    names = (run.format(metric=m, trial=t) for run in runs for m in config["metrics"] for t in TRIALS)
    return [f"{OUT}/fits/{wildcards.dataset}/{name}.npz" for name in dict.fromkeys(names)]


def figure3_fit(wildcards):
    """The first trial under CID, the paper's best metric on MMS, or else under the first metric."""
    metric = "CID" if "CID" in config["metrics"] else config["metrics"][0]
    return f"{OUT}/fits/MMS/dtc-{metric}-0.npz"


def figure3_inputs(wildcards):
    if "MMS" not in config["datasets"]:
        return {}
    return {"figure3": f"{OUT}/figure3.png", "maps": heatmap_inputs(wildcards)}


def heatmap_inputs(wildcards):
    data = [f"{OUT}/data/MMS/{name}.npz" for name in ("series", "truth")]
    return data + [f"{OUT}/maps/{name}.npz" for name in ("paper", "transient")]


@cache
def scan_days():
    try:
        return plan_scan(config["scan"])
    except InputError as error:
        sys.exit(f"Error in the config: {error}")


def scan_day(wildcards):
    return scan_days()[wildcards.day]


def scan_files(wildcards):
    files = scan_day(wildcards).files
    return [f"{OUT}/raw/days/{wildcards.day}"] if files is None else list(map(str, files))


def scanned_days(wildcards):
    return [f"{OUT}/scan/days/{day}.npz" for day in scan_days()]


def prepared(names):
    return [f"{OUT}/data/{name}/series.npz" for name in names]


def speed_inputs(wildcards):
    names = {"fits": PAPER_SETS, "sets": config["speed"]["datasets"]}.get(wildcards.part)
    return {"series": prepared(names)} if names else {}


def speed_modules(wildcards):
    by_name = {"fits": ["workflow.steps.fit_paper", "workflow.study.speed.plain"], "layers": []}
    by_name["command"] = ["dtc.cli.main", *recipe("multiscale")]
    return [f"workflow.study.speed.{wildcards.part}", *by_name.get(wildcards.part, recipe("multiscale"))]


def speed_options(wildcards):
    if wildcards.part != "fits":
        cap = {"cap": config["speed"]["cap"]} if wildcards.part == "sets" else {}
        return {"repeats": config["speed"]["repeats"]} | cap
    # This workflow again, on one core, in a fresh folder that the step names last.
    paths = {key: config[key] for key in ("mirror", "cache", "events") if config[key]}
    given = {key: Path(path).expanduser().resolve() for key, path in paths.items()}
    given |= {key: json.dumps(config[key]) for key in ("metrics", "trials", "mms", "window", "sources")}
    words = [f"{key}={value}" for key, value in (given | {"datasets": ",".join(PAPER_SETS)}).items()]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    rest = ["--cores", "1", "--config", *words, "--directory"]
    return {
        "pools": [POOLS.get(name) for name in PAPER_SETS],
        "metrics": config["metrics"],
        "trials": config["trials"],
        "prepare": [*snakemake, "paper_data", *rest],
        "fit": [*snakemake, "paper_fits", *rest],
    }
