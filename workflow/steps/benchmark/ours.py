"""Time and score the default recipe on one UCR set."""

from pathlib import Path
from typing import Any

import numpy as np

from workflow.study.data.store import load_dataset, load_series
from workflow.study.scoring.comparison import OURS
from workflow.study.scoring.results import write_results
from workflow.study.scoring.trials import mean_scores
from workflow.study.scoring.trust import measure_trust


def run(
    series: Path, truth: Path, estimator: dict[str, Any], trials: int, scores: Path, measures: Path
) -> None:
    dataset = load_dataset(series, truth)
    labels = np.asarray(dataset.labels)
    runs, table = measure_trust(dataset.title, load_series(series), labels, estimator, trials)
    write_results(mean_scores(dataset, OURS, runs), scores)
    write_results(table, measures)
