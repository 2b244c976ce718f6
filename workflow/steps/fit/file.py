"""Fit a user's data set as `dtc cluster` does, and keep all that later jobs need of the fit."""

from pathlib import Path
from typing import Any

from dtc.clusterer import Clusterer
from dtc.data.tables.answers import read_examples
from dtc.report.explain import explain
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_dataset, stated_clusters


def run(
    series: Path,
    estimator: dict[str, Any],
    model: Path,
    explanation: Path,
    fit: Path,
    examples: Path | None = None,
) -> None:
    dataset, fitted = (
        load_dataset(series),
        Clusterer(stated_clusters(series) or "auto", **estimator),
    )
    answers = read_examples(examples, dataset) if examples else {}
    _, explained = explain(fitted, dataset, fitted.fit_encode(dataset, answers))
    fitted.save(model)
    explained.save(explanation)
    Fit(fitted.recipe, explained.probabilities, fitted.labels_).save(fit)
