"""TT2000, the clock of CDF files: nanoseconds since J2000, leap seconds included.

A datetime64 has no second 60. So that every sample keeps its place in order, a leap second is
squeezed into the last millisecond of its day, and stretched again, to the microsecond, on the
way back.
"""

from datetime import date, timedelta
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

MILLISECOND = 10**6
SECOND = 10**9
MINUTE = 60 * SECOND
TT_MINUS_TAI = 32_184_000_000

_J2000 = 946_728_000 * SECOND  # in Unix time


def from_datetime64(moments: ArrayLike | date) -> np.ndarray:
    """TT2000 of UTC times."""
    unix, (ends, offsets) = np.asarray(moments, "M8[ns]").view("i8"), _eras()
    era = np.searchsorted(ends[:-1], unix, side="right")
    squeezed = np.maximum(unix, ends[era] - MILLISECOND) - (ends[era] - MILLISECOND)
    return unix + offsets[era] - squeezed + np.round(squeezed * 1001, -3)


def to_datetime64(tt2000: ArrayLike) -> np.ndarray:
    unix, left = _in_era(tt2000)
    squeezed = MILLISECOND - np.minimum(left, MILLISECOND)
    return (unix - squeezed + np.minimum((squeezed + 500) // 1001, MILLISECOND - 1)).astype(
        "M8[ns]"
    )


def utc_texts(tt2000: ArrayLike) -> np.ndarray:
    """ISO 8601, cut to the millisecond, such as 2016-12-31T23:59:60.500Z."""
    unix, left = _in_era(np.atleast_1d(np.asarray(tt2000, np.int64)))
    texts = np.datetime_as_string((unix - SECOND * (left <= 0)).astype("M8[ns]"), "ms", "UTC")
    texts[left <= 0] = [text.replace(":59.", ":60.") for text in texts[left <= 0]]
    return texts


def date_of(tt2000: int) -> date:
    return to_datetime64(tt2000).astype("M8[D]").item()


def dates_between(start: int, end: int) -> list[date]:
    """The UTC dates from `start` up to, but not including, `end`."""
    first, last = date_of(start), date_of(end - 1)
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def day_span(day: date) -> tuple[int, int]:
    """The midnights that begin and end a UTC date."""
    start, end = from_datetime64(np.array([day, day + timedelta(1)])).tolist()
    return start, end


def _in_era(tt2000: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Unix time, and how much is left until the next leap second, in which it is 0 or less."""
    ends, offsets = _eras()
    era = np.searchsorted(ends[:-1] + offsets[1:], tt2000, side="right")
    unix = tt2000 - offsets[era]
    return unix, ends[era] - unix


@cache
def _eras() -> tuple[np.ndarray, np.ndarray]:
    """The Unix time of each leap second and of a far future, and TT2000's lead until then."""
    from cdflib.epochs import CDFepoch  # every table's times pass this module, and few need it

    rows = [row for row in CDFepoch.LTS if row[0] >= 1972]  # whole seconds since then
    ends = np.array([*(date(*map(int, row[:3])) for row in rows[1:]), "2250"], "M8[ns]")
    return ends.view("i8"), np.array([int(row[3]) * SECOND + TT_MINUS_TAI - _J2000 for row in rows])
