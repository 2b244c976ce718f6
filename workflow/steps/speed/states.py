"""`States` on long simulated recordings and, if claspy is installed, against its CLaP."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from dtc.states.estimator import States
from workflow.study.data.recordings import read_collection
from workflow.study.scoring.states import covering
from workflow.study.speed.rows import Row, in_turns, row, writes_rows
from workflow.study.speed.simulated import five_states
from workflow.study.speed.timing import timed

SIZES = ((100_000, 20), (1_000_000, 100), (10_000_000, 500))  # steps and segments
# Short ones, where CLaP is quickest. With aeon 1.6 it fails on the SKAB recordings that we tried.
COMPARED = ("CBF", "ArrowHead", "Plane")


@writes_rows
def run(compared: list[str], repeats: int, **_: object) -> Iterator[Row]:
    States().fit(five_states(5000, 5)[0])
    # In order of size, and before the peer is loaded, since a peak of memory is the process's.
    for steps, count in SIZES:
        x, truth = five_states(steps, count)
        runs = [timed(partial(States().fit_predict, x))]
        found = covering(truth, runs[0].result)
        case = f"states: simulated {steps:,} × 3, {count} segments of 5 states"
        yield row(f"{case} (found {runs[0].result.max() + 1}, covering {found:.3f})", runs)
    for path in compared:
        for name, x, *_rest in read_collection(path):
            if name in COMPARED:
                fit, peer = partial(States().fit_predict, x), partial(_clap, x)
                ours, theirs = in_turns(partial(timed, fit), partial(timed, peer), repeats)
                yield row(f"states: {name}", ours, "claspy CLaP", theirs) | {"peak_mb": np.nan}


def _clap(x: np.ndarray) -> np.ndarray:
    from claspy.state_detection import AgglomerativeCLaPDetection

    return AgglomerativeCLaPDetection(n_jobs=1).fit_predict(x.squeeze().astype(float))
