"""Paths, and the functions that say which files and settings a job needs."""

import re
from functools import cache, partial
from importlib.util import find_spec

from workflow.study.scan_plan import limits_of, plan_scan
from workflow.wiring.fingerprints import mirrored, stamp
from workflow.wiring.jobs import ENVIRONMENT, RUN, complete, needs, recipe, step_params
from workflow.wiring.settings import RESOURCES, checking_config, read_resource

OUT = config["outdir"]
DATA = f"{OUT}/data/{{dataset}}"
FITS = f"{OUT}/fits/{{dataset}}"
FILES, SHARDED = config["files"], config["sharded"]
TRIALS = range(config["trials"])
PAPER_SETS = [name for name in config["datasets"] if name not in FILES]
UCR_SETS = [name for name in PAPER_SETS if name != "MMS"]
EVENTS = config["events"] or RESOURCES / "events.csv"
PUBLISHED = RESOURCES / "paper_table1.csv"
POOLS = {row["dataset"]: int(row["pool"]) for row in read_resource(PUBLISHED.name) if row["pool"]}
DEVICE = "cuda" if config["gpu"] else "cpu"

step = partial(step_params, OUT)


wildcard_constraints:
    dataset="[^/]+",
    metric="[A-Z]+",
    trial=r"\d+",
    recipe="multiscale|transient",
    detector="window_std|matched_filter",
    day=r"\d{4}-\d\d-\d\d(?:_[^/]+)?",


def estimator(name, seed=0, device=DEVICE):
    """The settings of `DTC`. Every step that makes one takes them from here."""
    settings = {"recipe": name, "device": device, "random_state": seed}
    return settings | ({"normalize": config["normalize"]} if name == "multiscale" else {})


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def own_recipe(name):
    return "transient" if FILES[name].get("events") else "multiscale"


def prepared(names):
    return expand(f"{DATA}/series.npz", dataset=names)


def shown(path, caption, category="Paper"):
    """An output that `snakemake --report` gathers."""
    return report(f"{OUT}/{path}", caption=f"../report/{caption}.rst", category=category)


def seed(wildcards):
    return int(wildcards.trial)


def task(wildcards):
    """The series and, where no label or setting gives their number of clusters, the fit that does."""
    name, series = wildcards.dataset, {"series": PREPARED["series"].format(**wildcards)}
    entry = FILES.get(name)
    if not entry or "n_clusters" in entry or str(entry["layout"].get("label_column")).lower() != "none":
        return series
    is_that_fit = wildcards.get("recipe") == own_recipe(name) and wildcards.trial == "0"
    return series if is_that_fit else series | {"counted": f"{OUT}/fits/{name}/{own_recipe(name)}-0.npz"}


def fits(wildcards):
    """Every run of every method on one data set."""
    name = wildcards.dataset
    runs = ["dtc-{metric}-{trial}", "disjoint-{metric}-{trial}", "hierarchical-{metric}"]
    runs += ["kshape-{trial}", "multiscale-{trial}"]
    if name == "MMS" or FILES.get(name, {}).get("events"):
        runs += ["transient-{trial}", "window_std", "matched_filter"]
    runs = dict.fromkeys(expand(runs, metric=config["metrics"], trial=TRIALS))
    return [f"{OUT}/fits/{name}/{run}.npz" for run in runs]


@cache
def scan_days():
    with checking_config():
        return plan_scan(config["scan"])


def scan_day(wildcards):
    return scan_days()[wildcards.day]


def scan_files(wildcards):
    files = scan_day(wildcards).files
    return [f"{OUT}/raw/days/{wildcards.day}"] if files is None else list(map(str, files))


def shard_path(wildcards):
    return SHARDED[wildcards.dataset]["paths"][wildcards.shard]


def of_each_shard(pattern):
    return lambda w: expand(pattern, dataset=w.dataset, shard=SHARDED[w.dataset]["paths"])


def in_mirror(pattern):
    """Data that no archive serves are used where the mirror has them, and otherwise skipped."""
    return sorted(map(str, Path(config["mirror"]).glob(pattern))) if config["mirror"] else []
