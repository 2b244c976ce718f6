"""Search one probe's day of magnetometer data for flux ropes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from dtc.data.cdfs import one_probe
from dtc.data.mms.events import read_listed
from dtc.data.mms.names import find_cdfs
from dtc.scan.day import scan_day
from dtc.scan.limits import Limits


def run(
    raw: list[Path],
    probe: str,
    span: tuple[int, int],
    found: Path,
    several_probes: bool,
    listed: Path | None = None,
    **limits: Any,
) -> None:
    paths = [file for path in raw for file in (find_cdfs(path) if path.is_dir() else [path])]
    files, events = replace(one_probe(paths), name=probe), read_listed(listed) if listed else []
    scan_day(files, *span, Limits(**limits), events, several_probes).write(found)
