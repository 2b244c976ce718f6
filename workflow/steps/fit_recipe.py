"""Cluster a data set with one of our recipes."""

from pathlib import Path
from typing import Any

from dtc.estimator import DTC
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_dataset, stated_clusters


def run(series: Path, estimator: dict[str, Any], fit: Path) -> None:
    model = fitted(series, estimator)
    Fit(model.recipe, model.predict_proba(load_dataset(series).values), model.labels_).save(fit)


def fitted(series: Path, estimator: dict[str, Any]) -> DTC:
    return DTC(stated_clusters(series) or "auto", **estimator).fit(load_dataset(series).values)
