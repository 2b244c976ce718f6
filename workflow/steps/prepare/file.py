"""A user's file becomes a data set."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from dtc.data.alignment import comparable
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError, naming, option, spelling
from workflow.study.data.store import save_dataset

log = logging.getLogger(__name__)


def run(
    name: str, file: Path, layout: dict[str, Any], n_clusters: int | None, series: Path, truth: Path
) -> None:
    with spelling("workflow"), naming(file):
        given = read_table(file, Layout(**layout), fitting=True)
        dataset = comparable(given).dataset
        dataset = dataset.noting(dataset.left_out_remark(since=given))
        log.info("%s: %s", file, dataset.description)
        if dataset.labels is not None and (unlabelled := dataset.ids[dataset.labels == ""]).size:
            raise InputError(
                f"series {str(unlabelled[0])!r} has no label: "
                f"label every series, or set {option('label_column', 'none')}"
            )
    save_dataset(replace(dataset, title=name), series, truth, n_clusters)
