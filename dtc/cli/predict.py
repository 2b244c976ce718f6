"""`dtc predict`."""

import logging
from pathlib import Path
from typing import Any

from dtc.cli import states
from dtc.cli.options import FILE_HELP, add_device, add_layout, add_output, add_times, take_layout
from dtc.cli.running import stage
from dtc.folders import MODEL, Run, check_folder

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "predict",
        help="give new series the clusters of a saved model",
        description="Label the series in FILE with a saved model, streaming any number of files. "
        "Writes labels.csv and unusual.csv or, with a model of states, segments.csv.",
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
    from dtc.report.predictions import matched_batches, write_predictions
    from dtc.storage import kind_of

    layout = take_layout(options)
    model = model / MODEL if model.is_dir() else model
    if kind_of(model) == "States":
        return states.predict(model, files, out, layout)
    check_folder(out, Run.PREDICTED_CLUSTERS, files)
    from dtc.clusterer import Clusterer

    estimator = Clusterer.load(model, device)
    with stage(f"Labelling with {model}"):
        summary = write_predictions(estimator, matched_batches(estimator, files, layout), out)
    log.info("%s", "\n".join(summary))
    log.info("Wrote labels.csv and unusual.csv in %s", out)
