"""`DTC.plot` and `DTC.report`. The estimator loads this by name, so that no fit depends on it."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sklearn.utils.validation import check_is_fitted

from dtc.clusterer import Clusterer
from dtc.data.dataset import Dataset
from dtc.data.inputs import as_dataset
from dtc.errors import naming, spelling
from dtc.report.clusters import write_report
from dtc.report.explain import cluster_names, explain
from dtc.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(model: Clusterer, X: Any) -> "Figure":
    from dtc.report.figure import cluster_figure  # the page has no use for matplotlib

    dataset = _matched(model, X)
    return cluster_figure(Summary(dataset, model.predict_proba(dataset), cluster_names(model)))


def report(model: Clusterer, X: Any, path: Path) -> None:
    dataset = _matched(model, X)
    explanation = explain(model, dataset, model.transform(dataset), model.assess(dataset))
    write_report(path, dataset, explanation)


def _matched(model: Clusterer, X: Any) -> Dataset:
    """The series that the model can judge, on its own channels and clock."""
    check_is_fitted(model)
    with spelling("estimator"), naming((given := as_dataset(X, model.alignment_)).source):
        dataset = model.alignment_.match(given).dataset
    if len(dataset) < len(given):
        warnings.warn(dataset.left_out_remark(since=given), stacklevel=4)
    return dataset
