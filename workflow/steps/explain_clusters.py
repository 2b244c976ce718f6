"""Everything that the cluster report needs from a model, so that drawing it needs no torch."""

from pathlib import Path

from dtc.estimator import DTC
from dtc.report.explain import explain
from workflow.study.data.store import load_dataset


def run(series: Path, model: Path, explanation: Path) -> None:
    fitted, values = DTC.load(model), load_dataset(series).values
    explain(fitted, values, fitted.transform(values)).save(explanation)
