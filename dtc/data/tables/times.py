"""Times as people write them, as datetime64, timedelta64 (times of day) or plain numbers."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtc.data.grid import DAY, lattice, ruler
from dtc.data.tables import names
from dtc.data.tables.layout import Layout, unit_seconds
from dtc.data.tables.table import Table
from dtc.errors import InputError, option

HOUR = np.timedelta64(3600 * 10**9, "ns")
_ZONE = r"(?:z|[a-z]{3,4})?\s*(?:([-+]\d\d):?(\d\d)?)?"
_STAMP = rf"(?i)^(.*?)[T ,]*(?:(?<![\d:]){names.TIME_OF_DAY}\s*{_ZONE})?$"
_DAY_FIRST = {"%d %m %Y": "%m %d %Y", "%d %m %y": "%m %d %y"}
_DATES = (
    *("%Y %m %d", *_DAY_FIRST, *_DAY_FIRST.values(), "%Y%m%d", "%Y %m", "%m %Y", "%G %V w%u"),
    *("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %Y", "%Y %b", "%b %y", "%b"),
)


class Times(NamedTuple):
    values: np.ndarray
    unit_seconds: float | None = None  # of plain numbers, where their name gives it


class _Unreadable(Exception):
    """Holds the place of the first text that is no time."""


def read_times(table: Table, columns: list[int], said: Layout) -> Times:
    """Each row's time. A date and an hour, or a year, a month and a day, make one clock."""
    parts = {names.calendar_part(table.name(j)): j for j in columns if table.kinds[j] == "number"}
    parts.pop(None, None)
    if len(columns) == 1 and "hour" not in parts:
        return _column(table, columns[0], said)
    whole = [_column(table, j, said) for j in columns if j not in parts.values()]
    kinds = {one.values.dtype.kind: one.values for one in reversed(whole)}  # the first of each
    numbers = {part: _present(table, j, table.numbers([j])[:, 0]) for part, j in parts.items()}
    if "M" in kinds and (kinds["M"] != kinds["M"].astype("M8[D]")).any():
        return Times(kinds["M"])
    if "f" in kinds and not {"M", "m"} & kinds.keys():
        return whole[0]

    days = numbers.get("day", 7 * numbers.get("week", np.zeros(len(table)))).astype(int)
    if "M" in kinds:
        times = kinds["M"]
    elif {"year", "quarter", "month"} & numbers.keys():
        year = numbers.get("year", np.array(0))
        year = year if 1678 <= year.min() <= year.max() <= 2261 else year - year.min() + 2000
        months = (
            12 * (year - 1970)
            + numbers.get("month", 3 * numbers.get("quarter", np.array(1)) - 2)
            - 1
        )
        by_week = "week" in numbers and "day" not in numbers
        months = 12 * (year - 1970) if by_week else months
        days = (days - (7 if by_week else 1)).clip(0)
        times = months.astype(int).astype("M8[M]").astype("M8[ns]") + days * DAY
    else:
        times = days * 24 * HOUR
    if "m" in kinds:
        return Times(times + kinds["m"])
    seconds = 60 * numbers.get("minute", 0) + numbers.get("second", 0)
    hours = _hours(numbers.get("hour", np.zeros(1)))
    return Times(times + hours + np.rint(seconds * 1e9).astype("m8[ns]"))


def header_times(table: Table, titles: list[str], said: Layout) -> np.ndarray | None:
    """The times that column names give, perhaps out of order. Other names count as even steps."""
    if not all(titles) or len(titles) < 2:
        return None
    text, times = np.array(titles, object), None
    dated = all(map(names.DATE.fullmatch, titles))
    if not dated and (dated := all(map(names.DATE_WITHIN.search, titles))):
        text = np.array([names.around_date(title)[1].replace("_", "-") for title in titles], object)
    if dated or said.date_format:
        with suppress(_Unreadable):
            times = parse_times(text, said, table.notes)
            times = past_midnight(times) if times.dtype.kind == "m" else times
    elif "lag" not in titles[0].lower() and (times := _counted(text)) is not None:
        if np.sum(np.diff(times) < 0) == 1 and times[-1] < times[0]:
            times = None  # such as hours that pass midnight
        elif names.stem(titles[0]) in ("h", "hr", "hour"):
            times = _hours(times)
    readable = times is not None and len(np.unique(times)) == len(times)
    return times if readable else np.arange(len(titles), dtype=float)


def past_midnight(times: np.ndarray, series: np.ndarray | None = None) -> np.ndarray:
    """Times of day in the order of their rows, counting on into the next day where they wrap."""
    rows = pd.Series(times).groupby(np.zeros(len(times)) if series is None else series)
    steps = rows.diff()
    wraps = steps < -12 * HOUR
    if not wraps.any() or (steps < 0 * HOUR).mean() > 0.3:
        return times
    return times + wraps.groupby(rows.ngroup()).cumsum().to_numpy() * DAY


def parse_times(text: np.ndarray, said: Layout, notes: list[str]) -> np.ndarray:
    """Distinct texts, in the order of the file. Windows keep local time; all else is in UTC."""
    local = said.window is not None and re.search(r":\d\d.*[-+]\d\d", text[0])
    if not local and not np.isnat(times := _strptime(text, said.date_format or "ISO8601")).any():
        dated = not said.date_format or re.search("%[dmbBjYy]", said.date_format)
        return times if dated else times - times.astype("M8[D]")

    spaced = pd.Series(text).str.replace(r"(?i)(?<![\d:])(\d\d?) ?([ap]m)$", r"\1:00\2", regex=True)
    stamps = spaced.str.extract(_STAMP)
    hour, minute, second, zone_hour, zone_minute = (
        stamps[j].fillna("0").str.replace(",", ".").to_numpy(float) for j in (1, 2, 3, 5, 6)
    )
    half = stamps[4].fillna("").str.lower().to_numpy()
    seconds = (
        3600 * np.where(half == "", hour, hour % 12 + 12 * (half == "p")) + 60 * minute + second
    )
    if not local:
        seconds -= 3600 * zone_hour + 60 * np.copysign(zone_minute, zone_hour)
    clock = np.rint(seconds * 1e9).astype("m8[ns]")
    codes, days = pd.factorize(stamps[0].fillna("?"))
    if stamps[1].notna().all() and days.str.fullmatch(r"(\d+ days?)?").all():
        return np.array([int(day.partition(" ")[0] or 0) for day in days])[codes] * DAY + clock
    try:
        return _dates(days, said, notes)[codes] + clock
    except _Unreadable as error:
        raise _Unreadable(np.argmax(codes == error.args[0])) from None


def _column(table: Table, column: int, said: Layout) -> Times:
    cells, name = table.frame[column], table.name(column)
    if table.kinds[column] == "number" and not said.date_format:
        return _from_numbers(_present(table, column, table.numbers([column])[:, 0]), name)
    if (kind := cells.dtype.kind) in "Mm":
        if isinstance(cells.dtype, pd.DatetimeTZDtype):
            cells = cells.dt.tz_localize(None) if said.window else cells.dt.tz_convert(None)
        return Times(_present(table, column, cells.to_numpy(f"{kind}8[ns]")))
    if not said.date_format and (stamps := table.stamps(column)) is not None:
        return Times(stamps)
    codes, text = table.coded(column)
    try:
        return Times(parse_times(text, said, table.notes)[codes])
    except _Unreadable as error:
        if not said.date_format and (counted := _counted(text)) is not None:
            return Times(counted[codes])
        bad = int(error.args[0])
        where = table.cell(int(np.argmax(codes == bad)), column)
        raise InputError(
            f"{where} has no time"
            if not text[bad]
            else f"{where}: cannot read {text[bad][:40]!r} as a time: give its form, as in "
            f"{option('date_format', '%d/%m/%Y')}, or pass {option('time_column', 'none')} to "
            "keep the order of the rows"
        ) from None


def _hours(numbers: np.ndarray) -> np.ndarray:
    """Hours from 1 to 24 are named by their ends."""
    return np.rint((numbers - (numbers.min() >= 1 and numbers.max() == 24)) * 3.6e12).astype(
        "m8[ns]"
    )


def _present(table: Table, column: int, times: np.ndarray) -> np.ndarray:
    if (absent := pd.isna(times)).any():
        raise InputError(f"{table.cell(int(absent.argmax()), column)} has no time")
    return times


def _from_numbers(values: np.ndarray, name: str) -> Times:
    """Unix times, 20240131 and a spreadsheet's day numbers are dates.

    Other numbers have the unit that their name gives.
    """
    low, high = values.min(), values.max()
    for nanoseconds in (10**9, 10**6, 10**3, 1):
        if low * nanoseconds > 5e17 and high * nanoseconds < 4e18:  # 1985 to 2096
            whole = values.astype(np.int64)
            micro = np.rint((values - whole) * nanoseconds / 1000).astype(np.int64)
            return Times((whole * nanoseconds + micro * 1000).astype("M8[ns]"))
    for form, scale in (("%Y%m%d", 10**4), ("%Y%m", 10**2)):
        if 1800 * scale < low and high < 2200 * scale and (values % 1 == 0).all():
            codes, distinct = pd.factorize(values.astype(np.int64))
            if not np.isnat(dates := _strptime(distinct.astype(str), form)).any():
                return Times(dates[codes])
    if "date" in name.lower() and 18_264 <= low <= high < 73_051:  # 1950 to 2099
        return Times(np.datetime64("1899-12-30", "ns") + np.rint(values * 86_400).astype("m8[s]"))
    words = re.findall(r"[a-z]+", name.lower())
    return Times(values.astype(float), unit_seconds(words[-1]) if words else None)


def _dates(days: pd.Index, said: Layout, notes: list[str]) -> np.ndarray:
    forms = list(_DATES)
    if said.date_format:
        text = days
        forms = [re.split(r"[T ,]*%[HI]", said.date_format)[0]]
    else:
        text = days.str.lower().str.replace(
            rf"^{names.WEEKDAY}\b|(?<=[a-z]{{3}})[a-z]+", "", regex=True
        )
        text = text.str.replace(r"^(q[1-4])\W?(\d{4})$", r"\2\1", regex=True)
        text = text.str.replace(r"[- ]?q([1-4])$", lambda q: f" {3 * int(q[1]) - 2}", regex=True)
        text = text.str.replace(r"[- ]?w(\d\d?)$", r" \1 w1", regex=True)
        text = text.str.replace(r"[-/., ]+|(?<=\d)m(?=\d)", " ", regex=True).str.strip()
    readings = {form: _strptime(text.to_numpy(), form) for form in forms}
    whole = {form: dates for form, dates in readings.items() if not np.isnat(dates).any()}
    if not whole:
        raise _Unreadable(min(map(np.isnat, readings.values()), key=np.sum).argmax())
    form, dates = next(iter(whole.items()))
    other = whole.get(_DAY_FIRST.get(form, ""), dates)
    if "." in days[0] or (dates == other).all():  # nobody writes the month first with dots
        return dates

    # Day or month first? A file in order under one reading settles it, and then an even spacing.
    scores = [_likelihood(one) for one in (dates, other)]
    if not max(scores)[0] and (np.argsort(dates) != np.argsort(other)).any():
        day_first = re.sub(" ", re.findall(r"[-/ ]", days[0])[0], form)
        month_first = day_first.replace("%d", "%x").replace("%m", "%d").replace("%x", "%m")
        raise InputError(
            f"dates such as {days[0]!r} may have the day or the month first: pass "
            f"{option('date_format', day_first)} or {option('date_format', month_first)}"
        )
    by_day = scores[0] > scores[1] or (scores[0] == scores[1] and "-" in days[0])
    notes.append(f"dates read with the {'day' if by_day else 'month'} first")
    return dates if by_day else other


def _likelihood(dates: np.ndarray) -> tuple[bool, float, np.timedelta64]:
    """Whether they are in order, how much of an even grid they fill, and how close they lie."""
    in_order, dates = len(set(np.sign(np.diff(dates).astype(np.int64)))) <= 1, np.unique(dates)
    slots = lattice(ruler(dates)[0]) if len(dates) > 1 else np.zeros(1)
    return in_order, 0 if slots is None else len(slots) / (slots[-1] + 1), dates[0] - dates[-1]


def _strptime(text: np.ndarray, form: str) -> np.ndarray:
    try:
        # A format that fails on the first cell is not tried on millions.
        if pd.to_datetime(text[:1], format=form, utc=True, errors="coerce").hasnans:
            return np.full(len(text), np.datetime64("NaT", "ns"))
        dates = pd.to_datetime(text, format=form, utc=True, errors="coerce")
        return dates.tz_convert(None).to_numpy("M8[ns]")
    except (ValueError, re.error) as error:
        raise InputError(f"bad date format {form!r}: {error}") from error


def _counted(text: np.ndarray) -> np.ndarray | None:
    """Numbers, or names that differ only in their numbers, such as "t7" or "week 2, day 3"."""
    plain = pd.to_numeric([cell.replace(",", ".") for cell in text], errors="coerce") * 1.0
    if not np.isnan(plain).any():
        return plain
    if len({re.sub(r"\d+", "0", cell.lower()) for cell in text}) > 1 or re.match(
        r"\D*-\d", text[0]
    ):
        return None
    numbers = np.array([re.findall(r"\d+", cell) for cell in text], float)
    if not numbers.size or numbers[:, 0].max() < 999 < numbers[:, 1:].min(axis=0).max(initial=0):
        return None  # a year that is not in front
    varied = numbers[:, np.ptp(numbers, axis=0) > 0]
    if varied.shape[1] == 1:
        return varied[:, 0]
    return np.unique(numbers, axis=0, return_inverse=True)[1].ravel().astype(float)
