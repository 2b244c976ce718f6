"""The page that shows why series were clustered as they were."""

from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.tables.names import in_order
from dtc.report import wording
from dtc.report.aspects import alternatives
from dtc.report.charts import write_chart_page
from dtc.report.explanation import Explanation
from dtc.report.page_data import page_data
from dtc.report.palette import cluster_colour
from dtc.report.summary import Summary

MOST_CLASSES = 12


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
    """One self-contained page. docs/report.md says how to read it."""
    facts = explanation.facts
    summary = Summary(dataset, explanation.probabilities, facts["names"])
    data = page_data(summary, explanation)
    write_chart_page(
        "clusters.html",
        path,
        data,
        dataset=dataset,
        explanation=explanation,
        facts=facts,
        summary=summary,
        alternatives=alternatives(summary.aspects, facts["by"]) if facts["by"] else [],
        unusual=data["unusual"],
        flat_map=data["map"]["flat"],
        scale_free=data["scaleFree"],
        windows=data["windows"],
        scores=scores(dataset.labels, summary.clusters),
        classes=_classes(dataset.labels, summary.clusters, summary.shown),
        colour=cluster_colour,
        wording=wording,
    )


def _classes(
    labels: np.ndarray | None, clusters: np.ndarray, shown: np.ndarray
) -> dict[str, Any] | None:
    """How many series of each of the commonest labels each cluster holds."""
    if labels is None:
        return None
    names, codes, totals = np.unique(labels, return_inverse=True, return_counts=True)
    commonest = np.argsort(-totals, kind="stable")[:MOST_CLASSES]
    common = sorted(commonest, key=lambda code: in_order(names[code]))
    counts = [np.bincount(codes[clusters == c], minlength=len(names))[common] for c in shown]
    return {"names": names[common], "counts": counts, "more": len(names) - len(common)}
