"""Fit and keep a model of a user's data set, for its report and for `dtc predict`."""

from pathlib import Path
from typing import Any

from workflow.steps.fit_recipe import fitted


def run(series: Path, estimator: dict[str, Any], model: Path) -> None:
    fitted(series, estimator).save(model)
