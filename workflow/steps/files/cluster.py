"""Cluster a user's data set, as `dtc cluster` does."""

from pathlib import Path
from typing import Any

from dtc.data.tables.answers import read_examples
from dtc.estimator import DTC
from workflow.study.data.store import cluster_count, load_dataset


def run(
    series: Path, truth: Path, examples: list[Path], estimator: dict[str, Any], page: Path
) -> None:
    dataset = load_dataset(series)
    answers = read_examples(examples[0], dataset) if examples else None
    model = DTC(cluster_count(series), **estimator).fit(dataset, examples=answers)
    model.result(load_dataset(series, truth)).write(page.parent)
