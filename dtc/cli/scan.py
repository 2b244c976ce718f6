"""`dtc scan`."""

from argparse import SUPPRESS
from functools import partial
from pathlib import Path
from typing import Any

from dtc.cli.options import add_layout, add_output, positive, take_layout
from dtc.cli.running import finish, stage
from dtc.folders import Run, check_folder


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "scan",
        help="find flux transfer events in magnetometer data",
        description="Rank candidate flux transfer events. Writes candidates.csv and report.html.",
        usage="dtc scan FILE... --out DIR [options]",
    )
    add = command.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="a CDF, a table, or a folder of either")
    add_output(command)
    add(
        "--normal",
        action="append",
        metavar="X,Y,Z",
        help="the outward boundary normal, for data with no position in GSE or GSM; once, or "
        "once for each FILE. Write --normal=X,Y,Z if X is negative",
    )
    add("--frame", metavar="GSE|GSM", help="of a field or position that does not name its own")
    limit = partial(add, type=float, default=SUPPRESS)  # the defaults are those of find_events
    limit("--min-score", metavar="S", help="the lowest score listed (default: 1)")
    limit("--min-peak-to-peak", metavar="NT", help="the smallest swing listed (default: 3)")
    add("--min-duration", metavar="TIME", help="the shortest pulse sought, as 20s (default: 1s)")
    add("--max-duration", metavar="TIME", help="the longest pulse sought (default: 5min)")
    add("--listed", type=Path, metavar="LIST", help="your own events, to compare in listed.csv")
    add("--top", type=positive, default=20, metavar="N", help="candidates drawn (default: 20)")
    add_layout(command)
    command.set_defaults(run=run)


def run(files: list[Path], out: Path, listed: Path | None, top: int, **options: Any) -> None:
    from dtc.scan.find import find_events

    layout = take_layout(options)
    check_folder(out, Run.SCAN, [*files, *filter(None, [listed])])
    with stage("Scanning"):
        result = find_events(files, listed=listed, layout=layout, as_result=True, **options)
    result.top = top
    finish(result, out)
