"""Fit a user's data set as `dtc cluster` does, and keep all that later jobs need of the fit."""

from pathlib import Path
from typing import Any

from dtc.estimator import DTC
from dtc.report.explain import explain
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_dataset, stated_clusters


def run(series: Path, estimator: dict[str, Any], model: Path, explanation: Path, fit: Path) -> None:
    dataset, fitted = load_dataset(series), DTC(stated_clusters(series) or "auto", **estimator)
    explained = explain(fitted, dataset, fitted.fit_transform(dataset))
    fitted.save(model)
    explained.save(explanation)
    Fit(fitted.recipe, explained.probabilities, fitted.labels_).save(fit)
