"""Merge the days of a scan into one ranked list of candidates."""

import logging
from pathlib import Path

from dtc.data.mms.times import format_utc
from dtc.errors import InputError
from dtc.scan.candidates import write_candidates
from dtc.scan.results import Scan

_log = logging.getLogger(__name__)


def run(days: list[Path], candidates: Path) -> None:
    scan = Scan(days)
    if not any(day.scanned for day in scan.days):  # an empty list would read as "no events"
        interval = f"{format_utc(scan.days[0].start)} to {format_utc(scan.days[-1].end)}"
        raise InputError(f"no valid {scan.source} FGM data to scan were found from {interval}")
    write_candidates(candidates, scan.candidates, scan.source)
    _log.info("%d candidate(s). %s", len(scan.candidates), scan.coverage)
