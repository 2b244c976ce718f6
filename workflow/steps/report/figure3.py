"""Draw Figure 3."""

from pathlib import Path

from dtc.report.style import save_figure
from workflow.study.figures.figure3 import draw
from workflow.study.scoring.heatmaps import load_heatmaps


def run(maps: list[Path], png: Path, pdf: Path) -> None:
    save_figure(draw(load_heatmaps(*maps)), png, pdf)
