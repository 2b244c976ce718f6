"""Cluster a data set with one of our recipes."""

from pathlib import Path
from typing import Any

from dtc.estimator import DTC
from workflow.study.data.fits import Fit
from workflow.study.data.store import cluster_count, load_dataset


def run(series: Path, estimator: dict[str, Any], fit: Path, counted: Path | None = None) -> None:
    dataset = load_dataset(series)
    model = DTC(cluster_count(series, counted), **estimator).fit(dataset)
    Fit(model.recipe, model.predict_proba(dataset), model.labels_).save(fit)
