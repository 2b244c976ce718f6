"""Measure the transient recipe on injected MMS pulses and, if given, on real THEMIS events."""

from itertools import chain
from pathlib import Path
from typing import Any

from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from dtc.errors import InputError
from workflow.study.data.store import load_dataset
from workflow.study.scoring.events import injected_cases, score_cases, themis_cases
from workflow.study.scoring.results import write_results


def run(
    raw: Path, estimator: dict[str, Any], table: Path, themis: list[Path] | None = None
) -> None:
    cases = injected_cases(read_field(find_cdfs(raw)))
    if themis:
        dataset = load_dataset(*themis)
        if dataset.labels is None or set(dataset.labels) != {"0", "1"}:
            raise InputError("files.THEMIS needs a label column with 1 for events and 0 for others")
        cases = chain(cases, themis_cases(dataset))
    write_results(score_cases(cases, estimator), table)
