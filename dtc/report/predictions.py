"""The files of `dtc predict`, written a batch at a time, in memory that does not grow."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dtc import folders
from dtc.clusterer import Clusterer
from dtc.data.dataset import Dataset
from dtc.data.tables.batches import read_batches
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, naming, option
from dtc.report import tables
from dtc.report.wording import agreement_lines, sizes_line
from dtc.unusual import flat, flat_lines

MOST_KEPT = 1_000_000  # rows of unusual.csv, and series scored against their labels

log = logging.getLogger(__name__)


def matched_batches(model: Clusterer, files: Any, layout: Layout) -> Iterator[Dataset]:
    """The series in `files`, read as the fit's were, and on the model's channels and clock."""
    wanted = model.alignment_.reading(layout), model.channels_, model.n_channels_
    for number, given in enumerate(read_batches(files, *wanted)):
        if layout.value_columns and not {*given.channels} & {*model.channels_}:
            given = replace(given, channels=())  # the user's columns stand in for the model's
        with naming(given.source):
            _refuse_hidden_label(given, layout, model.length_)
            matched = model.alignment_.match(given).dataset
        if not number:
            log.info("First batch: %s", matched.description)
            stretched = matched.times is None and not model.alignment_.any_length
            if stretched and matched.values.shape[2] != model.length_:
                log.info("The series are stretched to the model's %d steps", model.length_)
        if matched.left_out:
            warnings.warn(matched.left_out_remark(), stacklevel=2)
        yield matched


def _refuse_hidden_label(dataset: Dataset, layout: Layout, length: int) -> None:
    """A few series of one class give the reader no sign of their label; the model's length does."""
    starts = dataset.values[:, 0, 0]
    unsaid = dataset.labels is None and dataset.times is None and layout.label_column is None
    one_longer = dataset.values.shape[1:] == (1, length + 1)
    if unsaid and one_longer and (starts == starts[0].round()).all():
        raise InputError(
            f"the rows are one longer than the model's series: pass {option('label_column', 1)} "
            f"if they start with a label, or else {option('label_column', 'none')}"
        )


def write_predictions(model: Clusterer, batches: Iterable[Dataset], folder: Path) -> list[str]:
    """Label series that are matched to `model`. Returns a few lines on what was found."""
    names, sizes = model.cluster_names_, np.zeros(model.n_clusters_, int)
    flat_ids: list[str] = []
    scored: list[tuple[np.ndarray, np.ndarray]] = []
    labelled: list[tuple[np.ndarray, np.ndarray, str]] = []

    def most_unusual() -> tuple[np.ndarray, np.ndarray]:
        ids, scores = map(np.concatenate, zip(*scored, strict=True))
        lowest = scores.argsort(kind="stable")[:MOST_KEPT]
        return ids[lowest], scores[lowest]

    def lines() -> Iterator[str]:
        for batch in batches:
            probabilities, scores = model.assess(batch)
            clusters = probabilities.argmax(axis=1)
            if batch.labels is not None and sizes.sum() < MOST_KEPT:
                labelled.append((batch.labels, clusters, batch.label_column))
            flat_ids.extend(batch.ids[flat(batch)].tolist() if len(flat_ids) < MOST_KEPT else ())
            np.add.at(sizes, clusters, 1)
            scored.append((batch.ids.astype(np.dtypes.StringDType()), scores))
            if sum(len(ids) for ids, _ in scored) > 2 * MOST_KEPT:
                scored[:] = [most_unusual()]
            yield from tables.label_lines(batch.ids, probabilities, names)

    header = tables.label_header(model.n_clusters_, names)
    files: folders.Files = {
        folders.LABELS: lambda path: tables.write_lines(path, header, lines()),
        folders.UNUSUAL: lambda path: tables.write_unusual(path, *most_unusual()),
    }
    folders.write_folder(folder, folders.Run.PREDICTED_CLUSTERS, files)
    said = [sizes_line(sizes, names)]
    if labelled:
        truth, found, columns = zip(*labelled, strict=True)
        said += agreement_lines(np.concatenate(truth), np.concatenate(found), columns[0])
    return said + flat_lines(flat_ids, sizes.sum())
