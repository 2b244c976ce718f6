"""Time and score k-Shape, KASBA and Euclidean k-means on one set."""

from pathlib import Path

import pandas as pd

from workflow.study.baselines.peers import kasba, kmeans, kshape
from workflow.study.scoring.results import write_results
from workflow.study.scoring.trials import timed_trials


def run(series: Path, truth: Path, trials: int, cap: float, scores: Path) -> None:
    rows = [timed_trials(peer, series, truth, trials, cap) for peer in (kshape, kasba, kmeans)]
    write_results(pd.concat(rows), scores)
