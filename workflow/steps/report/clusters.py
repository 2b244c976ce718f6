"""The labels and the page that `dtc cluster` writes, for a data set of the workflow."""

from pathlib import Path

from dtc.report.clusters import write_labels, write_report
from dtc.report.explanation import Explanation
from workflow.study.data.store import load_dataset


def run(series: Path, truth: Path, explanation: Path, labels: Path, page: Path) -> None:
    dataset, explained = load_dataset(series, truth), Explanation.load(explanation)
    write_labels(labels, dataset.ids, explained.probabilities)
    write_report(page, dataset, explained)
