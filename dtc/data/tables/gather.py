"""The rows of a tall table as samples: sorted by series and time, with one row for each."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from dtc.data.clock import HOUR, wall_clock
from dtc.data.dataset import listed
from dtc.data.grid import Samples
from dtc.data.series import SHORTEST, check_cells
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.plan import EVERY, Plan
from dtc.data.tables.table import HEAD, Column, groups, row_title
from dtc.data.tables.times import past_midnight, read_times
from dtc.data.times import Times, UnreadableTime
from dtc.errors import InputError, option


def gather_samples(plan: Plan, said: Layout) -> tuple[Samples, list[str]]:
    """The samples, and remarks. Series come in order of first appearance, and channels by name."""
    table, values = plan.table, plan.table.numbers(plan.values)
    series, firsts = series_of(plan.ids, len(table))
    ids = plan.id_names(firsts) if plan.ids else np.array(["1"])
    if table.source:  # recordings without rows keep their places
        files = table.source.cells.cat
        series, ids = files.codes.to_numpy(int), np.array(files.categories.tolist())
    elif ids.dtype.kind == "U" and (ids == "").any():
        raise InputError(f"{plan.ids[0].at(firsts[np.argmax(ids == '')])} has no id")

    titles, channel, kinds = [column.name for column in plan.values], 0 * series, [""]
    if plan.channels:
        codes, found = plan.channels[0].coded
        kinds = sorted(found, key=names.in_order)
        channel = pd.Index(kinds).get_indexer(found)[codes]
        titles = [kind + f" {title}" * (len(titles) > 1) for kind in kinds for title in titles]
    times, unit, zone, remarks = None, None, "", []
    if plan.time:
        read = times_of(plan.time, said)
        times, unit, zone, remarks = read.values, read.unit_seconds, read.zone, [read.remark]
        if times.dtype.kind == "m" and len(plan.time) == 1:
            times = past_midnight(times, series * len(kinds) + channel)
        if not plan.ids and not plan.channels and _is_coarse(times[:HEAD], values[:HEAD]):
            times, unit, zone = None, None, ""
            remarks = ["the times repeat, so the rows count as even steps"]

    channels, attributes = tuple(titles) * all(titles), plan.attributes()
    samples = Samples(series, ids, times, values, channels, plan.label_names(), unit)
    samples = replace(samples, zone=zone, attributes=attributes)
    later = (series[1:] == series[:-1]) & (times is None or times[1:] > times[:-1])
    if plan.channels or not (later | (series[1:] > series[:-1])).all():
        samples, repeated = _merged(plan, samples, channel, len(kinds))
        remarks += [f"averaged {repeated:,} rows whose times repeat"] * (repeated > 0)
    _refuse_misspelt_ids(samples)
    return samples, remarks


def series_of(ids: list[Column], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's series, counted in order of first appearance, and each series' first row."""
    series = groups([column.coded[0] for column in ids] or [np.zeros(rows, int)])
    return series, np.flatnonzero(np.diff(np.maximum.accumulate(series), prepend=-1))


def times_of(columns: list[Column], said: Layout, rows: slice = EVERY) -> Times:
    cells = [column.cells.iloc[rows] for column in columns]
    for j, column in enumerate(columns):
        if column.kind == "number" and cells[j].dtype.kind == "O":
            cells[j] = pd.Series(column.strict()[rows], name=column.name)
    try:
        return read_times(cells, said)
    except UnreadableTime as error:
        raise InputError(f"{columns[error.column].at(error.row)}: {error}") from None


def _is_coarse(times: np.ndarray, values: np.ndarray) -> bool:
    """Whether over a tenth of the rows repeat a time with other values, as rounded stamps do."""
    if (distinct := len(pd.unique(times))) >= 0.9 * len(times):
        return False
    return distinct < 0.9 * len(pd.DataFrame(values).assign(time=times).drop_duplicates())


def _merged(plan: Plan, rows: Samples, channel: np.ndarray, count: int) -> tuple[Samples, int]:
    """Rows in any order, each with one of `count` channels, as sorted samples with all of them.

    Rows that share a time are averaged. Those among them whose values differ are counted.
    """
    series, times, values = rows.series, rows.times, rows.values
    if times is None:
        steps = pd.Series(series).groupby(series * count + channel).cumcount().to_numpy()
    else:
        steps = pd.factorize(times, sort=True)[0]
    _, firsts, moment = np.unique(series * (steps.max() + 1) + steps, True, True)
    cells = moment * count + channel
    check_cells(len(firsts) * count * values.shape[1])
    merged = np.full((len(firsts) * count, values.shape[1]), np.nan)
    merged[cells] = values
    again = np.flatnonzero(np.bincount(cells)[cells] > 1)
    means = pd.DataFrame(values[again]).groupby(cells[again]).mean()
    merged[means.index] = means.to_numpy()
    differ = again[~np.isclose(merged[cells[again]], values[again], equal_nan=True).all(axis=1)]
    if len(differ) and plan.ids and not plan.table.source and not _clocks_went_back(rows, differ):
        first, second = np.flatnonzero(cells == cells[differ[0]])[:2]
        raise InputError(
            f"{row_title(plan.table.frame, first)} and {row_title(plan.table.frame, second)} have "
            f"the same id and time: remove one, name the columns that tell them apart, as in "
            f"{option('id_column', '1,2')}, or pass {option('time_column', 'none')} to keep the "
            "order of the rows"
        )
    by_row = {"series": series, "times": times, "labels": rows.labels}
    kept: dict = {name: part[firsts] for name, part in by_row.items() if part is not None}
    kept["attributes"] = {name: part[firsts] for name, part in rows.attributes.items()}
    return replace(rows, values=merged.reshape(len(firsts), -1), rows=moment, **kept), len(differ)


def _clocks_went_back(samples: Samples, rows: np.ndarray) -> bool:
    """Whether these rows all lie in the small hours of one night a year."""
    if samples.times is None or samples.times.dtype.kind != "M":
        return False
    days = (times := wall_clock(samples.times[rows], samples.zone)).astype("M8[D]")
    night = (times - days <= 3 * HOUR) & (times > days)
    return bool(night.all()) and len(np.unique(days)) == len(np.unique(days.astype("M8[Y]")))


def _refuse_misspelt_ids(samples: Samples) -> None:
    """Ids such as "North" and "north." that never share a time are one series."""
    bounds, times, seen = samples.bounds(), samples.times, dict[str, int]()
    for index in np.flatnonzero(np.diff(bounds) >= SHORTEST) if np.ptp(np.diff(bounds)) else ():
        typed = unicodedata.normalize("NFKC", str(samples.ids[index])).casefold()
        other = seen.setdefault(re.sub(r"\W+$", "", typed), index)
        if other != index and times is not None:
            ours, theirs = (times[bounds[j] : bounds[j + 1]] for j in (index, other))
            if not np.isin(ours, theirs).any():
                raise InputError(
                    f"the ids {listed(samples.ids[[other, index]])} seem to be one series, "
                    "spelt in two ways: spell them alike, or more differently"
                )
