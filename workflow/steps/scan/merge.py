"""Merge the days of a scan into one ranked list of candidates, and draw its page."""

import logging
from pathlib import Path

from dtc.data.mms.events import read_listed
from dtc.folders import LISTED
from dtc.report.scan_result import ScanResult
from dtc.scan.days import Scan


def run(days: list[Path], top: int, page: Path, listed: Path | None = None, **_: Path) -> None:
    """The rule's other outputs lie beside the page."""
    result = ScanResult(Scan(days), read_listed(listed) if listed else None, top)
    if not listed:  # Snakemake clears only the outputs of this run
        page.with_name(LISTED).unlink(missing_ok=True)
    result.write(page.parent)
    logging.getLogger(__name__).info("%s", result)
