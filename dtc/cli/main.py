"""The entry point. Nothing heavy is imported until the arguments are known to be good."""

import argparse
import atexit
import gc
import io
import logging
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from dtc import __version__
from dtc.cli import cluster, predict, scan, states
from dtc.errors import DTCError, spelling

COMMANDS = (cluster, predict, scan, states)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"dtc: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    options = vars(parser.parse_args(argv))
    if (command := options.pop("command")) == "cluster":
        options["words"] = sys.argv[1:] if argv is None else argv
    elif command is None:
        parser.print_help()
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks "×" must not stop the work
    logging.basicConfig(format="%(message)s", stream=sys.stdout)
    logging.getLogger("dtc").setLevel(logging.WARNING if options.pop("quiet") else logging.INFO)
    # Collecting garbage at Python's usual rate takes a quarter of the time of importing torch.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        with spelling("command"), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            warnings.simplefilter("default", UserWarning)
            options.pop("run")(**options)
    except (DTCError, OSError, MemoryError) as error:
        print(f"dtc: error: {_one_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("dtc: interrupted", file=sys.stderr)
        return 130
    return 0


def build_parser() -> Parser:
    parser = Parser(prog="dtc", description="Cluster time series without labels.")
    parser.add_argument("--version", action="version", version=f"dtc {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for command in COMMANDS:
        command.add_parser(commands)
    return parser


def _show_warning(message: Warning | str, *origin: object, **more: object) -> None:
    print(f"dtc: warning: {message}", file=sys.stderr)


def _one_line(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory: fit on a sample of the series, then predict the rest"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())
