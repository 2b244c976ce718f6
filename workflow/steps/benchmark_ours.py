"""Time and score the default recipe on one set."""

from pathlib import Path

from workflow.study.scoring.results import write_results
from workflow.study.scoring.trials import timed_trials
from workflow.study.speed.ours import multiscale


def run(series: Path, truth: Path, trials: int, scores: Path) -> None:
    write_results(timed_trials(multiscale, series, truth, trials), scores)
