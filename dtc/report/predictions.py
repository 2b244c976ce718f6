"""The files of `dtc predict`, written a batch at a time, in memory that does not grow."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from dtc import folders
from dtc.clusterer import Clusterer
from dtc.data.dataset import Dataset
from dtc.report import tables
from dtc.report.clusters_result import agreement_lines, sizes_line

MOST_KEPT = 1_000_000  # rows of unusual.csv, and series scored against their labels


def write_predictions(model: Clusterer, batches: Iterable[Dataset], folder: Path) -> list[str]:
    """Label series that are matched to `model`. Returns a few lines on what was found."""
    tally, names = _Tally(model), model.cluster_names_
    header = tables.label_header(model.n_clusters_, names)
    lines = (line for batch in batches for line in tally.label(batch))
    files: folders.Files = {
        folders.LABELS: lambda path: tables.write_lines(path, header, lines),
        folders.UNUSUAL: lambda path: tables.write_unusual(path, *tally.most_unusual()),
    }
    folders.write_folder(folder, folders.Run.PREDICTED_CLUSTERS, files)
    agreement = (
        agreement_lines(*map(np.concatenate, zip(*tally.labelled, strict=True)))
        if tally.labelled
        else []
    )
    return [sizes_line(tally.sizes, names), *agreement]


class _Tally:
    """What is remembered of the batches that have been labelled."""

    def __init__(self, model: Clusterer) -> None:
        self.model, self.sizes = model, np.zeros(model.n_clusters_, int)
        self.scored: list[tuple[np.ndarray, np.ndarray]] = []
        self.labelled: list[tuple[np.ndarray, np.ndarray]] = []

    def label(self, batch: Dataset) -> Iterator[str]:
        probabilities, scores = self.model.assess(batch)
        clusters = probabilities.argmax(axis=1)
        if batch.labels is not None and self.sizes.sum() < MOST_KEPT:
            self.labelled.append((batch.labels, clusters))
        self.sizes += np.bincount(clusters, minlength=len(self.sizes))
        self.scored.append((batch.ids.astype(np.dtypes.StringDType()), scores))
        if sum(len(ids) for ids, _ in self.scored) > 2 * MOST_KEPT:
            self.scored = [self.most_unusual()]
        return tables.label_lines(batch.ids, probabilities, self.model.cluster_names_)

    def most_unusual(self) -> tuple[np.ndarray, np.ndarray]:
        ids, scores = map(np.concatenate, zip(*self.scored, strict=True))
        lowest = scores.argsort(kind="stable")[:MOST_KEPT]
        return ids[lowest], scores[lowest]
