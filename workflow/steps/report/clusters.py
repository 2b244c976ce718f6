"""The labels and the page that `dtc cluster` writes, for a data set of the workflow."""

from pathlib import Path

from dtc.report.clusters_result import ClustersResult
from dtc.report.explanation import Explanation
from workflow.study.data.store import load_dataset


def run(series: Path, truth: Path, explanation: Path, page: Path, **beside_it: Path) -> None:
    ClustersResult(load_dataset(series, truth), Explanation.load(explanation)).write(page.parent)
