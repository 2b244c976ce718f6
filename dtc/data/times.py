"""The one parser of times, for tables, lists of events and arrays. docs/times.md has the rules."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtc.data.clock import DAY, SECOND, common_zone, offset_text, wall_clock
from dtc.data.grid import lattice, ruler
from dtc.data.space.tt2000 import from_datetime64, to_datetime64, utc_texts
from dtc.data.tables.layout import unit_seconds
from dtc.errors import InputError, option

NAT = np.datetime64("NaT", "ns")
_YEAR_0_MS = 62_167_219_200_000  # from the origin of CDF_EPOCH to 1970

# Hours ahead of UTC. CST and IST are left out, since each names zones on several continents.
_ZONE_NAMES = {
    **{"": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1},
    **{"CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5},
    **{"AEST": 10, "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5},
    **{"CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10},
}
# Tried first for offsets that change, because they name a region and not one of its cities.
_REGIONS = ("EST5EDT", "CST6CDT", "MST7MDT", "PST8PDT", "WET", "CET", "EET", "Australia/Sydney")
_ZONE = (
    r"(?i)^(?P<wall>.*?(?::\d\d|\dT\d{2,6})(?:[.,]\d+)*(?: ?[ap]\.?m\.?)?) ?"
    r"(?P<zone>(?:z|ut|[a-z]{3,5})?(?: ?[-+][01]?\d(?::?[0-5]\d)?)?)$"
)
_STAMP = (
    r"(?i)^(.*?)[T ,/_-]*(?:(?<![\d:])(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])\.?m\.?)?)?$"
)
# Other spellings of the time of day, and what they become.
_CLOCKS = {
    r"(?i)(^|[^\d:.])(\d\d?) ?([ap]m)$": r"\1\2:00\3",
    r"(?i)^(\d{8})[T _-]?(\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",
    r"(?i)^(\d{4}\D\d\d?\D\d\d?)[T _/-](\d\d?)[-.](\d\d)[-.](\d\d)": r"\1 \2:\3:\4",
    r"^(.*) (\d+:[\d:.]+) (\d{4})$": r"\1 \3 \2",  # the year last, as C's ctime writes it
    r"(:\d\d),(\d+)": r"\1.\2",
    r"(:\d\d\.\d{3})\.(\d{3})\.?": r"\1\2",  # CDAWeb's milliseconds.microseconds
}
_DATES = ("%Y %m %d", "%Y%m%d", "%Y d%j", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y")
_PERIODS = ("%Y %m", "%m %Y", "%G %V w%u", "%b %Y", "%Y %b", "%b %y", "%b")
_DAY_OR_MONTH_FIRST = (("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"))


class Times(NamedTuple):
    values: np.ndarray  # datetime64[ns], timedelta64[ns] for times of day, or plain float64
    unit_seconds: float | None = None  # of plain numbers, where their name gives it
    zone: str = ""  # as in `clock.py`
    remark: str = ""  # what was guessed

    def moved_to(self, zone: str | None) -> "Times":
        """The same instants in another zone. Times that have no zone stay as they are."""
        return self._replace(zone=common_zone(zone or "", self.values, self.zone))


class UnreadableTime(InputError):
    def __init__(self, row: int, cause: str, column: int = 0) -> None:
        super().__init__(cause)
        self.row, self.column = row, column  # of the first cell at fault, from 0


def parse_times(
    cells: Any,
    name: str = "",
    date_format: str | None = None,
    instants: bool = False,
    local: bool = False,
) -> Times:
    """Text, numbers or dates as times. A blank is NaT or NaN; what cannot be read is an error.

    `name` is the column's, which may tell what its numbers count. `date_format` is as in strptime,
    or "unix" or "tt2000". With `instants` the result
    is always dates: small numbers are seconds since 1970, and the order of day and month is never
    guessed. With `local`, times whose offsets belong to no one zone each keep their wall clock.
    """
    index = pd.Index(cells, tupleize_cols=False)
    if isinstance(index, pd.CategoricalIndex):
        codes, distinct = pd.factorize(index, use_na_sentinel=False)
        try:
            times = parse_times(np.asarray(distinct), name, date_format, instants, local)
        except UnreadableTime as error:
            raise UnreadableTime(int(np.argmax(codes == error.row)), str(error)) from None
        return times._replace(values=times.values[codes])
    index = index.infer_objects()
    counted = date_format in ("unix", "tt2000")
    if index.dtype.kind == "O" and (counted or instants) and not re.search("%", date_format or ""):
        with suppress(ValueError, TypeError):
            index = index if len(str(index[0])) in (8, 14) else pd.to_numeric(index)
    if index.dtype.kind in "iuf" and (counted or not date_format):
        times = _from_numbers(index, name.lower(), date_format, instants)
    elif isinstance(index.dtype, pd.DatetimeTZDtype):
        utc, wall = (index.tz_convert(None), index.tz_localize(None))
        named = getattr(index.tz, "key", None) or getattr(index.tz, "zone", None)
        utc, wall = utc.to_numpy("M8[ns]"), wall.to_numpy("M8[ns]")
        times = Times(utc, zone=named) if named else _with_offsets(wall, wall - utc, local)
    elif index.dtype.kind in "Mm":
        times = Times(index.to_numpy(f"{index.dtype.kind}8[ns]"))
    else:
        times = _from_text(index, date_format, not instants, local)
    if instants and times.values.dtype.kind == "m":
        times = times._replace(values=np.datetime64(0, "ns") + times.values)
    return times


def zone_of_dates(utc: np.ndarray, dates: np.ndarray) -> str | None:
    """A zone in which each of these instants falls on the local date that stands beside it."""
    changes = np.flatnonzero(dates[1:] != dates[:-1])
    if not 0 < 4 * len(changes) < len(dates) or (np.abs(utc - dates) > 2 * DAY).any():
        return None  # it takes several times a day to show where midnight lies
    some = np.append(changes, changes + 1)[:: 1 + len(changes) // 50]
    offsets = sorted(range(-720, 841, 30), key=lambda minutes: (minutes % 60, abs(minutes)))
    for zone in chain(["UTC"], map(offset_text, offsets), _zones()):
        days = (wall_clock(utc[rows], zone).astype("M8[D]") == dates[rows] for rows in (some, ...))
        if all(same.all() for same in days):
            return zone
    return None


def _from_numbers(index: pd.Index, name: str, form: str | None, instants: bool) -> Times:
    """Unix and CDF times, 20240131 and a spreadsheet's day numbers are dates."""
    known = np.asarray(index.notna() & (np.abs(index.to_numpy(float, na_value=np.nan)) < 9e18))
    numbers = index[known].to_numpy(float if index.dtype.kind == "f" else np.int64)
    low, high = (float(numbers.min()), float(numbers.max())) if known.any() else (0, 0)
    whole = numbers.astype(np.int64)

    def dated(dates: np.ndarray, zone: str = "") -> Times:
        values = np.full(len(known), NAT)
        values[known] = dates
        return Times(values, zone=zone)

    def unix(nanoseconds: int, origin: int = 0) -> Times:
        # A float holds a Unix time only to a quarter of a microsecond.
        micro = np.rint((numbers - whole) * nanoseconds / 1000).astype(np.int64)
        return dated(((whole - origin) * nanoseconds + micro * 1000).astype("M8[ns]"), "UTC")

    # As nanoseconds, these are Unix times before September 2001, or TT2000 before 2032.
    either = not form and 1e16 < low <= high < 1e18 and (whole % 10**9).any()
    if form == "tt2000" or (not form and "tt2000" in name) or (either and "epoch" in name):
        return dated(to_datetime64(whole), "UTC")._replace(remark="times read as TT2000")
    if either and low > 5e17:
        raise UnreadableTime(
            0,
            f"{whole[0]} may be nanoseconds since 1970, or TT2000: pass "
            f"{option('date_format', 'unix')} or {option('date_format', 'tt2000')}",
        )
    for nanoseconds in (10**9, 10**6, 10**3, 1):
        if (form or low * nanoseconds > 5e17) and high * nanoseconds < 4e18:  # 1985 to 2096
            return unix(nanoseconds)
    if 6.1e13 < low <= high < 6.7e13:
        return unix(10**6, _YEAR_0_MS)
    for digits, scale in (("%Y%m%d%H%M%S", 10**10), ("%Y%m%d", 10**4), ("%Y%m", 10**2)):
        if 1800 * scale < low and high < 2200 * scale and (numbers == whole).all():
            codes, distinct = pd.factorize(whole)
            if not np.isnat(dates := _strptime(distinct.astype(str), digits)).any():
                return dated(dates[codes])
    if "date" in name and 18_264 <= low <= high < 73_051:  # 1950 to 2099
        return dated(np.datetime64("1899-12-30") + np.rint(numbers * 86_400).astype("m8[s]"))
    if instants and max(-low, high) > 4e9:
        raise UnreadableTime(0, f"{high:g} is not a time such as seconds since 1970")
    words = re.findall(r"[a-z]+", name)
    plain = Times(
        index.to_numpy(float, na_value=np.nan), unit_seconds(words[-1]) if words else None
    )
    return unix(10**9) if instants else plain


def _from_text(index: pd.Index, form: str | None, guess: bool, local: bool) -> Times:
    typed = index if index.inferred_type == "string" else _as_text(index)
    text = pc.utf8_trim_whitespace(pa.array(typed.to_numpy(object), pa.string(), from_pandas=True))
    text = pc.if_else(pc.equal(text, ""), None, text)
    if not form and (plain := _iso(text)) is not None:
        return Times(plain)
    parts = pc.extract_regex(text, _ZONE)
    walls, zones = (pc.struct_field(parts, key) for key in ("wall", "zone"))
    zones = pc.fill_null(zones, "").dictionary_encode()
    names, codes = zones.dictionary.to_pylist(), zones.indices.to_numpy()
    bare = form and re.sub(" ?(%[zZ]|Z)$", "", form)
    try:
        times, second_60 = _wall_clock(pc.coalesce(walls, text), bare, guess)
        if any(names) and times.values.dtype.kind == "M":
            offsets = _offsets(names, codes, np.isnat(times.values))
            moved = _with_offsets(times.values, offsets, local)
            times = moved._replace(remark="; ".join(filter(None, [times.remark, moved.remark])))
        if second_60.any():
            # Second 60 was read as the first of the next minute, which a leap second comes before.
            counts = from_datetime64(times.values[second_60]) - 10**9
            if (wrong := np.char.find(utc_texts(counts), ":60.") < 0).any():
                raise UnreadableTime(
                    int(np.flatnonzero(second_60)[wrong][0]), "it was no leap second"
                )
            times.values[second_60] = to_datetime64(counts)
    except UnreadableTime as error:
        cell = str(index[error.row])[:40]
        raise UnreadableTime(error.row, f"cannot read {cell!r} as a time: {error}") from None
    return times


def _as_text(index: pd.Index) -> pd.Index:
    return index.astype(str).str.replace(r"^(\d+)\.0$", r"\1", regex=True).where(index.notna())


def _iso(text: pa.Array) -> np.ndarray | None:
    """Arrow reads plain ISO times several times faster than pandas."""
    try:
        text[:1].cast(pa.timestamp("ns"))  # a failure in every cell is slow
        return text.cast(pa.timestamp("ns")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _offsets(names: list[str], codes: np.ndarray, blank: np.ndarray) -> np.ndarray:
    """How far ahead of UTC each time is, from endings such as "Z", "EST" or "UTC+5:30"."""
    hours, known = [], _ZONE_NAMES | ({"CST": -6} if "CDT" in map(str.upper, names) else {})
    for code, name in enumerate(names):
        word, sign, digits = re.split(r" ?([-+]|$)", name.upper().strip(), maxsplit=1)
        if sign:
            hour, minute = divmod(int(digits.replace(":", "")), 100 if len(digits) > 2 else 1)
            hours.append(float(f"{sign}{hour + minute / 60}"))
        elif word not in known:
            cause = f"{name} names no one zone, so write its offset, as in -06:00"
            raise UnreadableTime(int(np.argmax(codes == code)), cause)
        else:
            hours.append(known[word])
    if "" in names and (bare := (codes == names.index("")) & ~blank).any() and any(hours):
        raise UnreadableTime(int(bare.argmax()), "it has no zone, though others do")
    return np.rint(np.array(hours) * 3600).astype("m8[s]")[codes]


def _with_offsets(wall: np.ndarray, offsets: np.ndarray, local: bool) -> Times:
    """Instants, in the one offset that all have, or else in a zone that has them all."""
    utc, known = wall - offsets, np.flatnonzero(~np.isnat(wall))
    minutes = offsets[known] // (60 * SECOND)
    if not minutes.any() or (minutes == minutes[0]).all():
        return Times(utc, zone=offset_text(minutes[0]) if minutes.any() else "UTC")
    changes = np.flatnonzero(np.diff(minutes))[:20]
    some = known[np.concatenate([changes, changes + 1])]
    for zone in _zones():
        if all((wall_clock(utc[rows], zone) == wall[rows]).all() for rows in (some, known)):
            return Times(utc, zone=zone, remark=f"the zone {zone} fits the times' offsets")
    if local:
        return Times(wall, remark="the zones differ, so each time is local")
    return Times(utc, zone="UTC", remark="the zones differ, so times are in UTC")


def _zones() -> Iterator[str]:
    yield from _REGIONS
    for name in sorted(name for name in available_timezones() if "/" in name):
        with suppress(KeyError):  # a zone that is newer than pandas' own list
            yield str(pd.Timestamp(0, tz=name).tz)


def _wall_clock(cells: pa.Array, form: str | None, guess: bool) -> tuple[Times, np.ndarray]:
    """Text without zones as times, and which of them lie in a second 60."""
    no_leap = np.zeros(len(cells), bool)
    if not form and (plain := _iso(cells)) is not None:
        return Times(plain), no_leap
    codes, text = pd.factorize(cells.to_numpy(zero_copy_only=False))
    if not pc.any(pc.match_substring(cells, ":60")).as_py():
        values = _strptime(text, form or "ISO8601")
        if not np.isnat(values).any():
            dated = not form or re.search("%[dmbBjYy]", form)
            values = np.append(values, NAT)[codes]
            return Times(values if dated else values - values.astype("M8[D]")), no_leap

    spaced = pd.Series(text)
    for pattern, plainly in _CLOCKS.items():
        if pc.any(pc.match_substring_regex(cells, pattern)).as_py():  # Arrow looks far faster
            spaced = spaced.str.replace(pattern, plainly, regex=True)
    stamps = spaced.str.extract(_STAMP)
    hour, minute, second = (stamps[j].astype(float).fillna(0).to_numpy() for j in (1, 2, 3))
    half = stamps[4].str.lower()
    hours = np.where(half.isna(), hour, hour % 12 + 12 * (half == "p"))
    clock = (3600 * hours + 60 * minute).astype("m8[s]") + np.rint(second * 1e9).astype("m8[ns]")
    day_codes, days = pd.factorize(stamps[0].fillna("?"))
    undated = stamps[1].notna().all() and days.str.fullmatch(r"(\d+ days?)?").all()
    if undated:
        dates, remark = np.array([int(day.partition(" ")[0] or 0) for day in days]) * DAY, ""
    else:
        dates, remark = _dates(days, form, guess)
    values = dates[day_codes] + clock
    late = (clock > DAY + SECOND) & (not undated) | (half.notna().to_numpy() & (hour > 12))
    if (bad := np.isnat(values) | late | (minute > 59) | (second >= 61)).any():
        cause = f"write it as 2016-10-31 12:06:34, or pass {option('date_format', '%d/%m/%Y')}"
        raise UnreadableTime(int(np.argmax(codes == bad.argmax())), cause)
    values = np.append(values, np.array("NaT", values.dtype))[codes]
    return Times(values, remark=remark), np.append((second >= 60) & (not undated), False)[codes]


def _dates(days: pd.Index, form: str | None, guess: bool) -> tuple[np.ndarray, str]:
    """Distinct dates in the order of the file, with NaT for what is none, and what was guessed."""
    if form:
        return _strptime(days.to_numpy(), re.split(r"[T ,]*%[HI]", form)[0]), ""
    text = days.str.lower()
    for pattern, plainly in (
        (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=[a-z]{3})[a-z]+|(?<=\d)(st|nd|rd|th)\b", ""),
        (r"^(\d{4})[-/ .](\d{3})$", r"\1 d\2"),
        (r"^(q[1-4])\W?(\d{4})$", r"\2\1"),
        (r"[- ]?q([1-4])$", lambda quarter: f" {3 * int(quarter[1]) - 2}"),
        (r"[- ]?w(\d\d?)$", r" \1 w1"),
        (r"[-/., ]+|(?<=\d)m(?=\d)", " "),
    ):
        text = text.str.replace(pattern, plainly, regex=True)
    cells = text.str.strip().to_numpy()
    for period in _PERIODS:
        if not np.isnat(_strptime(cells[:1], period)[0]):
            return _strptime(cells, period), ""

    def read(forms: tuple[str, ...], dates: np.ndarray) -> np.ndarray:
        for one in forms:
            dates = dates.copy()
            dates[np.isnat(dates)] = _strptime(cells[np.isnat(dates)], one, every=True)
        return dates

    clear = read(_DATES, np.full(len(cells), NAT))
    # pandas lets day 366 of a common year run on into the next.
    clear[text.str.endswith("d366") & (clear == clear.astype("M8[Y]"))] = NAT
    by_day, by_month = (read(forms, clear) for forms in _DAY_OR_MONTH_FIRST)
    if np.isnat(by_day).any() or np.isnat(by_month).any() or (by_day == by_month).all():
        return min(by_day, by_month, key=lambda dates: np.isnat(dates).sum()), ""
    example = days[np.argmax(by_day != by_month)]
    if "." in example:  # nobody writes the month first with dots
        return by_day, ""

    # A file that is in order under one reading settles it, and then an even spacing.
    scores = [_plausibility(dates) for dates in (by_day, by_month)]
    if not guess or not (max(scores)[0] or (np.argsort(by_day) == np.argsort(by_month)).all()):
        mark, year = re.findall(r"\D", example)[0], "%Y" if example[-4:].isdigit() else "%y"
        forms = (option("date_format", mark.join([*p, year])) for p in (("%d", "%m"), ("%m", "%d")))
        advice = f"pass {' or '.join(forms)}" if guess else "write them as YYYY-MM-DD"
        raise InputError(f"dates such as {example!r} may have the day or the month first: {advice}")
    day_first = scores[0] > scores[1] or (scores[0] == scores[1] and "-" in example)
    remark = f"dates read with the {'day' if day_first else 'month'} first"
    return by_day if day_first else by_month, remark


def _plausibility(dates: np.ndarray) -> tuple[bool, float, np.timedelta64]:
    """Whether they are in order, how much of an even grid they fill, and how close they lie."""
    in_order, dates = len(set(np.sign(np.diff(dates).astype(np.int64)))) <= 1, np.unique(dates)
    slots = lattice(ruler(dates)[0]) if len(dates) > 1 else np.zeros(1)
    return in_order, 0 if slots is None else len(slots) / (slots[-1] + 1), dates[0] - dates[-1]


def _strptime(text: np.ndarray, form: str, every: bool = False) -> np.ndarray:
    """NaT where the form does not fit. One that fails on the first cell is tried on no more."""
    try:
        if not every and pd.to_datetime(text[:1], format=form, utc=True, errors="coerce").hasnans:
            return np.full(len(text), NAT)
        dates = pd.to_datetime(text, format=form, utc=True, errors="coerce").tz_convert(None)
    except (ValueError, re.error) as error:
        raise InputError(f"bad date format {form!r}: {error}") from error
    return dates.where((dates.year > 1677) & (dates.year < 2262)).to_numpy("M8[ns]")
