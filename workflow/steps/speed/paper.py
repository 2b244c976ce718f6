"""The paper's recipe against plain layers, and its four metrics against SciPy."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from scipy.spatial.distance import cdist

from dtc.recipes.paper import training
from dtc.recipes.paper.autoencoder import Autoencoder, TunedAutoencoder
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.pretraining import BATCH
from workflow.study.speed.rows import Row, in_turns, row, whole_process, whole_workflow, writes_rows
from workflow.study.speed.timing import Run, time_only, timed

POOLS = {80: 4, 512: 8, 1440: 15}  # the paper's, by length
STEPS = 10
PLAIN = (sys.executable, "-m", "workflow.study.speed.plain")
SCIPY_NAMES = {"EUCL": "euclidean", "COR": "correlation"}


def layers(repeats: int, **_: object) -> Iterator[Row]:
    generator = torch.Generator().manual_seed(0)
    for length, pool in POOLS.items():
        x = torch.randn(BATCH, 1, length, generator=generator)
        tuned, plain = (_stepper(kind(1, pool), x) for kind in (TunedAutoencoder, Autoencoder))
        ours, theirs = in_turns(tuned, plain, 3 * repeats)
        yield row(f"paper recipe: training step, L = {length}", ours, "plain torch.nn", theirs)
    x = torch.randn(2658, 80, generator=generator, dtype=torch.float64)
    for name, metric in METRICS.items():
        case, call = f"{name}: all pairs of 2,658 × 80", partial(time_only, metric, x, x)
        if name in SCIPY_NAMES:
            peer = partial(time_only, cdist, x.numpy(), x.numpy(), SCIPY_NAMES[name])
            ours, theirs = in_turns(call, peer, 3 * repeats)
            yield row(case, ours, "SciPy cdist", theirs)
        else:
            yield row(case, [call() for _ in range(3 * repeats)])


def fits(
    series: list[Path], pools: list[int | None], metrics: list[str], **_: object
) -> Iterator[Row]:
    """One trial of the `paper_fits` target, against a plain process for each fit, one at a time."""
    settings = {"datasets": [path.parent.name for path in series], "metrics": metrics, "trials": 1}
    with TemporaryDirectory() as folder:
        for path in series:
            (data := Path(folder, "results", "data", path.parent.name)).mkdir(parents=True)
            shutil.copy(path, data)
        rules = "--allowed-rules", "pretrain", "fit_paper", "paper_fits"
        ours = whole_workflow(folder, settings, "paper_fits", "--cores", 1, *rules)
    jobs = list(product(zip(series, pools, strict=True), metrics))
    plain = sum(
        whole_process(*PLAIN, path, pool or 0, metric).seconds for (path, pool), metric in jobs
    )
    case = f"paper recipe: {len(jobs)} fits through the workflow"
    yield row(case, [ours], "plain layers, a process per fit", [Run(None, plain, 0)])


def _stepper(autoencoder: Autoencoder, x: torch.Tensor) -> Callable[[], Run]:
    clustering = training.initial_clustering(training.latents(autoencoder, x), 2, "CID", 0)
    parameters: list[torch.Tensor] = [*autoencoder.parameters(), clustering.centroids]

    def steps() -> None:
        for _ in range(STEPS):  # at rate 0, so that every step does the same arithmetic
            training.descend(training.joint_loss(autoencoder, clustering, x), parameters, 0)

    def one() -> Run:
        run = timed(steps)
        return run._replace(seconds=run.seconds / STEPS)

    return one


run = writes_rows(layers, fits)
