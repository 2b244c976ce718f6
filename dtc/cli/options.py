"""Options that several commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from dtc.data.tables.layout import LAYOUTS, Layout

FILE_HELP = (
    "CSV, TSV, .xlsx, Parquet, .npy, .ts or .arff; or several files, a folder or a .zip, "
    "with a series in each file"
)


def add_output(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add("-q", "--quiet", action="store_true", help="print errors only")


def add_count(command: argparse.ArgumentParser, what: str) -> None:
    about = f"the number of {what} (default: chosen from the data)"
    command.add_argument("-k", f"--n-{what}", type=_count, default="auto", metavar="K", help=about)


def add_seed(command: argparse.ArgumentParser) -> None:
    about = "fixes all randomness (default: 0)"
    command.add_argument(
        "--seed", type=_seed, default=0, dest="random_state", metavar="N", help=about
    )


def add_device(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--device", type=str.lower, default="auto", help="auto (default), cpu, cuda or cuda:N"
    )


def add_layout(command: argparse.ArgumentParser) -> None:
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
    add("--id-column", metavar="COL", help="names the series; two, as in a,b, name them together")
    add("--label-column", metavar="COL", help="known classes: scored against, never fitted to")
    add("--time-column", metavar="COL", help="the times; two, as in date,hour, make one clock")
    add("--channel-column", metavar="COL", help="in a long table, names each value's channel")
    add("--value-columns", metavar="COLS", help="the columns to cluster, such as x,y,z or 3-98")
    add(
        "--stretch",
        action="store_true",
        help="use times only to order the samples; series are then stretched to one length",
    )
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--zone", metavar="NAME", help="show times, and cut windows, in this zone: Europe/Oslo")
    add(
        "--encoding",
        default=Layout.encoding,
        metavar="NAME",
        help="such as cp1252 (default: UTF-8)",
    )


def add_times(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("windows").add_argument
    add(
        "--window",
        metavar="SIZE",
        help="cut one long recording into series: 90s, 6h, 1d, 1w, 1mo, 1y or a number of steps",
    )
    add("--hop", metavar="SIZE", help="from one window's start to the next (default: its size)")


def take_layout(options: dict[str, Any]) -> Layout:
    """Remove the options of `add_layout` and `add_times`, and return them as a `Layout`."""
    names = [field.name for field in fields(Layout) if field.name in options]
    return Layout(**{name: options.pop(name) for name in names})


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _count(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else positive(text)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a whole number below 2^32, not {text!r}")
    return int(text)
