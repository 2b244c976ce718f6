"""Time and score the default recipe on one set."""

from pathlib import Path
from typing import Any

from workflow.study.scoring.results import write_results
from workflow.study.scoring.trials import timed_trials
from workflow.study.speed.ours import our_clusterer


def run(series: Path, truth: Path, estimator: dict[str, Any], trials: int, scores: Path) -> None:
    write_results(timed_trials(our_clusterer(estimator), series, truth, trials), scores)
