"""`dtc states`. The file is read before torch loads, so that a bad one fails early."""

import logging
import sys
import warnings
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtc.cli.options import add_layout, add_output, positive_or_auto, seed, take_layout
from dtc.cli.running import MODEL, REPORT, output_paths, reading, stage
from dtc.data.tables.layout import Layout, parse_duration
from dtc.errors import InputError
from dtc.files import atomic

if TYPE_CHECKING:
    import numpy as np

    from dtc.data.dataset import Dataset

SEGMENTS = "segments.csv"

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "states",
        help="find the regimes of one long recording, and when each begins and ends",
        description="Find the states of FILE. Writes segments.csv, model.dtc and report.html.",
        usage="dtc states FILE --out DIR [options]",
    )
    add = command.add_argument
    add(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="a CSV, TSV, .xlsx, Parquet or .npy file with a row per step; or MMS FGM CDFs, or a "
        "folder of them",
    )
    add(
        "-k",
        "--n-states",
        type=positive_or_auto,
        default="auto",
        metavar="K",
        help="the number of states (default: chosen from the data)",
    )
    add("--min-duration", metavar="SIZE", help="of a segment: 90s, 2h, 1d or a number of steps")
    add("--seed", type=seed, default=0, dest="random_state", metavar="N", help="(default: 0)")
    add_output(command)
    add_layout(command)
    command.set_defaults(run=run)


def run(files: list[Path], out: Path, **parameters: Any) -> None:
    """`parameters` are those of `Layout` and of `States`."""
    layout = take_layout(parameters)
    if parameters["min_duration"] is not None:
        parse_duration(parameters["min_duration"])
    targets = output_paths(out, (SEGMENTS, MODEL, REPORT), *files)
    find_states(files, layout, parameters, targets)
    log.info("Wrote %s, %s and %s", *targets)


def find_states(
    files: list[Path], layout: Layout, parameters: dict[str, Any], targets: list[Path]
) -> None:
    """`targets` are the paths of the segments, the model and the report."""
    recording = _read(files, layout)
    with stage("Finding the states"), warnings.catch_warnings(record=True) as caught:
        from dtc.report.states_page import write_report
        from dtc.states.estimator import States
        from dtc.states.segments import write_segments

        warnings.simplefilter("always", UserWarning)
        model = States(**parameters).fit(recording)
    notes = [str(warning.message) for warning in caught]
    for note in notes:
        print(f"dtc: warning: {note}", file=sys.stderr)
    with ExitStack() as together:  # no older output is replaced until all three are written
        table, saved, report = (together.enter_context(atomic(path)) for path in targets)
        write_segments(table, model.segments_)
        model.save(saved)
        write_report(report, recording, model.labels_, model.typical_, notes)
    _summarise(recording, model.labels_)


def predict(model: Path, files: list[Path], out: Path, layout: Layout) -> None:
    """What `dtc predict` does with a model of states."""
    from dtc.states.estimator import States
    from dtc.states.segments import segments, write_segments

    (target,) = output_paths(out, (SEGMENTS,), *files)
    if all((out / name).exists() for name in (SEGMENTS, MODEL, REPORT)):
        raise InputError(f"{target} holds the segments of a fit: choose another --out")
    estimator = States.load(model)
    recording = _read(files, layout, estimator.channels_)
    with stage(f"Labelling with {model}"):
        labels = estimator.predict(recording)
    write_segments(target, segments(labels, recording.times))
    _summarise(recording, labels)
    log.info("Wrote %s", target)


def _read(files: list[Path], layout: Layout, channels: tuple[str, ...] = ()) -> "Dataset":
    from dtc.states.sources import read_source

    with reading(files):
        recording = read_source(files, layout, channels)
    log.info("%s", recording.description)
    return replace(recording, row_steps=None)  # states are wanted in order of time


def _summarise(recording: "Dataset", labels: "np.ndarray") -> None:
    from dtc.report.states_page import agreement, verdict

    log.info("%s", verdict(labels))
    if scores := agreement(recording, labels):
        log.info("Against the file's labels: ARI %.2f, NMI %.2f", scores["ari"], scores["nmi"])
