"""Draw Figure 4."""

from pathlib import Path

import numpy as np

from dtc.report.style import save_figure
from workflow.study.figures.figure4 import choose_rows, draw
from workflow.study.scoring.results import read_results


def run(table: Path, curves: list[Path], own: list[str], png: Path, pdf: Path) -> None:
    scores = read_results(table)
    files = dict(zip(scores.name.unique(), curves, strict=True))
    chosen = {name: dict(np.load(files[name])) for name in choose_rows(scores, own)}
    save_figure(draw(scores, chosen), png, pdf)
