"""The paper's fits as a workflow runs them, against one plain process for each."""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dtc.recipes.paper.autoencoder import default_pool
from workflow.study.data.store import load_series
from workflow.study.speed.rows import Row, row, whole_process
from workflow.study.speed.timing import Run


def measure(
    series: list[Path],
    pools: list[int | None],
    metrics: list[str],
    trials: int,
    prepare: list[str],
    fit: list[str],
) -> Iterator[Row]:
    """`prepare` and `fit` are commands that take a fresh folder last; only `fit` is timed.

    Both sides run one job at a time. Hundreds of fits are their own repeats, so each runs once.
    """
    with TemporaryDirectory() as folder:
        whole_process(*prepare, folder)
        ours = whole_process(*fit, folder)
    plain = []
    for path, pool in zip(series, pools, strict=True):
        pool = pool or default_pool(load_series(path).shape[2])
        for metric, seed in itertools.product(metrics, range(trials)):
            plain.append(
                whole_process(
                    sys.executable, "-m", "workflow.study.speed.plain", path, pool, metric, seed
                )
            )
    total = Run(None, sum(run.seconds for run in plain), 0)
    case = f"paper recipe: {len(plain)} fits through the workflow"
    yield row(case, [ours], "plain layers, a process per fit", [total])
