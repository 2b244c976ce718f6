"""The order of the rows in time. Samples count as evenly spaced: only their order matters."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from dtc.data.tables import names
from dtc.data.tables.table import Table
from dtc.errors import InputError

_OTHER_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%b", "%B", "%b-%y", "%b %Y", "%d-%b-%y")
_SHORT_YEARS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d/%m/%y %H:%M", "%m/%d/%y %H:%M")


def time_ranks(table: Table, columns: list[int], date_format: str | None) -> np.ndarray:
    """Each row's place among the distinct times, from 0. Several columns (date, hour) combine."""
    ranks = np.zeros(len(table), np.int64)
    for column in sorted(columns, key=lambda column: _coarseness(table, column)):
        finer = _rank(_moments(table, column, date_format))
        ranks = _rank(ranks * (finer.max() + 1) + finer) if ranks.any() else finer
    return ranks


def _coarseness(table: Table, column: int) -> int:
    name = names.plain(table.name(column))
    return names.CALENDAR.index(name if name in names.CALENDAR else "date")


def _rank(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values, sort=True)[0]


def _moments(table: Table, column: int, date_format: str | None) -> np.ndarray:
    """Anything that sorts as the times do."""
    cells = table.frame[column]
    if cells.dtype.kind in "iuMm" and cells.notna().all() and not date_format:
        return cells.astype("int64").to_numpy()
    if table.kinds[column] == "number" and not date_format:
        values = table.numbers([column])[:, 0]
        if np.isnan(values).any():
            raise InputError(f"{table.cell(int(np.isnan(values).argmax()), column)} has no time")
        return values

    codes, text = table.coded(column)
    readings = [_dates(text, form) for form in ([date_format] if date_format else ["ISO8601"])]
    if readings[0].hasnans and not date_format:
        readings += [_dates(text, form) for form in _likely_formats(text[0])]
    orders = [_rank(dates.asi8) for dates in readings if not dates.hasnans]
    if not orders and not date_format and (counted := _counted(text)) is not None:
        orders = [counted]
    if not orders:
        bad = int(min((dates.isna() for dates in readings), key=np.sum).argmax())
        raise InputError(
            f"{table.cell(int(np.argmax(codes == bad)), column)}: cannot read {text[bad][:40]!r} "
            "as a time: pass --date-format, or --time-column none to keep the order of the rows"
        )
    if any((order != orders[0]).any() for order in orders):
        # Day or month first? A file in order under one reading settles it.
        orders = [order for order in orders if len(set(np.sign(np.diff(order)))) == 1]
        if not orders:
            raise InputError(
                f"{table.title(column)}: dates such as {text[0]!r} may have the day or the month "
                "first: pass --date-format, such as %d/%m/%Y"
            )
    return orders[0][codes]


def _dates(text: np.ndarray, form: str) -> pd.DatetimeIndex:
    try:
        # A format that fails on the first cells is not tried on millions.
        trial = pd.to_datetime(text[:1], format=form, utc=True, errors="coerce")
        if trial.hasnans:
            return trial.repeat(len(text))
        return pd.to_datetime(text, format=form, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"bad date format {form!r}: {error}") from error


def _likely_formats(example: str) -> list[str]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guesses = [guess_datetime_format(example, dayfirst=first) for first in (False, True)]
    # Nobody writes the day between the year and the month.
    usual = [form for form in guesses if form and not re.match(r"%Y.%d", form)]
    return [*dict.fromkeys(usual), *_OTHER_FORMATS, *_SHORT_YEARS]


def _counted(text: np.ndarray) -> np.ndarray | None:
    """The order of names that differ only in their numbers: "t7", "2020-Q3", "1 days 02:00"."""
    if len({re.sub(r"\d+", "0", cell) for cell in text}) > 1:
        return None
    numbers = np.array([[float(n) for n in re.findall(r"\d+", cell)] for cell in text])
    if numbers.shape[1] > 1 and (numbers[:, 1:] > 999).any():  # the year is not in front
        return None
    return np.unique(numbers, axis=0, return_inverse=True)[1].ravel() if numbers.size else None
