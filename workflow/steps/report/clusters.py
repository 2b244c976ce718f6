"""The labels and the page that `dtc cluster` writes, for a data set of the workflow."""

from pathlib import Path

from dtc.report.clusters import write_report
from dtc.report.explanation import Explanation
from dtc.report.tables import write_labels, write_unusual
from workflow.study.data.store import load_dataset


def run(
    series: Path, truth: Path, explanation: Path, labels: Path, unusual: Path, page: Path
) -> None:
    dataset, explained = load_dataset(series, truth), Explanation.load(explanation)
    names = explained.facts["names"]
    write_labels(labels, dataset.ids, explained.probabilities, names if any(names) else None)
    write_unusual(unusual, dataset.ids, explained.scores)
    write_report(page, dataset, explained)
