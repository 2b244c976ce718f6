"""What commands share as they run. NumPy and pandas load late, to keep `dtc --help` quick."""

import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from dtc.data.tables.layout import Layout
from dtc.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from dtc.data.dataset import Dataset

LABELS, MODEL, REPORT = "labels.csv", "model.dtc", "report.html"
HEARTBEAT_SECONDS = 15

log = logging.getLogger(__name__)


def output_paths(out: Path, names: tuple[str, ...], source: Path) -> list[Path]:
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


def read(file: Path, layout: Layout) -> "Dataset":
    from dtc.data.series import MIN_LENGTH
    from dtc.data.tables.read import read_table

    with stage(f"Reading {file}"):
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


def summarise(dataset: "Dataset", probabilities: "np.ndarray") -> None:
    import numpy as np

    from dtc.report.clusters import scores

    clusters = probabilities.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=probabilities.shape[1])
    listed = ", ".join(map(str, sizes[:20])) + ", ..." * (len(sizes) > 20)
    log.info("%d cluster%s of %s series", len(sizes), "s" * (len(sizes) > 1), listed)
    if agreement := scores(dataset.labels, clusters):
        log.info(
            "Against the file's labels: ARI %.2f, NMI %.2f", agreement["ari"], agreement["nmi"]
        )


@contextmanager
def blaming(file: Path, dataset: "Dataset") -> Iterator[None]:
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
def stage(name: str) -> Iterator[None]:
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
