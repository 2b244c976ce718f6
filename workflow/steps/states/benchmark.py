"""`States`, with its defaults, on every recording of one labelled collection."""

from functools import partial
from pathlib import Path

import pandas as pd

from dtc.states.estimator import States
from workflow.study.data.recordings import read_collection
from workflow.study.scoring.results import write_results
from workflow.study.scoring.states import state_scores
from workflow.study.speed.timing import timed


def run(recordings: Path, trials: int, scores: Path) -> None:
    rows = []
    for name, x, truth, held_out in read_collection(recordings):
        for seed in range(trials):
            fit = timed(partial(States(random_state=seed).fit_predict, x))
            about = {"benchmark": recordings.stem, "recording": name, "held_out": held_out}
            about |= {"seed": seed, "seconds": fit.seconds}
            rows.append(about | state_scores(truth, fit.result))
    write_results(pd.DataFrame(rows), scores)
