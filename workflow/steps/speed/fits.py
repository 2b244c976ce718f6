"""The paper's fits as a workflow runs them, against one plain process for each."""

import itertools
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dtc.recipes.paper.autoencoder import default_pool
from workflow.study.data.store import load_series
from workflow.study.speed.rows import Row, row, whole_process, writes_rows
from workflow.study.speed.timing import Run
from workflow.wiring.imports import ROOT

SNAKEMAKE = (sys.executable, "-m", "snakemake")
PLAIN = (sys.executable, "-m", "workflow.study.speed.plain")


@writes_rows
def run(series: list[Path], pools: list[int | None], config: dict[str, Any]) -> Iterator[Row]:
    """Both sides run one job at a time. The many fits are their own repeats, so each runs once."""
    ours, plain = _through_workflow(series, config), []
    for path, pool in zip(series, pools, strict=True):
        pool = pool or default_pool(load_series(path).shape[2])
        for metric, seed in itertools.product(config["metrics"], range(config["trials"])):
            plain.append(whole_process(*PLAIN, path, pool, metric, seed))
    total = Run(None, sum(each.seconds for each in plain), 0)
    case = f"paper recipe: {len(plain)} fits through the workflow"
    yield row(case, [ours], "plain layers, a process per fit", [total])


def _through_workflow(series: list[Path], config: dict[str, Any]) -> Run:
    """The `paper_fits` target, in a fresh folder that holds only the prepared series."""
    with TemporaryDirectory() as folder:
        for path in series:
            data = Path(folder, "results", "data", path.parent.name)
            data.mkdir(parents=True)
            shutil.copy(path, data)
        settings = Path(folder, "settings.json")
        settings.write_text(json.dumps(config | {"datasets": [p.parent.name for p in series]}))
        places = (
            "--snakefile",
            ROOT / "Snakefile",
            "--directory",
            folder,
            "--configfile",
            settings,
        )
        rules = ("--allowed-rules", "pretrain", "fit_paper", "paper_fits")
        return whole_process(*SNAKEMAKE, "paper_fits", "--cores", 1, *places, *rules)
