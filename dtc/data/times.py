"""The one parser of times, for tables, lists of events and arrays. docs/times.md has the rules."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtc.data.clock import DAY, SECOND, common_zone
from dtc.data.grid import lattice, ruler
from dtc.data.space.tt2000 import from_datetime64, to_datetime64, utc_texts
from dtc.data.tables.layout import unit_seconds
from dtc.data.zones import offset_seconds, zone_of_offsets
from dtc.errors import InputError, option

NAT = np.datetime64("NaT", "ns")
_YEAR_0_MS = 62_167_219_200_000  # from the origin of CDF_EPOCH to 1970

_ZONE = (
    r"(?i)^(?P<wall>.*?(?::\d\d|\dT\d{2,6})(?:[.,]\d+)*(?: ?[ap]\.?m\.?)?) ?"
    r"(?P<zone>(?:z|ut|[a-z]{3,5})?(?: ?[-+][01]?\d(?::?[0-5]\d)?)?)$"
)
_STAMP = (
    r"(?is)^(?P<day>.*?)(?:(?:^|[T ,_]+|\b[-/])(?P<hour>\d{1,6}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>(?:[0-5]\d|60)(?:\.\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?)?$"
)
# Other spellings of the time of day, and what they become.
_CLOCKS = {
    r"(?i)(^|[^\d:.])(\d\d?) ?([ap]m)$": r"\1\2:00\3",
    r"(?i)^(\d{8})[T _-]?(\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",
    r"^(\d{8})[T _](\d\d)(\d\d)$": r"\1 \2:\3",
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
    offsets: np.ndarray | None = None  # from UTC, of times of day that still lack their dates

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
    or "unix" or "tt2000". With `instants` the result is always dates: small numbers are seconds
    since 1970, and the order of day and month is never guessed. With `local`, times whose offsets
    belong to no one zone each keep their wall clock.
    """
    index = pd.Index(cells, tupleize_cols=False).infer_objects()
    if isinstance(index, pd.CategoricalIndex) and index.categories.inferred_type != "string":
        index = pd.Index(np.asarray(index)).infer_objects()
    counted = date_format in ("unix", "tt2000")
    if index.dtype.kind == "O" and (counted or instants) and not re.search("%", date_format or ""):
        with suppress(ValueError, TypeError):
            index = index if len(str(index[0])) in (8, 14) else pd.to_numeric(index)
    if isinstance(index, pd.DatetimeIndex):  # nanoseconds would wrap around in silence
        _refuse((index.year < 1678) | (index.year > 2261), "it lies outside the years 1678 to 2261")
    if index.dtype.kind in "iuf" and (counted or not date_format):
        times = _from_numbers(index, name.lower(), date_format, instants)
    elif isinstance(index.dtype, pd.DatetimeTZDtype):
        utc, wall = index.tz_convert(None).to_numpy("M8[ns]"), index.tz_localize(None).to_numpy()
        named = getattr(index.tz, "key", None) or getattr(index.tz, "zone", None)
        times = Times(utc, zone=named) if named else with_offsets(Times(wall), wall - utc, local)
    elif index.dtype.kind in "Mm":
        times = Times(index.to_numpy(f"{index.dtype.kind}8[ns]"))
    else:
        times = _from_cells(index, date_format, not instants, local)
    if instants and times.values.dtype.kind == "m":
        times = times._replace(values=np.datetime64(0, "ns") + times.values)
    return times


def with_offsets(wall: Times, offsets: np.ndarray, local: bool) -> Times:
    """Local dates and times that are this far ahead of UTC, as instants with a zone."""
    utc, known = (wall.values - offsets).astype("M8[ns]"), ~np.isnat(wall.values)
    zone = zone_of_offsets(utc[known], offsets[known])
    if zone is None:
        remark = f"the zones differ, so times are {'each local' if local else 'in UTC'}"
    else:
        remark = f"the zone {zone} fits the times' offsets" * (zone != "UTC" and zone[0].isalpha())
    times = wall if local and zone is None else Times(utc, zone=zone or "UTC")
    return times._replace(remark="; ".join(filter(None, [wall.remark, remark])))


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
        advice = f"pass {option('date_format', 'unix')} or {option('date_format', 'tt2000')}"
        raise UnreadableTime(0, f"{whole[0]} may be nanoseconds since 1970, or TT2000: {advice}")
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
    unit = unit_seconds(["", *re.findall(r"[a-z]+", name)][-1])
    return unix(10**9) if instants else Times(index.to_numpy(float, na_value=np.nan), unit)


def _from_cells(index: pd.Index, form: str | None, guess: bool, local: bool) -> Times:
    """Each distinct text is read once, unless all are plain ISO times."""
    if index.inferred_type not in ("string", "categorical"):
        index = index.astype(str).str.replace(r"^(\d+)\.0$", r"\1", regex=True).where(index.notna())
    text = pa.table([pa.array(index, from_pandas=True)], ["text"])[0].cast(pa.string())
    text = pc.utf8_trim_whitespace(text.combine_chunks())
    text = pc.if_else(pc.equal(text, ""), None, text)
    if not form and (plain := _iso(text)) is not None:
        return Times(plain)
    distinct, codes = _coded(text)
    try:
        times = (
            _from_text(distinct, form, guess, local) if len(distinct) else Times(np.full(1, NAT))
        )
    except UnreadableTime as error:
        cause = f"cannot read {distinct[error.row].as_py()[:40]!r} as a time: {error}"
        raise UnreadableTime(int(np.argmax(codes == error.row)), cause) from None
    values = np.append(times.values, np.array("NaT", times.values.dtype))[codes]
    offsets = None if times.offsets is None else times.offsets[codes]
    return times._replace(values=values, offsets=offsets)


def _from_text(text: pa.Array, form: str | None, guess: bool, local: bool) -> Times:
    walls, endings = pc.extract_regex(text, _ZONE).flatten()
    bare = form and re.sub(" ?(%[zZ]|Z)$", "", form)
    times, second_60 = _wall_clock(pc.coalesce(walls, text), bare, guess)
    distinct, codes = _coded(pc.fill_null(endings, ""))
    if any(names := distinct.to_pylist()):
        seconds = np.array([offset_seconds(name, names) for name in names])[codes]
        _refuse(np.isnan(seconds), "its ending names no one zone, so write the offset, as -06:00")
        if "" in names and seconds.any():
            _refuse(codes == names.index(""), "it has no zone, though others do")
        if times.values.dtype.kind == "m":
            return times._replace(offsets=seconds.astype("m8[s]"))
        times = with_offsets(times, seconds.astype("m8[s]"), local)
    if second_60.any():
        # It was read as the first second of the next minute, as some loggers mean it.
        counts = from_datetime64(times.values) - 10**9
        leap = second_60.copy()
        leap[second_60] = np.char.find(utc_texts(counts[second_60]), ":60.") >= 0
        _refuse(second_60 & ~leap & (not guess), "it was no leap second")
        times.values[leap] = to_datetime64(counts[leap])
    return times


def _wall_clock(cells: pa.Array, form: str | None, guess: bool) -> tuple[Times, np.ndarray]:
    """Text without zones as times, and which of them lie in a second 60."""
    if not form and (plain := _iso(cells)) is not None:
        return Times(plain), np.zeros(len(cells), bool)
    if form and not np.isnat(values := _strptime(cells.to_numpy(False), form)).any():
        dated = re.search("%[dmbBjYy]", form)
        second_60 = pc.match_substring(cells, ":60").to_numpy(False) & bool(dated)
        return Times(values if dated else values - values.astype("M8[D]")), second_60

    for pattern, plainly in _CLOCKS.items():
        cells = pc.replace_substring_regex(cells, pattern, plainly)
    day, *digits, half = pc.extract_regex(cells, _STAMP).flatten()
    hour, minute, second = (pc.utf8_lpad(part, 1, "0").cast("double").to_numpy() for part in digits)
    am, pm = (pc.equal(pc.utf8_lower(half), letter).to_numpy(False) for letter in "ap")
    hours = np.where(am | pm, hour % 12 + 12 * pm, hour)
    clock = (3600 * hours + 60 * minute).astype("m8[s]") + np.rint(second * 1e9).astype("m8[ns]")
    distinct, codes = _coded(day)
    days = pd.Index(distinct.to_pylist())
    if days.str.fullmatch(r"(\d{1,5} days?)?").all():
        counts = np.array([int(day.partition(" ")[0] or 0) for day in days])
        return Times(counts[codes] * DAY + clock), np.zeros(len(cells), bool)
    dates, remark = _dates(days, form, guess)
    advice = f"write it as 2016-10-31 12:06:34, or pass {option('date_format', '%d/%m/%Y')}"
    _refuse(np.isnat(dates)[codes] | (clock >= DAY + SECOND) | ((am | pm) & (hour > 12)), advice)
    return Times(dates[codes] + clock, remark=remark), second >= 60


def _refuse(bad: np.ndarray, cause: str) -> None:
    if bad.any():
        raise UnreadableTime(int(bad.argmax()), cause)


def _coded(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct texts in order of first appearance, and each cell's place there, or -1."""
    coded = text.dictionary_encode()
    return coded.dictionary, pc.fill_null(coded.indices, -1).to_numpy()


def _iso(text: pa.Array) -> np.ndarray | None:
    """Arrow reads plain ISO times several times faster than pandas."""
    try:
        text[:1].cast(pa.timestamp("ns"))  # a failure in every cell is slow
        return text.cast(pa.timestamp("ns")).to_numpy(False, writable=True)
    except pa.ArrowInvalid:
        return None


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

    clear = _filled(np.full(len(cells), NAT), cells, _DATES)
    # pandas lets day 366 of a common year run on into the next.
    clear[text.str.endswith("d366") & (clear == clear.astype("M8[Y]"))] = NAT
    by_day, by_month = (_filled(clear.copy(), cells, forms) for forms in _DAY_OR_MONTH_FIRST)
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


def _filled(dates: np.ndarray, cells: np.ndarray, forms: tuple[str, ...]) -> np.ndarray:
    for form in forms:
        dates[np.isnat(dates)] = _strptime(cells[np.isnat(dates)], form, every=True)
    return dates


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
