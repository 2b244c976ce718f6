"""The transient recipe's heatmaps of a data set."""

from pathlib import Path
from typing import Any

from dtc.clusterer import Clusterer
from dtc.files import write_arrays
from workflow.study.data.store import load_dataset


def run(series: Path, estimator: dict[str, Any], maps: Path) -> None:
    dataset = load_dataset(series)
    model = Clusterer(2, **estimator).fit(dataset)
    write_arrays(maps, heat=model.heatmap(dataset), labels=model.labels_)
