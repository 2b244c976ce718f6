"""`dtc scan`."""

import logging
from pathlib import Path
from typing import Any

from dtc.cli.options import add_layout, add_output, positive, take_layout
from dtc.cli.running import stage
from dtc.errors import InputError
from dtc.folders import CANDIDATES, LISTED, REPORT, Run, check_folder
from dtc.scan.limits import Limits

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "scan",
        help="find flux transfer events in magnetometer data",
        description="Rank candidate flux transfer events. Writes candidates.csv and report.html.",
        usage="dtc scan FILE... --out DIR [options]",
    )
    add = command.add_argument
    add(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="an MMS FGM CDF, a folder of them, or a table of times and three components in nT",
    )
    add_output(command)
    add(
        "--normal",
        action="append",
        metavar="X,Y,Z",
        help="the outward boundary normal, for a file with no position; once, or once for each "
        "FILE. Write --normal=X,Y,Z if X is negative",
    )
    add(
        "--min-score",
        type=float,
        default=Limits.min_score,
        metavar="S",
        help="the lowest score listed (default: %(default)g)",
    )
    add(
        "--min-peak-to-peak",
        type=float,
        default=Limits.min_peak_to_peak,
        metavar="NT",
        help="the smallest swing listed (default: %(default)g)",
    )
    add("--listed", type=Path, metavar="LIST", help="your own events, to compare in listed.csv")
    add("--top", type=positive, default=20, metavar="N", help="candidates drawn (default: 20)")
    add_layout(command)
    command.set_defaults(run=run)


def run(
    files: list[Path],
    out: Path,
    normal: list[str] | None,
    listed: Path | None,
    top: int,
    **options: Any,
) -> None:
    from dtc.data.mms.events import read_listed
    from dtc.report.scan_page import write_scan
    from dtc.scan.find import scan_sources
    from dtc.scan.recording import check_normal
    from dtc.scan.sources import file_sources

    layout, limits = take_layout(options), Limits(**options)
    normals = [check_normal(text) for text in normal or ()] or [None]
    if len(normals) not in (1, len(files)):
        raise InputError(f"give --normal once, or once for each of the {len(files)} file(s)")
    names = (CANDIDATES, REPORT, LISTED) if listed else (CANDIDATES, REPORT)
    check_folder(out, Run.SCAN, [*files, *filter(None, [listed])])
    events = read_listed(listed) if listed else None
    with stage("Scanning"):
        sources = file_sources(files, normals * (len(files) // len(normals)), layout)
        scan = scan_sources(sources, limits)
    write_scan(scan, events, top, out / CANDIDATES, out / REPORT, out / LISTED)
    log.info("Wrote %s in %s", ", ".join(names), out)
