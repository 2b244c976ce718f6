"""What commands share as they run. NumPy and pandas load late, to keep `dtc --help` quick."""

import logging
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtc.data.tables.layout import Layout
from dtc.errors import InputError, option

if TYPE_CHECKING:
    import numpy as np

    from dtc.data.dataset import Dataset

LABELS, UNUSUAL, MODEL, REPORT = "labels.csv", "unusual.csv", "model.dtc", "report.html"
HEARTBEAT_SECONDS = 15

log = logging.getLogger(__name__)


def output_paths(out: Path, names: tuple[str, ...], *sources: Path) -> list[Path]:
    """The outputs' paths, refused now if writing them would fail after the work is done."""
    folder = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out needs a folder")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{folder}: no permission to write here")
    for path in (out / name for name in names):
        if path.is_dir():
            raise InputError(f"{path} is a folder: choose another --out")
        if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
            raise InputError(f"{path} would replace the input: choose another --out")
    return [out / name for name in names]


def reading(files: Sequence[Path]) -> AbstractContextManager[None]:
    return stage(f"Reading {files[0]}" + f" and {len(files) - 1} more" * (len(files) > 1))


def read(files: Sequence[Path], layout: Layout, **options: Any) -> "Dataset":
    """`options` are those of `read_table`."""
    from dtc.data.series import SHORTEST
    from dtc.data.tables.read import read_table

    with reading(files):
        dataset = read_table(files, layout, **options)
    log.info("%s", dataset.description)
    count, _, length = dataset.values.shape
    if length < SHORTEST:
        turned = f"; if each column is a series, pass {option('layout', 'columns')}"
        raise InputError(
            f"{dataset.source}: series of {length} step(s) are too short: "
            f"at least {SHORTEST} are needed{turned * (count >= SHORTEST)}"
        )
    return dataset


def say_what_changed(before: "Dataset", after: "Dataset") -> None:
    """What it took to make the series comparable. Those left out are named even under --quiet."""
    if remark := after.description.removeprefix(before.description).lstrip("; "):
        log.info("%s", remark[0].upper() + remark[1:])
    if after.left_out and (after.left_out != before.left_out or not log.isEnabledFor(logging.INFO)):
        print(f"dtc: warning: {after.left_out_remark()}", file=sys.stderr)


def summarise(dataset: "Dataset", probabilities: "np.ndarray", names: list[str] | None) -> None:
    import numpy as np

    from dtc.report.clusters import scores

    clusters = probabilities.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=probabilities.shape[1])
    parts = [f"{size} ({names[i]})" if names else str(size) for i, size in enumerate(sizes[:20])]
    listed = ", ".join(parts) + ", ..." * (len(sizes) > 20)
    log.info("%d cluster%s of %s series", len(sizes), "s" * (len(sizes) > 1), listed)
    if agreement := scores(dataset.labels, clusters):
        log.info(
            "Against the file's labels: ARI %.2f, NMI %.2f", agreement["ari"], agreement["nmi"]
        )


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
