"""The transient recipe's heatmaps of a data set."""

from pathlib import Path
from typing import Any

from dtc.files import write_arrays
from workflow.steps.fit_recipe import fitted
from workflow.study.data.store import load_dataset


def run(series: Path, estimator: dict[str, Any], maps: Path) -> None:
    model = fitted(series, estimator)
    write_arrays(maps, heat=model.heatmap(load_dataset(series).values), labels=model.labels_)
