"""Draw the benchmark's figures."""

from pathlib import Path

from dtc.report.style import save_figure
from workflow.study.figures.benchmark import accuracy_against_time, critical_difference
from workflow.study.scoring.results import read_results


def run(table: Path, ranks: Path, times: Path) -> None:
    scores = read_results(table)
    save_figure(critical_difference(scores), ranks)
    save_figure(accuracy_against_time(scores), times)
