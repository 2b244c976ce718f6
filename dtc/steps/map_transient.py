"""The transient recipe's heatmaps of a data set."""

from pathlib import Path
from typing import Any

from dtc.data.store import load_dataset
from dtc.files import write_arrays
from dtc.steps.fit_recipe import fitted


def run(series: Path, estimator: dict[str, Any], maps: Path) -> None:
    model = fitted(series, estimator)
    write_arrays(maps, heat=model.heatmap(load_dataset(series).values), labels=model.labels_)
