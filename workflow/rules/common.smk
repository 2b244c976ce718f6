"""Paths, and the functions that say which files a job needs."""

import re
import sys
from functools import cache, partial

from snakemake.settings.types import DeploymentMethod

from dtc.errors import InputError
from dtc.scan.plan import plan_scan
from workflow.wiring.fingerprints import contents, mirrored
from workflow.wiring.jobs import ENVIRONMENT, RUN, needs, step_params
from workflow.wiring.settings import RESOURCES, read_resource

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
UCR_SETS = [name for name in config["datasets"] if name != "MMS" and name not in FILES]

DEVICE = "cuda" if config["gpu"] else "cpu"
GPU = {"gres": "gpu:1"} if config["gpu"] else {}
GPU |= {"slurm_partition": config["gpu"]} if isinstance(config["gpu"], str) else {}

in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
step = partial(step_params, "python" if in_conda else sys.executable)

# The servers block parallel downloads. --resources downloads=N overrides this.
if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", 2)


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


def estimator(recipe, random_state=0):
    settings = {"recipe": recipe, "device": DEVICE, "random_state": random_state}
    return settings | ({"normalize": config["normalize"]} if recipe == "multiscale" else {})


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


def prepared(names, part):
    return [f"{OUT}/data/{name}/{part}.npz" for name in names]
