"""Paths, and the functions that say which files and settings a job needs."""

import re
import sys
from functools import cache, partial

from dtc.errors import InputError
from workflow.study.scan_plan import plan_scan
from workflow.wiring.jobs import ENVIRONMENT, RUN, needs, recipe, record_start, step_params, torch_needs
from workflow.wiring.settings import RESOURCES, read_resource

OUT = config["outdir"]
DATA = f"{OUT}/data/{{dataset}}"
LOGS = f"{OUT}/logs"
FILES = config["files"]
TRIALS = range(config["trials"])
PAPER_SETS = [name for name in config["datasets"] if name not in FILES]
UCR_SETS = [name for name in PAPER_SETS if name != "MMS"]
OWN_NAME = "|".join(map(re.escape, FILES)) or "(?!)"
EVENTS = config["events"] or RESOURCES / "events.csv"
PUBLISHED = RESOURCES / "paper_table1.csv"
POOLS = {row["dataset"]: int(row["pool"]) for row in read_resource(PUBLISHED.name) if row["pool"]}
DEVICE = "cuda" if config["gpu"] else "cpu"
RECORD_START = record_start()  # an input of each rule that has no other rule before it

step = partial(step_params, OUT)
cpu_needs = partial(torch_needs, False)
device_needs = partial(torch_needs, config["gpu"])


wildcard_constraints:
    dataset="[^/]+",
    metric="[A-Z]+",
    trial=r"\d+",
    recipe="multiscale|transient",
    detector="window_std|matched_filter",
    day=r"\d{4}-\d\d-\d\d(?:_mms\d)?",


def estimator(name, seed=0, device=DEVICE):
    """The settings of `DTC`. Every step that makes one takes them from here."""
    settings = {"recipe": name, "device": device, "random_state": seed}
    return settings | ({"normalize": config["normalize"]} if name == "multiscale" else {})


def own_recipe(name):
    return "transient" if FILES[name].get("events") else "multiscale"


def prepared(names):
    return expand(f"{DATA}/series.npz", dataset=names)


def shown(path, caption, category="Paper"):
    """An output that `snakemake --report` gathers."""
    return report(f"{OUT}/{path}", caption=f"../report/{caption}.rst", category=category)


def own_examples(wildcards):
    return [path for key, path in FILES[wildcards.dataset].items() if key == "examples"]


def own_layout(wildcards):
    entry = FILES[wildcards.dataset]
    return {key: entry[key] for key in entry if key not in ("path", "n_clusters", "events", "by", "examples")}


def seed(wildcards):
    return int(wildcards.trial)


def task(wildcards):
    """The series and, where no label or setting gives their number of clusters, the fit that does."""
    entry = FILES.get(wildcards.dataset)
    labelled = entry and str(entry.get("label_column", "none")).lower() != "none"
    known = not entry or labelled or "n_clusters" in entry
    paths = {"series": PREPARED["series"]} | ({} if known else {"counted": rules.fit_file.output.fit})
    return {name: path.format(**wildcards) for name, path in paths.items()}


def fits(wildcards):
    """Every run of every method on one data set."""
    name = wildcards.dataset
    runs = ["dtc-{metric}-{trial}", "disjoint-{metric}-{trial}", "hierarchical-{metric}"]
    runs += ["kshape-{trial}", "multiscale-{trial}"]
    if name == "MMS" or FILES.get(name, {}).get("events"):
        runs += ["transient-{trial}", "window_std", "matched_filter"]
    runs = dict.fromkeys(expand(runs, metric=config["metrics"], trial=TRIALS))
    # A user's file has its first trial already, unless the user guided that fit.
    unguided = name in FILES and FILES[name].get("by", "auto") == "auto" and "examples" not in FILES[name]
    saved = {f"{own_recipe(name)}-0": "saved"} if unguided else {}
    return [f"{OUT}/fits/{name}/{saved.get(run, run)}.npz" for run in runs]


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


def in_mirror(pattern):
    return sorted(map(str, Path(config["mirror"]).expanduser().glob(pattern))) if config["mirror"] else []


def scanned_days(wildcards):
    return [f"{OUT}/scan/days/{day}.npz" for day in scan_days()]
