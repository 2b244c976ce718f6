"""The times that a table's columns, or its header, hold."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from dtc.data.clock import DAY, HOUR, wall_clock
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.times import Times, UnreadableTime, parse_times, with_offsets
from dtc.data.zones import zone_of_dates
from dtc.errors import InputError

_NUMBER = r"\d+(?:\.\d+)?"


def read_times(columns: list[pd.Series], said: Layout) -> Times:
    """Each row's time. A date and an hour, or a year, a month and a day, make one clock.

    Each column is named by its header. `UnreadableTime` gives the row and column of a bad cell.
    """
    times = _joined(columns, said)
    if times.offsets is not None and times.values.dtype.kind == "M":
        times = with_offsets(times, times.offsets, said.window is not None)
    elif times.offsets is not None:  # without dates, times of day go by the first row's clock
        times = Times(times.values - times.offsets + times.offsets[0])
    return times.moved_to(said.zone)


def _joined(columns: list[pd.Series], said: Layout) -> Times:
    numeric = [j for j, cells in enumerate(columns) if cells.dtype.kind in "fiu"]
    parts = {names.calendar_part(str(columns[j].name)): j for j in numeric}
    parts.pop(None, None)
    if len(columns) == 1 and "hour" not in parts:
        return _column(columns[0], 0, said)
    whole = [_column(cells, j, said) for j, cells in enumerate(columns) if j not in parts.values()]
    kinds = {one.values.dtype.kind: one for one in reversed(whole)}  # the first of each
    numbers = {k: _present(columns[j].astype(float).to_numpy(), j) for k, j in parts.items()}
    if dates := kinds.get("M"):
        local = wall_clock(dates.values, dates.zone)
        if (local != local.astype("M8[D]")).any() or not (numbers or "m" in kinds):
            return dates if said.zone == "" else _localised(dates, whole)
    if "f" in kinds and not {"M", "m"} & kinds.keys():
        return whole[0]

    days = numbers.get("day", 7 * numbers.get("week", np.zeros(len(columns[0])))).astype(int)
    if {"year", "quarter", "month"} & numbers.keys():
        year = numbers.get("year", np.array(0))
        year = year if 1678 <= year.min() <= year.max() <= 2261 else year - year.min() + 2000
        by_week = "week" in numbers and "day" not in numbers
        month = 1 if by_week else numbers.get("month", 3 * numbers.get("quarter", np.array(1)) - 2)
        months = 12 * (year - 1970) + month - 1
        days = (days - (7 if by_week else 1)).clip(0)
        times = months.astype(int).astype("M8[M]").astype("M8[ns]") + days * DAY
    else:
        times = days * DAY
    seconds = 60 * numbers.get("minute", 0) + numbers.get("second", 0)
    clock = _hours(numbers.get("hour", np.zeros(1))) + np.rint(seconds * 1e9).astype("m8[ns]")
    hours, start = kinds.get("m", Times(clock)), dates or Times(times)
    return start._replace(values=start.values + hours.values, offsets=hours.offsets)


def header_times(titles: list[str], said: Layout) -> Times | None:
    """The times that column names give, perhaps out of order. Other names count as even steps."""
    if not all(titles) or len(titles) < 2:
        return None
    text, times = np.array(titles, object), None
    dated = plainly = all(map(names.DATE.fullmatch, titles))
    if not dated and (dated := all(map(names.DATE_WITHIN.search, titles))):
        text = np.array([names.around_date(title)[1].replace("_", "-") for title in titles], object)
    if dated or said.date_format:
        try:
            times = _parsed(text, "", said).moved_to(said.zone)
        except UnreadableTime as error:
            if plainly:
                raise InputError(f"in the header, {error}") from None
        if times and times.values.dtype.kind == "m":
            times = Times(past_midnight(times.values))
    elif "lag" not in titles[0].lower() and (counts := _counted(text)) is not None:
        wraps = np.sum(np.diff(counts) < 0) == 1 and counts[-1] < counts[0]  # as hours at midnight
        hourly = names.stem(titles[0]) in ("h", "hr", "hour")
        times = None if wraps else Times(_hours(counts) if hourly else counts)
    distinct = times and len(np.unique(times.values)) == len(titles)
    return times if distinct else Times(np.arange(len(titles), dtype=float))


def past_midnight(times: np.ndarray, series: np.ndarray | None = None) -> np.ndarray:
    """Times of day in the order of their rows, counting on into the next day where they wrap."""
    rows = pd.Series(times).groupby(np.zeros(len(times)) if series is None else series)
    steps = rows.diff()
    wraps = steps < -12 * HOUR
    if not wraps.any() or (steps < 0 * HOUR).mean() > 0.3:
        return times
    return times + wraps.groupby(rows.ngroup()).cumsum().to_numpy() * DAY


def _localised(times: Times, beside: list[Times]) -> Times:
    """UTC times take their zone from a column of local dates, so that days end where those do."""
    for other in beside:
        dated = times.zone == "UTC" and not other.zone and other.values.dtype.kind == "M"
        if dated and (zone := zone_of_dates(times.values, other.values)) not in (None, "UTC"):
            remark = f"the zone {zone} fits the column of local dates"
            return times._replace(zone=zone, remark=remark)
    return times


def _parsed(cells: object, name: str, said: Layout) -> Times:
    return parse_times(cells, name, said.date_format, local=said.window is not None)


def _column(cells: pd.Series, column: int, said: Layout) -> Times:
    if cells.dtype == "category":  # as in a long table, whose series repeat the same few times
        codes, firsts = pd.factorize(cells.cat.codes)[0], cells.drop_duplicates().astype(object)
        with suppress(UnreadableTime):
            if (times := _column(firsts, column, said)).offsets is None:
                return times._replace(values=times.values[codes])
    try:
        times = _parsed(cells, str(cells.name or ""), said)
    except UnreadableTime as error:
        codes, text = pd.factorize(cells.astype(str).str.strip())
        if cells.dtype.kind != "O" or said.date_format or (counts := _counted(text)) is None:
            raise UnreadableTime(error.row, str(error), column) from None
        times = Times(counts[codes])
    _present(times.values, column)
    return times


def _hours(numbers: np.ndarray) -> np.ndarray:
    """Hours from 1 to 24 are named by their ends."""
    by_ends = numbers.min() >= 1 and numbers.max() == 24
    return np.rint((numbers - by_ends) * 3.6e12).astype("m8[ns]")


def _present(times: np.ndarray, column: int) -> np.ndarray:
    if (absent := ~np.isfinite(times)).any():
        raise UnreadableTime(int(absent.argmax()), "it has no time", column)
    return times


def _counted(text: np.ndarray | pd.Index) -> np.ndarray | None:
    """Numbers, or names that differ only in their numbers, such as "t7" or "week 2, day 3"."""
    plain = pd.to_numeric([cell.replace(",", ".") for cell in text], errors="coerce") * 1.0
    if not np.isnan(plain).any():
        return plain
    forms = {re.sub(_NUMBER, "0", cell.lower()) for cell in text}
    # Digits with only a mark between them are a date or a clock, which must be read as one.
    if len(forms) > 1 or re.search(r"^\D*-0|0[-/:.t]0", form := forms.pop()):
        return None
    numbers = np.array([re.findall(_NUMBER, cell) for cell in text], float)
    if not numbers.size or numbers[:, 0].max() < 999 < numbers[:, 1:].min(axis=0).max(initial=0):
        return None  # a year that is not in front
    varied = numbers[:, np.ptp(numbers, axis=0) > 0]
    if varied.shape[1] == 1:
        return varied[:, 0]
    ranks = np.unique(numbers, axis=0, return_inverse=True)[1].ravel().astype(float)
    return ranks if re.fullmatch(r"([^\W\d]+[ _]?0\W*)+", form) else None
