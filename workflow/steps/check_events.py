"""Measure the transient recipe on injected MMS pulses and, if given, on real THEMIS events."""

from itertools import chain
from pathlib import Path

from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from workflow.study.scoring.events import injected_cases, score_cases, themis_cases
from workflow.study.scoring.results import write_results


def run(raw: Path, table: Path, themis: Path | None = None) -> None:
    cases = injected_cases(read_field(find_cdfs(raw)))
    if themis:
        dataset = read_table(themis)
        if dataset.labels is None or set(dataset.labels) != {"0", "1"}:
            raise InputError(f"{themis} needs a label column with 1 for events and 0 for others")
        cases = chain(cases, themis_cases(dataset))
    write_results(score_cases(cases), table)
