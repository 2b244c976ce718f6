"""The default recipe against its peers, on real sets."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workflow.study.baselines import peers
from workflow.study.data.store import load_task
from workflow.study.speed.ours import our_clusterer
from workflow.study.speed.rows import Row, row, writes_rows
from workflow.study.speed.timing import Clusterer, Run, capped_runs, warm_up

PEERS: dict[str, Clusterer] = {
    "aeon k-Shape": peers.kshape,
    "tslearn k-Shape": peers.kshape_tslearn,
    "aeon KASBA": peers.kasba,
    "WEASEL 2, PCA, k-means": peers.weasel,
}
FASTER_KSHAPE = "the faster k-Shape on each set"

log = logging.getLogger(__name__)


@writes_rows
def run(series: list[Path], estimator: dict[str, Any], repeats: int, cap: float) -> Iterator[Row]:
    """A repeat is a seed. A peer that passes `cap` counts at the cap for the seeds left."""
    methods = {"ours": our_clusterer(estimator)} | PEERS
    for clusterer in methods.values():
        warm_up(clusterer)
    seconds = {name: np.full((len(series), repeats), float(cap)) for name in methods}
    peak = 0.0
    for index, path in enumerate(series):
        for name, clusterer in methods.items():
            runs = capped_runs(
                clusterer, *load_task(path), range(repeats), cap if name in PEERS else 0
            )
            seconds[name][index, : len(runs)] = [run.seconds for run in runs]
            peak = peak if name in PEERS else max(peak, runs[-1].peak_mb)
        medians = (f"{name} {np.median(each[index]):.2f} s" for name, each in seconds.items())
        log.info("%s: %s", path.parent.name, ", ".join(medians))
    seconds[FASTER_KSHAPE] = np.minimum(seconds["aeon k-Shape"], seconds["tslearn k-Shape"])

    def as_runs(values: np.ndarray) -> list[Run]:
        return [Run(None, value, peak) for value in values]

    case, ours = f"default recipe: {len(series)} sets", seconds.pop("ours")
    for name, theirs in seconds.items():
        yield row(f"{case} in total", as_runs(ours.sum(axis=0)), name, as_runs(theirs.sum(axis=0)))
    theirs = seconds[FASTER_KSHAPE]
    middle = np.argsort(np.median(theirs, axis=1) / np.median(ours, axis=1))[(len(series) - 1) // 2]
    yield row(
        f"{case}, the one of median ratio",
        as_runs(ours[middle]),
        FASTER_KSHAPE,
        as_runs(theirs[middle]),
    )
