"""Time and score the default recipe on one set."""

from pathlib import Path

from dtc.evaluate.ours import multiscale
from dtc.evaluate.results import write_results
from dtc.evaluate.trials import timed_trials


def run(series: Path, truth: Path, trials: int, scores: Path) -> None:
    write_results(timed_trials(multiscale, series, truth, trials), scores)
