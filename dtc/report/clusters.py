"""The page that shows why series were clustered as they were."""

import shlex
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.report import wording
from dtc.report.charts import write_chart_page
from dtc.report.explanation import Explanation
from dtc.report.known import MOST_CLASSES, Column
from dtc.report.page_data import page_data, shown_columns
from dtc.report.palette import cluster_colour
from dtc.report.summary import Summary, summarise

SHORTENED = ("day of the week", "season")  # whose values are known by three letters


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
    facts, summaries = explanation.facts, summarise(dataset, explanation)
    summary, data = summaries[0], page_data(summaries, explanation)

    def rerun(by: str, *more: str) -> str:
        if command is None:
            return f'model.set_params(by="{by}").fit(X)'
        return shlex.join([*command, *(["--by", by] if by != "auto" else []), *more])

    write_chart_page(
        "clusters.html",
        path,
        data,
        dataset=dataset,
        explanation=explanation,
        facts=facts,
        summary=summary,
        summaries=summaries,
        drawn=data,
        rerun=rerun,
        from_python=command is None,
        scores=scores(dataset.labels, summary.clusters),
        tables=[_table(column, summary) for column in shown_columns(summary)],
        colour=cluster_colour,
        wording=wording,
    )


def _table(column: Column, summary: Summary) -> dict[str, Any]:
    """By cluster, the median of a quantity, or the count of each of the commonest classes."""
    members = [summary.clusters == cluster for cluster in summary.shown]
    if column.numbers is not None:
        known = [column.numbers[inside & (column.codes >= 0)] for inside in members]
        cells = [wording.numbers(np.median(own)) if len(own) else [""] for own in known]
        return {"name": column.name, "heads": ["median"], "rows": cells, "more": 0}
    counts = [
        np.bincount(column.codes[own] + 1, minlength=len(column.values) + 1) for own in members
    ]
    totals = np.sum(counts, axis=0)[1:]
    common = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_CLASSES, np.sum(totals > 0))])
    heads = [column.values[code][: 3 if column.name in SHORTENED else None] for code in common]
    rows = [own[common + 1].tolist() for own in counts]
    return {
        "name": column.name,
        "heads": heads,
        "rows": rows,
        "more": np.sum(totals > 0) - len(common),
    }
