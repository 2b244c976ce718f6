"""Draw the benchmark's figures."""

from pathlib import Path

from dtc.evaluate.results import read_results
from dtc.report.benchmark import accuracy_against_time, critical_difference
from dtc.report.style import save_figure


def run(table: Path, ranks: Path, times: Path) -> None:
    scores = read_results(table)
    save_figure(critical_difference(scores), ranks)
    save_figure(accuracy_against_time(scores), times)
