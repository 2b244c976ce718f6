"""Draw Figure 3."""

from pathlib import Path

from dtc.evaluate.heatmaps import load_heatmaps
from dtc.report.figure3 import draw
from dtc.report.style import save_figure


def run(maps: list[Path], png: Path, pdf: Path) -> None:
    save_figure(draw(load_heatmaps(*maps)), png, pdf)
