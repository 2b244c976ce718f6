"""UTC and TT2000, the clock of MMS files: nanoseconds since J2000, leap seconds included."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import numpy as np
from cdflib.epochs import CDFepoch
from dateutil import parser

from dtc.errors import InputError

SECOND = 10**9
MINUTE = 60 * SECOND
TT_MINUS_TAI = 32_184_000_000

_J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LEAPS = [row for row in CDFepoch.LTS if row[0] >= 1972]  # whole seconds since then
_LEAP_DATES = [datetime(int(row[0]), int(row[1]), int(row[2]), tzinfo=UTC) for row in _LEAPS]
_OFFSETS = [int(row[3]) * SECOND + TT_MINUS_TAI for row in _LEAPS]
_SECOND_60 = re.compile(r"(?<=\d:\d\d:)60(?!\d)")
_FRACTION = re.compile(r"(?<=\d:\d\d:\d\d)[.,](\d+)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[/_]|(?!\d))")
_DAY_OF_YEAR = re.compile(r"(\d{4})[-/](\d{3})(?:[T/ ]|$)")


class AmbiguousDate(InputError):
    """A date such as 01/02/2017."""


def from_datetime(moment: datetime) -> int:
    """TT2000 of a datetime; one without a time zone is UTC."""
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    era = max(bisect_right(_LEAP_DATES, moment) - 1, 0)
    return (moment - _J2000) // _MICROSECOND * 1000 + _OFFSETS[era]


_LEAP_ENDS = [from_datetime(moment) for moment in _LEAP_DATES]


def from_datetime64(moments: np.ndarray) -> np.ndarray:
    """TT2000 of an array of UTC times."""
    *leaps, j2000 = (np.datetime64(d.replace(tzinfo=None), "ns") for d in (*_LEAP_DATES, _J2000))
    moments = moments.astype("datetime64[ns]")
    eras = (np.searchsorted(leaps, moments, side="right") - 1).clip(0)
    return (moments - j2000).astype(np.int64) + np.array(_OFFSETS)[eras]


def to_datetime(tt2000: int) -> datetime:
    """UTC. A datetime has no second 60, so a leap second repeats 23:59:59."""
    era = max(bisect_right(_LEAP_ENDS, int(tt2000) + SECOND) - 1, 0)
    return _J2000 + (int(tt2000) - _OFFSETS[era]) // 1000 * _MICROSECOND


def dates_between(start: int, end: int) -> list[date]:
    """The UTC dates from `start` up to, but not including, `end`."""
    first, last = to_datetime(start).date(), to_datetime(end - 1).date()
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def day_span(day: date) -> tuple[int, int]:
    """The midnights that begin and end a UTC date."""
    midnight = datetime(day.year, day.month, day.day)
    return from_datetime(midnight), from_datetime(midnight + timedelta(1))


def format_utc(tt2000: int) -> str:
    """ISO 8601, cut to the millisecond, such as 2016-12-31T23:59:60.500Z."""
    moment = to_datetime(tt2000)
    second = 60 if _in_leap_second(int(tt2000)) else moment.second
    return f"{moment:%Y-%m-%dT%H:%M}:{second:02}.{moment.microsecond // 1000:03}Z"


def parse_utc(text: str, dayfirst: bool | None = None) -> int:
    """TT2000 of a date and time in any usual spelling; UTC unless it carries an offset.

    A date such as 01/02/2017 is an `AmbiguousDate` unless `dayfirst` settles it.
    """
    plain, leap = _SECOND_60.subn("59", text.strip().upper())
    fraction = _FRACTION.search(plain)  # kept apart: a datetime would drop the nanoseconds
    try:
        moment = _parse(_FRACTION.sub("", plain), dayfirst)
    except AmbiguousDate:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{text!r} is not a time such as 2016-10-31T12:06:34Z") from error
    if not 1972 <= moment.year <= 2200:
        raise InputError(f"{text!r} lies outside the years 1972 to 2200")
    nanoseconds = int(fraction[1][:9].ljust(9, "0")) if fraction else 0
    tt2000 = from_datetime(moment) + leap * SECOND + nanoseconds
    if leap and not _in_leap_second(tt2000):
        raise InputError(f"{text!r} is not a time: that minute has no leap second")
    return tt2000


def _in_leap_second(tt2000: int) -> bool:
    return any(end - SECOND <= tt2000 < end for end in _LEAP_ENDS)


def _parse(text: str, dayfirst: bool | None) -> datetime:
    if found := _DAY_OF_YEAR.match(text):
        day = datetime.strptime(f"{found[1]} {found[2]}", "%Y %j")
        if day.year != int(found[1]):
            raise ValueError("no such day of the year")
        text = f"{day:%Y-%m-%d} {text[found.end() :]}"
    if found := _YEAR_FIRST.match(text):
        clock = text[found.end() :].lstrip("T- ")
        clock = re.sub(r"^(\d\d?)[-.](\d\d)[-.](\d\d)", r"\1:\2:\3", clock)
        text, dayfirst = f"{found[1]}-{found[2]:0>2}-{found[3]:0>2} {clock}".strip(), False
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil reads UTC+2 as POSIX does, two hours behind; people mean ahead.
    text = re.sub(r"(UTC|GMT)(?=[-+]\d)", "", text)
    orders = [False, True] if dayfirst is None and not text[:5].isdigit() else [bool(dayfirst)]
    readings = {_read(text, order, datetime(2000, 1, 1)) for order in orders}
    if _read(text, orders[0], datetime(2004, 3, 2)) not in readings:
        raise ValueError("a part of the date is missing")
    if len(readings) > 1:
        raise AmbiguousDate(f"{text!r} may be day or month first: write it as YYYY-MM-DD")
    return readings.pop()


def _read(text: str, dayfirst: bool, default: datetime) -> datetime:
    return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name not in (None, "UT"):
        raise ValueError(f"unknown time zone {name}")
    return offset or 0
