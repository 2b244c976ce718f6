"""The rows of a tall table as samples: sorted by series and time, with one row for each."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.clock import HOUR
from dtc.data.dataset import listed
from dtc.data.grid import Samples
from dtc.data.series import SHORTEST, check_cells
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table
from dtc.data.tables.times import past_midnight, read_times
from dtc.data.tables.uses import Uses, id_names, label_names
from dtc.data.times import UnreadableTime
from dtc.errors import InputError, option


def gather_samples(table: Table, uses: Uses, said: Layout) -> Samples:
    """Series come in order of first appearance, and channels that a column names by name."""
    values = table.numbers(uses.values)
    series, ids = _series(table, uses.ids)
    labels = label_names(table, uses.labels[0]) if uses.labels else None
    titles = [table.name(column) for column in uses.values]
    channel, kinds = np.zeros(len(table), int), [""]
    if uses.channels:
        codes, found = table.coded(uses.channels[0])
        kinds = sorted(found, key=names.in_order)
        channel = np.array([kinds.index(kind) for kind in found])[codes]
        titles = [
            f"{kind} {title}" if len(titles) > 1 else kind for kind in kinds for title in titles
        ]
    channels = tuple(titles) if all(titles) else ()

    times, unit, zone = None, None, ""
    if uses.time:
        try:
            times, unit, zone, remark, _ = read_times([_cells(table, j) for j in uses.time], said)
        except UnreadableTime as error:
            raise InputError(f"{table.cell(error.row, uses.time[error.column])}: {error}") from None
        table.notes += filter(None, [remark])
        if times.dtype.kind == "m" and len(uses.time) == 1:
            times = past_midnight(times, series * len(kinds) + channel)
        if (
            not uses.ids
            and not uses.channels
            and len(pd.unique(times[:10_000])) < 0.9 * len(times[:10_000])
        ):
            table.notes.append("the times repeat, so the rows count as even steps")
            times, unit = None, None
    samples = Samples(series, ids, times, values, channels, labels, unit, zone=zone)
    if uses.channels or not _is_sorted(series, times):
        samples = _merged(table, uses, samples, channel, len(kinds))
    return _unless_misspelt(samples)


def _cells(table: Table, column: int) -> pd.Series:
    cells = table.frame[column]
    if table.kinds[column] == "number" and cells.dtype.kind not in "fiu":
        cells = pd.Series(table.numbers([column])[:, 0])
    return cells.rename(table.name(column))


def _merged(table: Table, uses: Uses, rows: Samples, channel: np.ndarray, count: int) -> Samples:
    """Rows in any order, each with one of `count` channels, as sorted samples with all of them."""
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
    if times is not None and (again := np.flatnonzero(np.bincount(cells)[cells] > 1)).size:
        means = pd.DataFrame(values[again]).groupby(cells[again]).mean()
        merged[means.index] = means.to_numpy()
        differ = again[~np.isclose(merged[cells[again]], values[again], equal_nan=True).all(axis=1)]
        _allow_repeats(table, uses, times, cells, differ)
        table.notes.append(f"averaged {len(again):,} rows whose times repeat")
    by_row = {"series": series, "times": times, "labels": rows.labels}
    kept: dict[str, Any] = {k: part[firsts] for k, part in by_row.items() if part is not None}
    return replace(rows, values=merged.reshape(len(firsts), -1), rows=moment, **kept)


def _series(table: Table, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
    if not columns:
        return np.zeros(len(table), int), np.array(["1"])
    if table.joined:  # recordings without rows keep their places
        files = table.frame[0].cat
        return files.codes.to_numpy(int), np.array(files.categories.tolist())
    series, firsts = table.groups(columns)
    ids = id_names(table, columns, firsts)
    if ids.dtype.kind == "U" and (ids == "").any():
        raise InputError(f"{table.cell(firsts[np.argmax(ids == '')], columns[0])} has no id")
    return series, ids


def _is_sorted(series: np.ndarray, times: np.ndarray | None) -> bool:
    later = series[1:] == series[:-1]
    if times is not None:
        later &= times[1:] > times[:-1]
    return bool((later | (series[1:] > series[:-1])).all())


def _allow_repeats(
    table: Table, uses: Uses, times: np.ndarray, cells: np.ndarray, rows: np.ndarray
) -> None:
    """`rows` share an id and a time, but not their values. Clocks that go back cause a few."""
    if not len(rows) or table.joined or not uses.ids:
        return
    if times.dtype.kind == "M":
        days = times[rows].astype("M8[D]")
        night = (times[rows] - days <= 3 * HOUR) & (times[rows] > days)
        distinct = np.unique(days)
        if night.all() and len(distinct) <= len(np.unique(distinct.astype("M8[Y]"))):
            return
    first, second = np.flatnonzero(cells == cells[rows[0]])[:2]
    raise InputError(
        f"{table.row(first)} and {table.row(second)} have the same id and "
        f"time: remove one, name the columns that tell them apart, as in "
        f"{option('id_column', '1,2')}, or pass {option('time_column', 'none')} to keep the order "
        "of the rows"
    )


def _unless_misspelt(samples: Samples) -> Samples:
    """Ids such as "North" and "north." that never share a time are one series."""
    sizes, bounds = np.diff(samples.bounds()), samples.bounds()
    seen: dict[str, int] = {}
    for index in np.flatnonzero(sizes >= SHORTEST) if sizes.min() < sizes.max() else ():
        typed = unicodedata.normalize("NFKC", str(samples.ids[index])).casefold()
        key = re.sub(r"\W+$", "", typed)
        other = seen.setdefault(key, index)
        if other != index and samples.times is not None:
            ours, theirs = (samples.times[bounds[j] : bounds[j + 1]] for j in (index, other))
            if not np.isin(ours, theirs).any():
                raise InputError(
                    f"the ids {listed(samples.ids[[other, index]])} seem to be one series, "
                    "spelt in two ways: spell them alike, or more differently"
                )
    return samples
