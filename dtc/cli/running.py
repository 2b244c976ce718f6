"""What commands share as they run. NumPy and pandas load late, to keep `dtc --help` quick."""

import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtc.data.tables.layout import Layout
from dtc.errors import InputError, option

if TYPE_CHECKING:
    from dtc.data.dataset import Dataset
    from dtc.report.result import Result

HEARTBEAT_SECONDS = 15

log = logging.getLogger(__name__)


def finish(result: "Result", out: Path) -> None:
    written = result.write(out)
    log.info("%s", "\n".join(result.summary))
    log.info("Wrote %s in %s", ", ".join(path.name for path in written), out)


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
        warnings.warn(after.left_out_remark(), stacklevel=2)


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
