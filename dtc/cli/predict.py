"""`dtc predict`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtc.cli import states
from dtc.cli.options import FILE_HELP, add_device, add_layout, add_output, add_times, take_layout
from dtc.cli.running import read, say_what_changed, stage
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, naming
from dtc.folders import MODEL, Run, check_folder

if TYPE_CHECKING:
    from dtc.data.dataset import Dataset

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "predict",
        help="give new series the clusters of a saved model",
        description="Label the series in FILE with a saved model. Writes labels.csv and "
        "unusual.csv or, with a model of states, segments.csv.",
        usage="dtc predict MODEL FILE... --out DIR [options]",
    )
    command.add_argument("model", type=Path, metavar="MODEL", help="a model.dtc, or its folder")
    command.add_argument("files", type=Path, nargs="+", metavar="FILE", help=FILE_HELP)
    add_output(command)
    add_device(command)
    add_times(command)
    add_layout(command)
    command.set_defaults(run=run)


def run(model: Path, files: list[Path], out: Path, device: str, **options: Any) -> None:
    from dtc.report.predictions import write_predictions
    from dtc.storage import kind_of

    layout = take_layout(options)
    model = model / MODEL if model.is_dir() else model
    if kind_of(model) == "States":
        return states.predict(model, files, out, layout)
    check_folder(out, Run.PREDICTED_CLUSTERS, files)
    from dtc.clusterer import Clusterer

    estimator = Clusterer.load(model, device)
    given = read(files, estimator.alignment_.reading(layout), channels=estimator.channels_)
    if layout.value_columns and not {*given.channels} & {*estimator.channels_}:
        given = replace(given, channels=())  # the user's columns stand in for the model's, in order
    with naming(given.source), stage(f"Labelling with {model}"):
        _refuse_hidden_label(given, layout, estimator.length_)
        dataset = estimator.alignment_.match(given).dataset
        say_what_changed(given, dataset)
        summary = write_predictions(estimator, [dataset], out)
    if dataset.times is None and dataset.values.shape[2] != estimator.length_:
        log.info("The series were stretched to the model's %d steps", estimator.length_)
    log.info("%s", "\n".join(summary))
    log.info("Wrote labels.csv and unusual.csv in %s", out)


def _refuse_hidden_label(dataset: "Dataset", layout: Layout, length: int) -> None:
    """A few series of one class give the reader no sign of their label; the model's length does."""
    starts = dataset.values[:, 0, 0]
    unsaid = dataset.labels is None and dataset.times is None and layout.label_column is None
    if (
        unsaid
        and dataset.values.shape[1:] == (1, length + 1)
        and (starts == starts[0].round()).all()
    ):
        raise InputError(
            "the rows are one longer than the model's series: pass --label-column 1 "
            "if they start with a label, or else --label-column none"
        )
