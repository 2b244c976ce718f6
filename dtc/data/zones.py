"""The zone that a file's times are in, from their offsets or from the local dates beside them."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from zoneinfo import available_timezones

import numpy as np

from dtc.data.clock import DAY, SECOND, offset_text, wall_clock

# Hours ahead of UTC. CST and IST are left out, since each names zones on several continents.
_HOURS = {
    **{"": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1},
    **{"CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5},
    **{"AEST": 10, "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5},
    **{"CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10},
}
# Tried first for offsets that change, because they stand for whole regions.
_REGIONS = (
    "EST5EDT",
    "CST6CDT",
    "MST7MDT",
    "PST8PDT",
    "WET",
    "CET",
    "EET",
    "Australia/Sydney",
    "NZ",
)


def offset_seconds(ending: str, others: list[str]) -> float:
    """How far ahead of UTC "Z", "EST" or "UTC+5:30" is. NaN for a name of no one zone."""
    word, sign, digits = re.split(r" ?([-+]|$)", ending.upper().strip(), maxsplit=1)
    if sign:
        hours, minutes = divmod(int(digits.replace(":", "")), 100 if len(digits) > 2 else 1)
        return float(f"{sign}{3600 * hours + 60 * minutes}")
    return 3600 * (-6 if word == "CST" and "CDT" in others else _HOURS.get(word, np.nan))


def zone_of_offsets(utc: np.ndarray, offsets: np.ndarray) -> str | None:
    """The one offset that all these instants have, or else a zone that has them all."""
    minutes = offsets // (60 * SECOND)
    if not len(changes := np.flatnonzero(np.diff(minutes))):
        return offset_text(minutes[0]) if minutes.any() else "UTC"
    return _first_fit([], utc, changes, lambda local, rows: local == utc[rows] + offsets[rows])


def zone_of_dates(utc: np.ndarray, dates: np.ndarray) -> str | None:
    """A zone in which each of these instants falls on the local date that stands beside it."""
    changes = np.flatnonzero(dates[1:] != dates[:-1])
    if not 0 < 4 * len(changes) < len(dates) or (np.abs(utc - dates) > 2 * DAY).any():
        return None  # it takes several times a day to show where midnight lies
    minutes = sorted(range(-720, 841, 30), key=lambda offset: (offset % 60, abs(offset)))
    fixed = ["UTC", *map(offset_text, minutes)]
    return _first_fit(fixed, utc, changes, lambda local, rows: local.astype("M8[D]") == dates[rows])


def _first_fit(
    fixed: list[str], utc: np.ndarray, changes: np.ndarray, fits: Callable[..., np.ndarray]
) -> str | None:
    """Each zone is tried on a few rows around the changes before it is tried on all."""
    some = np.append(changes, changes + 1)[:: 1 + len(changes) // 50]
    for zone in chain(fixed, _REGIONS, sorted(z for z in available_timezones() if "/" in z)):
        with suppress(KeyError):  # a zone that is newer than pandas' own list
            if all(fits(wall_clock(utc[rows], zone), rows).all() for rows in (some, ...)):
                return zone
    return None
