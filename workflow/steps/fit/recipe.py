"""Cluster a data set with one of our recipes."""

from pathlib import Path
from typing import Any

from dtc.clusterer import Clusterer
from workflow.study.data.store import Fit, cluster_count, load_dataset


def run(series: Path, estimator: dict[str, Any], fit: Path, counted: Path | None = None) -> None:
    dataset = load_dataset(series)
    model = Clusterer(cluster_count(series, counted), **estimator).fit(dataset)
    Fit(model.recipe, model.predict_proba(dataset), model.labels_).save(fit)
