"""What `dtc cluster` and `dtc predict` do. The file is read before torch loads, to fail early."""

import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import MIN_LENGTH
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from dtc.files import atomic
from dtc.report.clusters import scores, write_labels, write_report

LABELS, MODEL, REPORT = "labels.csv", "model.dtc", "report.html"
HEARTBEAT_SECONDS = 15

log = logging.getLogger(__name__)


def cluster(file: Path, layout: Layout, out: Path, **parameters: Any) -> None:
    """`parameters` are those of `DTC`."""
    targets = _targets(out, (LABELS, MODEL, REPORT), file)
    dataset = _read(file, layout)
    with _blaming(file, dataset):
        with _stage(f"Clustering with the {parameters['recipe']} recipe"):
            from dtc.estimator import DTC
            from dtc.evaluate.explain import explain

            model = DTC(**parameters)
            latents = model.fit_transform(dataset.values)
        with _stage("Checking stability and drawing the report"):
            explanation = explain(model, dataset.values, latents)

    with ExitStack() as together:  # no older output is replaced until all three are written
        labels, saved, report = (together.enter_context(atomic(path)) for path in targets)
        write_labels(labels, dataset.ids, explanation.probabilities)
        model.save(saved)
        write_report(report, dataset, explanation)
    _summarise(dataset, explanation.probabilities)
    log.info("Stability %.2f. %s", explanation.facts["stability"], explanation.facts["verdict"])
    log.info("Wrote %s, %s and %s", *targets)


def predict(model: Path, file: Path, layout: Layout, out: Path, device: str) -> None:
    model = model / MODEL if model.is_dir() else model
    (target,) = _targets(out, (LABELS,), file)
    if all((out / name).exists() for name in (LABELS, MODEL, REPORT)):
        raise InputError(f"{target} holds the labels of a fit: choose another --out")
    dataset = _read(file, layout)
    from dtc.estimator import DTC

    estimator = DTC.load(model, device)
    _refuse_hidden_label(file, dataset, layout, estimator.length_)
    with _blaming(file, dataset), _stage(f"Labelling with {model}"):
        probabilities = estimator.predict_proba(dataset.values)
    if dataset.values.shape[2] != estimator.length_:
        log.info("The series were stretched to the model's %d steps", estimator.length_)
    write_labels(target, dataset.ids, probabilities)
    _summarise(dataset, probabilities)
    log.info("Wrote %s", target)


def _targets(out: Path, names: tuple[str, ...], source: Path) -> list[Path]:
    """The outputs' paths, refused now if writing them would fail after the work is done."""
    folder = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out needs a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{folder}: no permission to write here")
    for path in (out / name for name in names):
        if path.is_dir():
            raise InputError(f"{path} is a folder: choose another --out")
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path} would replace the input: choose another --out")
    return [out / name for name in names]


def _read(file: Path, layout: Layout) -> Dataset:
    with _stage(f"Reading {file}"):
        dataset = read_table(file, layout)
    log.info("%s", dataset.description)
    count, _, length = dataset.values.shape
    if length < MIN_LENGTH:
        turned = "; if each column is a series, pass --layout columns" * (count >= MIN_LENGTH)
        raise InputError(
            f"{file}: series of {length} step(s) are too short: "
            f"at least {MIN_LENGTH} are needed{turned}"
        )
    return dataset


def _refuse_hidden_label(file: Path, dataset: Dataset, layout: Layout, length: int) -> None:
    """A few series of one class give the reader no sign of their label; the model's length does."""
    starts = dataset.values[:, 0, 0]
    unsaid = dataset.labels is None and layout.label_column is None
    if (
        unsaid
        and dataset.values.shape[1:] == (1, length + 1)
        and (starts == starts[0].round()).all()
    ):
        raise InputError(
            f"{file}: the rows are one longer than the model's series: pass --label-column 1 "
            "if they start with a label, or else --label-column none"
        )


def _summarise(dataset: Dataset, probabilities: np.ndarray) -> None:
    clusters = probabilities.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=probabilities.shape[1])
    listed = ", ".join(map(str, sizes[:20])) + ", ..." * (len(sizes) > 20)
    log.info("%d cluster%s of %s series", len(sizes), "s" * (len(sizes) > 1), listed)
    if agreement := scores(dataset.labels, clusters):
        log.info(
            "Against the file's labels: ARI %.2f, NMI %.2f", agreement["ari"], agreement["nmi"]
        )


@contextmanager
def _blaming(file: Path, dataset: Dataset) -> Iterator[None]:
    """The estimator knows series by their place in an array; users, by their file and ids."""
    try:
        yield
    except InputError as error:
        message = re.sub(
            r"^series (\d+)\b",
            lambda match: f"series {str(dataset.ids[int(match[1])])!r}",
            str(error),
        )
        raise InputError(f"{file}: {message}") from error


@contextmanager
def _stage(name: str) -> Iterator[None]:
    """Announce a stage, and show that it is alive for as long as it lasts."""
    log.info("%s ...", name)
    done = threading.Event()

    def beat() -> None:
        seconds = 0
        while not done.wait(HEARTBEAT_SECONDS):
            seconds += HEARTBEAT_SECONDS
            log.info("%s ... %d s", name, seconds)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
