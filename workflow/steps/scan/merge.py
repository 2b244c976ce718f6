"""Merge the days of a scan into one ranked list of candidates, and draw its page."""

from pathlib import Path

from dtc.data.mms.events import read_listed
from dtc.report.scan_page import write_scan
from dtc.scan.results import Scan


def run(
    days: list[Path],
    top: int,
    candidates: Path,
    page: Path,
    listed: Path | None = None,
    outcome: Path | None = None,
) -> None:
    write_scan(Scan(days), read_listed(listed) if listed else None, top, candidates, page, outcome)
