"""The k-Shape baseline."""

from pathlib import Path

from dtc.model.assignment import soft_assign
from workflow.study.baselines.kshape import kshape
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_task


def run(series: Path, seed: int, max_iter: int, fit: Path, counted: Path | None = None) -> None:
    labels, distances = kshape(*load_task(series, counted), seed, max_iter)
    Fit("kshape", soft_assign(distances), labels).save(fit)
