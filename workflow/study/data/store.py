"""A prepared data set on disk. Labels go in a file of their own, which no fit is given."""

from pathlib import Path

import numpy as np

from dtc.data.alignment import Alignment, comparable
from dtc.data.dataset import Dataset
from dtc.data.series import require_distinct
from dtc.errors import InputError
from dtc.files import write_arrays
from workflow.study.data.fits import Fit


def save_dataset(
    dataset: Dataset, series: Path, truth: Path, n_clusters: int | None = None
) -> None:
    """Unless given, the number of clusters is the number of classes, or unknown without labels.

    Only the series and the steps that can be compared are kept, so every method meets the same.
    """
    dataset = comparable(dataset).dataset
    if n_clusters is None and dataset.labels is not None:
        n_clusters = len(np.unique(dataset.labels))
        if n_clusters < 2:
            raise InputError(f"{dataset.title}: every series has the same label; two are needed")
    write_arrays(series, **dataset.to_arrays(), k=n_clusters)
    write_arrays(truth, **dataset.truth_arrays())


def load_dataset(series: Path, truth: Path | None = None) -> Dataset:
    return Dataset.from_arrays({**np.load(series), **(np.load(truth) if truth else {})})


def load_series(series: Path) -> np.ndarray:
    """The series as a recipe or a baseline takes them: complete, and of one length."""
    dataset = load_dataset(series)
    return Alignment.of(dataset).collect(dataset, False, fitting=True).for_fit(normalize=False)


def stated_clusters(series: Path) -> int | None:
    with np.load(series) as stored:
        return int(stored["k"]) if "k" in stored else None


def load_task(series: Path, counted: Path | None = None) -> tuple[np.ndarray, int]:
    """The series, and the number of clusters to find in them."""
    values, n_clusters = load_series(series), cluster_count(series, counted)
    require_distinct(values, n_clusters)
    return values, n_clusters


def cluster_count(series: Path, counted: Path | None) -> int:
    """As the data set states it, or else as the fit in `counted` chose it."""
    n_clusters = Fit.load(counted).soft.shape[1] if counted else stated_clusters(series)
    if n_clusters is None:
        raise InputError(f"{series}: the data set has neither labels nor n_clusters")
    return n_clusters
