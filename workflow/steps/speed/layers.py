"""A training step against plain layers, and the four metrics against SciPy."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from scipy.spatial.distance import cdist

from dtc.recipes.paper import training
from dtc.recipes.paper.autoencoder import Autoencoder, TunedAutoencoder
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.pretraining import BATCH
from workflow.study.speed.rows import Row, in_turns, row, writes_rows
from workflow.study.speed.timing import Run, timed

POOLS = {80: 4, 512: 8, 1440: 15}  # the paper's, by length
STEPS = 10
SCIPY_NAMES = {"EUCL": "euclidean", "COR": "correlation"}


@writes_rows
def run(repeats: int) -> Iterator[Row]:
    generator = torch.Generator().manual_seed(0)
    for length, pool in POOLS.items():
        x = torch.randn(BATCH, 1, length, generator=generator)
        tuned, plain = (_stepper(kind(1, pool), x) for kind in (TunedAutoencoder, Autoencoder))
        ours, theirs = in_turns(tuned, plain, 3 * repeats)
        yield row(f"paper recipe: training step, L = {length}", ours, "plain torch.nn", theirs)
    x = torch.randn(2658, 80, generator=generator, dtype=torch.float64)
    for name, metric in METRICS.items():
        case, call = f"{name}: all pairs of 2,658 × 80", partial(_forgetting, metric, x, x)
        if name in SCIPY_NAMES:
            peer = partial(_forgetting, cdist, x.numpy(), x.numpy(), SCIPY_NAMES[name])
            ours, theirs = in_turns(call, peer, 3 * repeats)
            yield row(case, ours, "SciPy cdist", theirs)
        else:
            yield row(case, [call() for _ in range(3 * repeats)])


def _forgetting(function: Callable[..., object], *arguments: object) -> Run:
    return timed(partial(function, *arguments))._replace(result=None)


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
