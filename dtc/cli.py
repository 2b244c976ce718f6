"""The `dtc` command's arguments. Nothing heavy is imported until they are known to be good."""

import argparse
import atexit
import gc
import io
import logging
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from dtc import __version__
from dtc.data.tables.layout import LAYOUTS, Layout
from dtc.errors import DTCError
from dtc.recipes import METRIC_NAMES, RECIPES

FILE_HELP = "CSV, TSV, UCR .txt, .ts, .arff, .npy or Parquet"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"dtc: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    options = vars(parser.parse_args(argv))
    if options["command"] is None:
        parser.print_help()
        return 0
    if options.get("recipe") != "paper" and options.keys() & {"metric", "pool"}:
        print("dtc: warning: --metric and --pool affect --recipe paper only", file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks "×" must not stop the work
    logging.basicConfig(format="%(message)s", stream=sys.stdout)
    logging.getLogger("dtc").setLevel(logging.WARNING if options.pop("quiet") else logging.INFO)
    try:
        _run(options)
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

    cluster = commands.add_parser(
        "cluster",
        help="cluster the series in a file, and show why",
        description="Cluster the series in FILE. Writes labels.csv, model.dtc and report.html.",
        usage="dtc cluster FILE [-k K] --out DIR [options]",
    )
    add = cluster.add_argument
    add("file", type=Path, metavar="FILE", help=FILE_HELP)
    add(
        "-k",
        "--n-clusters",
        type=_clusters,
        default="auto",
        metavar="K",
        help="the number of clusters (default: chosen from the data)",
    )
    add(
        "--recipe",
        type=str.lower,
        choices=RECIPES,
        default="multiscale",
        help="multiscale for series in general (default), paper for DTC as published, "
        "transient for short events",
    )
    paper: dict[str, Any] = {"default": argparse.SUPPRESS}
    add(
        "--metric",
        type=str.upper,
        choices=METRIC_NAMES,
        help="paper recipe (default: CID)",
        **paper,
    )
    add("--pool", type=_positive, metavar="P", help="paper recipe: the pool size", **paper)
    add("--normalize", action="store_true", help="ignore each series' level and amplitude")
    add("--seed", type=_seed, default=0, dest="random_state", metavar="N", help="(default: 0)")

    predict = commands.add_parser(
        "predict",
        help="give new series the clusters of a saved model",
        description="Label the series in FILE with a saved model. Writes labels.csv.",
        usage="dtc predict MODEL FILE --out DIR [options]",
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="a model.dtc, or its folder")
    predict.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)

    for command in (cluster, predict):
        add = command.add_argument
        add("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        add("--device", type=str.lower, default="auto", help="auto (default), cpu, cuda or cuda:N")
        add("-q", "--quiet", action="store_true", help="print errors only")
        _add_layout(command)
    return parser


def _add_layout(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group(
        "reading FILE",
        "All of these are inferred where the file leaves no doubt. "
        "COL is a name, a number from 1, or none.",
    ).add_argument
    add(
        "--layout",
        type=str.lower,
        choices=LAYOUTS,
        help="a row per series, a column per series, or a row per sample",
    )
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--id-column", metavar="COL", help="names the series")
    add("--label-column", metavar="COL", help="known classes: scored against, never fitted to")
    add("--time-column", metavar="COL", help="orders the rows")
    add("--channel-column", metavar="COL", help="in a long table, names each value's channel")
    add("--value-columns", metavar="COLS", help="the columns to cluster, such as x,y,z or 3-98")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add(
        "--encoding",
        default=Layout.encoding,
        metavar="NAME",
        help="such as cp1252 (default: UTF-8)",
    )


def _run(options: dict[str, Any]) -> None:
    layout = Layout(**{field.name: options.pop(field.name) for field in fields(Layout)})
    # Collecting garbage at Python's usual rate takes a quarter of the time of importing torch.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from dtc import commands

    run = commands.cluster if options.pop("command") == "cluster" else commands.predict
    run(layout=layout, **options)


def _one_line(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory: fit on a sample of the series, then predict the rest"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())


def _clusters(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else _positive(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a whole number below 2^32, not {text!r}")
    return int(text)
