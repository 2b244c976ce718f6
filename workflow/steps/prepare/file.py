"""A user's file becomes a data set."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from workflow.study.data.store import save_dataset

log = logging.getLogger(__name__)


def run(
    name: str, file: Path, layout: dict[str, Any], n_clusters: int | None, series: Path, truth: Path
) -> None:
    try:
        dataset = read_table(file, Layout(**layout))
    except InputError as error:
        raise InputError(_in_config_terms(str(error))) from error
    log.info("%s: %s", file, dataset.description)
    if dataset.labels is not None and (unlabelled := dataset.ids[dataset.labels == ""]).size:
        raise InputError(
            f"{file}: series {str(unlabelled[0])!r} has no label: "
            "label every series, or set label_column: none"
        )
    save_dataset(replace(dataset, title=name), series, truth, n_clusters)


def _in_config_terms(message: str) -> str:
    """The reader names the command's options; here they are keys of the entry in `files`."""
    message = message.replace("--header or --no-header", "header: true or header: false")
    return re.sub(r"(?<= )--([a-z-]+)", lambda match: match[1].replace("-", "_") + ":", message)
