"""A folder holds the outputs of one run, and they are replaced together or not at all."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from enum import Enum
from pathlib import Path

from dtc.errors import InputError
from dtc.files import atomic

MODEL, REPORT = "model.dtc", "report.html"
LABELS, UNUSUAL = "labels.csv", "unusual.csv"
GROUPINGS, SUGGESTIONS = "groupings.csv", "suggestions.csv"
SEGMENTS, STATE_TABLE = "segments.csv", "states.csv"
CANDIDATES, LISTED = "candidates.csv", "listed.csv"

# How to write each file. None stands for a file that only some runs of the kind have.
Files = Mapping[str, Callable[[Path], object] | None]


class Run(Enum):
    """The kinds of run, with their outputs. A folder is known by the first two of those."""

    CLUSTERS = LABELS, MODEL, REPORT, UNUSUAL, GROUPINGS, SUGGESTIONS
    PREDICTED_CLUSTERS = LABELS, UNUSUAL
    STATES = SEGMENTS, MODEL, REPORT, STATE_TABLE
    PREDICTED_STATES = SEGMENTS, STATE_TABLE
    SCAN = CANDIDATES, REPORT, LISTED

    def __str__(self) -> str:
        return "a scan" if self is Run.SCAN else self.name.lower().replace("_", " ")


def run_in(folder: Path) -> Run | None:
    return next((run for run in Run if all((folder / n).exists() for n in run.value[:2])), None)


def check_folder(folder: Path, run: Run, inputs: Iterable[Path] = ()) -> None:
    """Refuse now what would fail, or lose something, after the work is done."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and the output needs a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest}: no permission to write here")
    if (held := run_in(folder)) not in (None, run):
        raise InputError(f"{folder} holds another kind of run ({held}): choose another folder")
    sources = [source for source in inputs if source.exists()]
    for path in (folder / name for name in run.value):
        if path.is_dir():
            raise InputError(f"{path} is a folder: choose another place for the output")
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} would replace the input: choose another folder")


def write_folder(folder: Path, run: Run, files: Files) -> list[Path]:
    """Write `files` in order, and remove what only an earlier run had. Returns those written."""
    check_folder(folder, run)
    stale = [name for name, write in files.items() if not write and run_in(folder)]
    with ExitStack() as together:
        for name, write in files.items():
            if write:
                write(together.enter_context(atomic(folder / name)))
    for name in stale:
        (folder / name).unlink(missing_ok=True)
    return [folder / name for name, write in files.items() if write]
