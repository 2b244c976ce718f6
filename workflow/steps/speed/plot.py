"""Join the timings into speed.csv, and draw their ratios."""

from pathlib import Path

from dtc.report.style import save_figure
from workflow.study.figures.speed import draw
from workflow.study.scoring.results import read_results, write_results


def run(parts: list[Path], csv: Path, png: Path) -> None:
    timings = read_results(*parts)
    write_results(timings, csv)
    save_figure(draw(timings), png)
