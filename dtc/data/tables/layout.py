"""The options that settle how data are read. Cheap to import: `dtc --help` lists them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dtc.errors import InputError

LAYOUTS = ("wide", "columns", "long")
_SECONDS = {
    "ms|milliseconds?": 1e-3,
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86_400,
    "w|weeks?": 604_800,
}
_MONTHS = {"mo|months?": 1, "y|years?": 12}

Column = str | int  # a name in any letter case, a number from 1, or "none"
Columns = Column | Sequence[Column]  # also several, as in "x,y,z" or "3-98"


@dataclass(frozen=True)
class Layout:
    """What the user says about the data. Whatever is left at None is inferred.

    The fields are the command's options for reading, which docs/reading.md and docs/times.md
    explain. A column is given by its name, by its number from 1, or as "none".
    """

    layout: str | None = None  # a row per series, a column per series, or a row per sample
    header: bool | None = None
    id_column: Columns | None = None
    label_column: Column | None = None
    time_column: Columns | None = None
    channel_column: Column | None = None  # long tables that name each value's channel
    value_columns: Columns | None = None
    decimal: str | None = None
    date_format: str | None = None  # as in strptime
    encoding: str = "utf-8-sig"
    sheet: Column | None = None  # of a workbook
    window: str | int | None = None  # cut each recording into windows of this size
    hop: str | int | None = None  # from one window's start to the next
    stretch: bool = False  # times only order the samples, and lengths are matched by stretching
    zone: str | None = None  # show zoned times, and cut windows, in this zone; "" is as written

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise InputError(f"unknown layout {self.layout!r}: choose from {', '.join(LAYOUTS)}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is '.' or ',', not {self.decimal!r}")
        if self.header not in (None, True, False):
            raise InputError(f"header is true or false, not {self.header!r}")
        try:
            "1".encode(self.encoding)
        except LookupError as error:
            raise InputError(f"unknown encoding {self.encoding!r}") from error
        if self.zone and not re.fullmatch(r"[-+]([01]\d):[0-5]\d", self.zone):
            from zoneinfo import available_timezones

            if self.zone not in available_timezones():
                raise InputError(f"unknown zone {self.zone!r}: name one such as Europe/Oslo or UTC")
        if self.window is None and self.hop is not None:
            raise InputError("a hop needs a window")
        for duration in (self.window, self.hop):
            if duration is not None:
                parse_duration(str(duration))

    def column(self, role: str) -> Columns | None:
        """What was given for "id", "label", "time" or "channel"; None also for "none"."""
        return None if self.refuses(role) else getattr(self, f"{role}_column")

    def refuses(self, role: str) -> bool:
        said = getattr(self, f"{role}_column")
        return isinstance(said, str) and said.lower() == "none"

    def leaves_open(self, role: str) -> bool:
        return getattr(self, f"{role}_column") is None


class Duration(NamedTuple):
    amount: int
    unit: str  # "steps", "ns" or "months"


def parse_duration(text: str) -> Duration:
    if match := re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]*)\s*", text.lower()):
        number, unit = float(match[1]), match[2]
        if (seconds := unit_seconds(unit)) and 1e-9 <= number * seconds < 3e9:
            return Duration(round(number * seconds * 1e9), "ns")
        months = next((n for pattern, n in _MONTHS.items() if re.fullmatch(pattern, unit)), 0)
        if number >= 1 and number.is_integer() and unit in ("", "steps"):
            return Duration(int(number), "steps")
        if number.is_integer() and 1 <= number * months <= 1200:
            return Duration(int(number) * months, "months")
    raise InputError(
        f"cannot read {text!r} as a length of time: write it like 90s, 15min, 6h, 1d, 1w, 1mo or "
        "1y, or as a number of steps"
    )


def unit_seconds(unit: str) -> float | None:
    return next((n for pattern, n in _SECONDS.items() if re.fullmatch(pattern, unit)), None)
