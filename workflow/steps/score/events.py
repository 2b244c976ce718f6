"""Measure the transient recipe on injected MMS pulses and, if given, on real THEMIS events."""

from itertools import chain
from pathlib import Path
from typing import Any

from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from workflow.study.data.store import load_dataset
from workflow.study.scoring.events import injected_cases, score_cases, themis_cases
from workflow.study.scoring.results import write_results


def run(
    raw: Path,
    estimator: dict[str, Any],
    table: Path,
    themis: list[Path] | None = None,
    mirrored: Path | None = None,
) -> None:
    """The THEMIS windows are either prepared from the `files` setting, or a table in the mirror."""
    cases = injected_cases(read_field(find_cdfs(raw)))
    dataset = load_dataset(*themis) if themis else read_table(mirrored) if mirrored else None
    if dataset is not None:
        if dataset.labels is None or set(dataset.labels) != {"0", "1"}:
            raise InputError("files.THEMIS needs a label column with 1 for events and 0 for others")
        cases = chain(cases, themis_cases(dataset))
    write_results(score_cases(cases, estimator), table)
