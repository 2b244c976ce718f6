"""Time and score k-Shape, KASBA and Euclidean k-means on one set."""

from pathlib import Path

import pandas as pd

from workflow.study.baselines.peers import kasba, kmeans, kshape
from workflow.study.data.store import load_dataset, load_task
from workflow.study.scoring.results import write_results
from workflow.study.scoring.trials import mean_scores
from workflow.study.speed.timing import capped_runs


def run(series: Path, truth: Path, trials: int, cap: float, scores: Path) -> None:
    dataset, rows = load_dataset(series, truth), []
    for peer in (kshape, kasba, kmeans):
        runs = capped_runs(peer, *load_task(series), range(trials), cap)
        rows.append(mean_scores(dataset, peer.__name__, runs if len(runs) == trials else [], cap))
    write_results(pd.concat(rows), scores)
