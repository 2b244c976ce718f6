"""`dtc states`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtc.cli.options import add_count, add_layout, add_output, add_seed, take_layout
from dtc.cli.running import finish, reading, stage
from dtc.data.tables.layout import Layout, parse_duration
from dtc.folders import Run, check_folder

if TYPE_CHECKING:
    from dtc.data.dataset import Dataset

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "states",
        help="find the regimes of one long recording, and when each begins and ends",
        description="Writes segments.csv, states.csv, model.dtc and report.html.",
        usage="dtc states FILE --out DIR [options]",
    )
    add = command.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="a table with a row per step, or CDFs")
    add_count(command, "states")
    add("--min-duration", metavar="SIZE", help="of a segment: 90s, 2h, 1d or a number of steps")
    add_seed(command)
    add_output(command)
    add_layout(command)
    command.set_defaults(run=run)


def run(files: list[Path], out: Path, **parameters: Any) -> None:
    """`parameters` are those of `Layout` and of `States`."""
    layout = take_layout(parameters)
    if parameters["min_duration"] is not None:
        parse_duration(parameters["min_duration"])
    check_folder(out, Run.STATES, files)
    recording = _read(files, layout)
    with stage("Finding the states"):
        from dtc.states.finder import StateFinder

        result = StateFinder(**parameters).fit(recording).result(recording)
    finish(result, out)


def predict(model: Path, files: list[Path], out: Path, layout: Layout) -> None:
    """What `dtc predict` does with a model of states."""
    from dtc.states.finder import StateFinder

    check_folder(out, Run.PREDICTED_STATES, files)
    estimator = StateFinder.load(model)
    recording = _read(files, layout, estimator.channels_)
    with stage(f"Labelling with {model}"):
        result = estimator.result(recording)
    finish(replace(result, save_model=None), out)


def _read(files: list[Path], layout: Layout, channels: tuple[str, ...] = ()) -> "Dataset":
    from dtc.data.tables.read import read_recording

    with reading(files):
        recording = read_recording(files, layout, channels=channels)
    log.info("%s", recording.description)
    return recording
