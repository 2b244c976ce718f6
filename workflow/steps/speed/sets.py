"""The default recipe against aeon's and tslearn's k-Shape, on real sets."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dtc.estimator import DTC
from workflow.study.baselines.peers import kshape, kshape_tslearn
from workflow.study.data.store import load_task
from workflow.study.speed.rows import Row, row, writes_rows
from workflow.study.speed.timing import Clusterer, Run, capped_runs, warm_up

SMALL = range(60, 901)  # series in a set

log = logging.getLogger(__name__)


@writes_rows
def run(series: list[Path], estimator: dict[str, Any], repeats: int, cap: float) -> Iterator[Row]:
    def multiscale(values: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
        return DTC(n_clusters, **estimator).fit(values).labels_

    def seconds(clusterer: Clusterer, cap: float) -> float:
        """The median over the seeds. A peer that passes `cap` counts at the cap."""
        runs = capped_runs(clusterer, values, n_clusters, range(repeats), cap, brief=True)
        return float(np.median([run.seconds for run in runs] or [cap]))

    for clusterer in (multiscale, kshape, kshape_tslearn):
        warm_up(clusterer)
    times = []
    for path in series:
        values, n_clusters = load_task(path)
        ours, aeon = seconds(multiscale, 0), seconds(kshape, cap)
        faster = seconds(kshape_tslearn, aeon)  # it is stopped once aeon's is the faster
        log.info(
            "%s: ours %.3f s, aeon %.3f s, faster %.3f s", path.parent.name, ours, aeon, faster
        )
        times.append((ours, aeon, faster, len(values) in SMALL))
    table = np.array(times)
    yield from _rows("sets", "the faster k-Shape on each set", table[:, [0, 2]])
    if len(small := table[table[:, 3] == 1]):
        yield from _rows("sets of 60 to 900 series", "aeon k-Shape", small[:, [0, 1]])


def _rows(sets: str, peer: str, pairs: np.ndarray) -> Iterator[Row]:
    middle = pairs[np.argsort(pairs[:, 1] / pairs[:, 0])[(len(pairs) - 1) // 2]]
    for which, pair in {"in total": pairs.sum(axis=0), "the one of median ratio": middle}.items():
        ours, theirs = ([Run(None, seconds, np.nan)] for seconds in pair)
        yield row(f"default recipe: {len(pairs)} {sets}, {which}", ours, peer, theirs)
