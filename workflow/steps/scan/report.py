"""Write the page of a scan."""

from pathlib import Path

from dtc.report.scan_page import write_scan_page
from dtc.scan.candidates import read_candidates
from dtc.scan.results import Scan


def run(days: list[Path], candidates: Path, top: int, page: Path) -> None:
    write_scan_page(Scan(days), read_candidates(candidates)[:top], page)
