"""Search one probe's day of FGM data for flux ropes."""

import logging
from pathlib import Path

from dtc.data.mms.field import read_field
from dtc.data.mms.grid import PADDING
from dtc.data.mms.names import find_cdfs
from dtc.data.mms.times import parse_utc
from dtc.scan.day import scan_day
from dtc.scan.limits import Limits

_log = logging.getLogger(__name__)


def run(
    raw: list[Path],
    probe: str,
    start: str,
    end: str,
    found: Path,
    several_probes: bool = False,
    **limits: float,
) -> None:
    paths = [file for path in raw for file in (find_cdfs(path) if path.is_dir() else [path])]
    first, last = parse_utc(start), parse_utc(end)
    segments = read_field(paths, first - PADDING, last + PADDING)
    day = scan_day(segments, probe, first, last, Limits(**limits), faint=several_probes)
    day.write(found)
    _log.info("%s to %s: scanned %.0f s, skipped %.0f s", start, end, day.scanned, day.skipped)
