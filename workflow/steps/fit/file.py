"""Fit a user's data set as `dtc cluster` does, and keep all that later jobs need of the fit."""

from pathlib import Path
from typing import Any

from dtc.data.tables.answers import read_examples
from dtc.estimator import DTC
from dtc.report.explain import explain
from dtc.report.tables import write_suggestions
from workflow.study.data.fits import Fit
from workflow.study.data.store import load_dataset, stated_clusters


def run(
    series: Path,
    estimator: dict[str, Any],
    model: Path,
    explanation: Path,
    suggestions: Path,
    fit: Path,
    examples: Path | None = None,
) -> None:
    dataset, fitted = load_dataset(series), DTC(stated_clusters(series) or "auto", **estimator)
    answers = read_examples(examples, dataset) if examples else {}
    latents = fitted.fit_transform(dataset, examples=answers)
    explained = explain(fitted, dataset, latents)
    fitted.save(model)
    explained.save(explanation)
    suggested = (
        fitted.suggest(dataset, latents=latents).tolist() if fitted.recipe == "multiscale" else []
    )
    write_suggestions(suggestions, dataset.ids, answers, suggested)
    Fit(fitted.recipe, explained.probabilities, fitted.labels_).save(fit)
