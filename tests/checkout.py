"""A copy of the project to edit and run, and a small study for it."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import yaml

from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import format_utc, parse_utc
from tests.conftest import ROOT
from tests.servers import toy_splits
from tests.simulated import pulsed, waves

OWN = "R&D 5%"
TABLES = ("table1.csv", "ablation.csv", f"clusters/{OWN}/labels.csv")
# The toy sets take less time in plain Python than aeon's functions take to compile.
VARIABLES = {"NUMBA_DISABLE_JIT": "1"}
# Importing Snakemake is half of a dry run, so one process does that and forks for each run.
LAUNCHER = """
import json, os, sys
import snakemake.cli

for folder, words, variables, output in map(json.loads, sys.stdin):
    if not os.fork():
        os.chdir(folder)
        os.environ.update(variables)
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
        os.dup2(1, 2)
        snakemake.cli.main(words)
    print(os.wait()[1], flush=True)
"""


@cache
def launcher():
    """It ends with this process, which closes its input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-P", "-c", LAUNCHER], text=True, **pipes)


class Checkout:
    def __init__(self, folder, source=ROOT):
        """`source` is the project, or another checkout with its results."""
        self.folder, self.output = folder, folder.with_suffix(".out")
        if source != ROOT:
            shutil.copytree(source, folder)
            return
        for name in ("dtc", "workflow", "envs", "slurm", "profiles"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)

    def _call(self, words):
        study = ["--configfile", "study.yaml"] * (self.folder / "study.yaml").exists()
        return [*words, *study], VARIABLES | {
            "XDG_CACHE_HOME": str(self.folder.parent / "user cache")
        }

    def start(self, *words):
        """A run in a session of its own, which can be killed with all its jobs."""
        words, variables = self._call(words)
        with self.output.open("w") as output:
            return subprocess.Popen(
                [sys.executable, "-m", "snakemake", *words],
                cwd=self.folder,
                env=os.environ | variables,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def run(self, *words, fails=False):
        request = [str(self.folder), *self._call(words), str(self.output)]
        print(json.dumps(request), file=launcher().stdin, flush=True)
        assert bool(int(launcher().stdout.readline())) == fails, self.output.read_text()
        return self.output.read_text()

    def planned(self, *words):
        """How many jobs of each rule a dry run lists."""
        counts = dict(re.findall(r"^(\w+) +(\d+)$", self.run("--dry-run", *words), re.MULTILINE))
        return Counter({rule: int(n) for rule, n in counts.items() if rule not in ("all", "total")})

    def replace(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def append(self, name, text="\nEDITED = True\n"):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def configure(self, **settings):
        path = self.folder / "study.yaml"
        before = yaml.safe_load(path.read_text()) if path.exists() else {}
        path.write_text(yaml.safe_dump(before | settings))

    def tables(self, names=TABLES):
        return {name: (self.folder / "results" / name).read_bytes() for name in names}


def stock(servers, folder):
    """Two toy sets under UCR names, and a few simulated minutes on each of two days."""
    servers.add_ucr("BeetleFly", *toy_splits())
    servers.add_ucr("Coffee", *toy_splits(seed=1))
    for day in (1, 2):
        time = parse_utc(f"2016-12-0{day}T10:00:00") + np.arange(9600) * 62_500_000
        write_cdf(folder, time, turbulence(9600, 16, np.random.default_rng(day)))
    servers.add_cdf(*folder.rglob("*.cdf"))


def write_shard(folder, number, odd=False):
    """Forty series of two rhythms, of which the last may be a lone spike. Returns their groups."""
    series, truth = waves([20, 20], length=48, seed=number)
    if odd:
        series[-1] = 40 * (np.arange(48) == 9)
    folder.mkdir(parents=True, exist_ok=True)
    shard = pd.DataFrame(series[:, 0], [f"m{row}" for row in range(40)]).add_prefix("t")
    shard.to_csv(folder / f"part {number}.csv", index_label="id")
    return truth


def set_up_study(checkout, servers):
    """One UCR set, MMS windows from an event list, and a user's file."""
    start = parse_utc("2016-12-01T10:01:00")
    times = [format_utc(start + 30 * 10**9 * index) for index in range(12)]
    events = pd.DataFrame({"probe": "mms1", "centre_utc": times, "label": [0, 1] * 6})
    events.to_csv(checkout.folder / "my events.csv", index=False)
    values, labels = pulsed(16, 32)
    own = pd.DataFrame(values).add_prefix("x").assign(label=labels)
    own.to_csv(checkout.folder / "my series.csv", index=False)
    checkout.configure(
        datasets=["BeetleFly", "MMS"],
        metrics=["CID"],
        trials=1,
        files={OWN: {"path": "my series.csv", "label_column": "label"}},
        events="my events.csv",
        window={"length": 96},
        bootstrap={"samples": 50, "permutations": 50},
        sources=servers.sources,
    )
