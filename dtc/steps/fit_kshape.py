"""The k-Shape baseline."""

from pathlib import Path

from dtc.data.fits import Fit
from dtc.data.store import load_task
from dtc.evaluate.kshape import kshape
from dtc.model.assignment import soft_assign


def run(series: Path, seed: int, max_iter: int, fit: Path) -> None:
    labels, distances = kshape(*load_task(series), seed, max_iter)
    Fit("kshape", soft_assign(distances), labels).save(fit)
