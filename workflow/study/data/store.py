"""Prepared data sets and fits, on disk. Labels go in a file of their own, which no fit is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from dtc.data.alignment import Alignment, comparable
from dtc.data.dataset import Dataset
from dtc.data.series import require_distinct
from dtc.errors import InputError
from dtc.files import write_arrays


@dataclass(frozen=True)
class Fit:
    """What one run of one method leaves for scoring."""

    method: str
    soft: np.ndarray  # (n, k): higher is nearer to that cluster
    labels: np.ndarray | None = None  # (n,); a detector has none
    metric: str = ""
    pool: int | None = None

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Fit":
        with np.load(path) as stored:
            return cls(
                **{name: each if each.ndim else each.item() for name, each in stored.items()}
            )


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
    return complete_series(load_dataset(series))


def complete_series(dataset: Dataset) -> np.ndarray:
    """The series as a recipe or a baseline takes them: with no gaps, and of one length."""
    return Alignment.of(dataset).collect(dataset, False, fitting=True).for_fit(normalize=False)


def load_task(series: Path, counted: Path | None = None) -> tuple[np.ndarray, int]:
    """The series, and the number of clusters to find in them."""
    values, n_clusters = load_series(series), int(cluster_count(series, counted))
    require_distinct(values, n_clusters)
    return values, n_clusters


def cluster_count(series: Path, counted: Path | None = None) -> int | Literal["auto"]:
    """As the fit in `counted` chose it, or else as the data set states it."""
    if counted:
        return Fit.load(counted).soft.shape[1]
    with np.load(series) as stored:
        return int(stored["k"]) if "k" in stored else "auto"
