"""The page that shows why series were clustered as they were."""

import shlex
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.report import wording
from dtc.report.charts import write_chart_page
from dtc.report.explanation import Explanation
from dtc.report.known import MOST_CLASSES, Column, label_name
from dtc.report.page_data import page_data
from dtc.report.summary import Summary, summarise

MOST_COLUMNS = 3  # of those that the clusters match


def scores(labels: np.ndarray | None, clusters: np.ndarray) -> dict[str, float] | None:
    """Agreement with the labels of the series that have one, if there are classes to agree with."""
    if labels is None or len(np.unique(labels[labels != ""])) < 2:
        return None
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score  # slow to import

    pair = labels[labels != ""], clusters[labels != ""]
    return {"ari": adjusted_rand_score(*pair), "nmi": normalized_mutual_info_score(*pair)}


def write_report(
    path: Path, dataset: Dataset, explanation: Explanation, command: list[str] | None = None
) -> None:
    """One self-contained page. docs/report.md says how to read it.

    `command` repeats the run, less --by and --examples. Without it, the page shows Python.
    """
    summary, *_ = summaries = summarise(dataset, explanation)
    data = page_data(summaries, explanation, columns := _shown_columns(summary))

    def rerun(by: str, *more: str) -> str:
        words = [*(command or ()), *["--by", by] * (by != "auto"), *more]
        return shlex.join(words) if command else f'model.set_params(by="{by}").fit(X)'

    write_chart_page(
        "clusters.html",
        path,
        data,
        explanation=explanation,
        summaries=summaries,
        drawn=data,
        command=command,
        rerun=rerun,
        scores=scores(dataset.labels, summary.clusters),
        tables=[_table(column, summary) for column in columns],
        wording=wording,
    )


def _shown_columns(summary: Summary) -> list[Column]:
    """The file's labels and the columns that the clusters match best, but none twice over."""
    distinct: dict[bytes, Column] = {}
    labels = [one for one in summary.columns if one.name == label_name(summary.dataset)]
    for column in labels + summary.matched:
        distinct.setdefault(column.codes.tobytes(), column)
    return [column for column in distinct.values() if column.name != "date"][:MOST_COLUMNS]


def _table(column: Column, summary: Summary) -> tuple[Column, list[str], list]:
    """By cluster, the median of a quantity, or the count of each of the commonest classes."""
    members = [(summary.clusters == cluster) & (column.codes >= 0) for cluster in summary.shown]
    if (numbers := column.numbers) is not None:
        rows = [wording.numbers(np.median(numbers[own])) if own.any() else [] for own in members]
        return column, ["median"], rows
    counts = np.array([np.bincount(column.codes[own], None, len(column.values)) for own in members])
    common = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:MOST_CLASSES])
    return column, [column.values[code] for code in common], counts[:, common].tolist()
