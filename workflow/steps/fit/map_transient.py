"""The transient recipe's heatmaps of a data set."""

from pathlib import Path
from typing import Any

from dtc.estimator import DTC
from dtc.files import write_arrays
from workflow.study.data.store import load_dataset


def run(series: Path, estimator: dict[str, Any], maps: Path) -> None:
    values = load_dataset(series).values
    model = DTC(2, **estimator).fit(values)
    write_arrays(maps, heat=model.heatmap(values), labels=model.labels_)
