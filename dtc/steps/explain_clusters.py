"""Everything that the cluster report needs from a model, so that drawing it needs no torch."""

from pathlib import Path

from dtc.data.store import load_dataset
from dtc.estimator import DTC
from dtc.evaluate.explanation import explain


def run(series: Path, model: Path, explanation: Path) -> None:
    explain(DTC.load(model), load_dataset(series).values).save(explanation)
