"""Search one day of FGM data for bipolar pulses in B_N."""

import logging
from pathlib import Path

from dtc.data.mms.names import find_cdfs
from dtc.data.mms.times import parse_utc
from dtc.scan.day import scan_day
from dtc.scan.detect import MIN_PEAK_TO_PEAK, MIN_SCORE
from dtc.scan.results import write_day

_log = logging.getLogger(__name__)


def run(
    raw: list[Path],
    probe: str,
    start: str,
    end: str,
    found: Path,
    min_score: float = MIN_SCORE,
    min_peak_to_peak: float = MIN_PEAK_TO_PEAK,
) -> None:
    paths = [file for path in raw for file in (find_cdfs(path) if path.is_dir() else [path])]
    interval = parse_utc(start), parse_utc(end)
    summary, overview, snippets = scan_day(paths, probe, *interval, min_score, min_peak_to_peak)
    write_day(found, summary, overview, snippets)
    _log.info(
        "%s to %s: scanned %.0f s, skipped %.0f s", start, end, summary.scanned, summary.skipped
    )
