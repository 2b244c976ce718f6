"""Tables in which time runs downwards: a column per series, or a row per sample."""

import numpy as np
import pandas as pd

from dtc.data.series import MIN_LENGTH
from dtc.data.tables import evidence, names
from dtc.data.tables.roles import ROLES, Roles, counts_steps, find_time_within
from dtc.data.tables.table import check_size
from dtc.data.tables.times import time_ranks
from dtc.errors import InputError


def gather_columns(roles: Roles) -> tuple[np.ndarray, np.ndarray | None]:
    """The series, and their names from the header."""
    table = roles.table
    if roles.said.value_columns is None:
        roles.values = [j for j in roles.values if table.name(j) or table.kinds[j] != "empty"]
        _reclaim_counts(roles, roles.label + roles.id + roles.channel)
        front = (roles.index + roles.values)[:2]
        ordered = [evidence.is_ordered(table.loose(column)) for column in front]
        if roles.is_open("time") and ordered == [True, False]:
            roles.take("time", front[0])
    roles.id, roles.label, roles.channel = [], [], []
    values = _values(roles)

    # Times of day wrap around midnight, and repeat when the clocks go back: such rows stay put.
    if roles.time and not all(":" in str(table.frame[j].iloc[0])[:3] for j in roles.time):
        ranks = time_ranks(table, roles.time, roles.said.date_format)
        if ranks.max() + 1 == len(ranks) and (np.diff(ranks) < 0).any():
            values = values[np.argsort(ranks)]
    ids = [table.name(column) or str(column + 1) for column in roles.values]
    return np.ascontiguousarray(values.T)[:, None], np.array(ids, object) if table.names else None


def gather_samples(roles: Roles) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The series in order of first appearance, their ids, and the first row of each."""
    table = roles.table
    _choose_keys(roles)
    series, ids = table.coded(roles.id[0])
    if "" in ids:
        row = int(np.argmax(series == list(ids).index("")))
        raise InputError(f"{table.cell(row, roles.id[0])} has no id")
    firsts = np.unique(series, return_index=True)[1]
    _separate_constants(roles, series, firsts)
    if roles.said.value_columns is None:  # so that a model meets its channels alike in every file
        roles.values.sort(key=lambda column: names.in_order(table.name(column)))

    channel, channel_names = np.zeros(len(table), int), np.array([""])
    if roles.channel:
        codes, found = table.coded(roles.channel[0])
        channel_names, places = np.unique(found, return_inverse=True)
        channel = places[codes]
    track = series * len(channel_names) + channel
    steps = _steps(roles, series, track)

    samples = _values(roles)
    shape = len(ids) * len(channel_names), len(roles.values), int(steps.max()) + 1
    check_size(shape[0] * shape[2], shape[1])
    values = np.full(shape, np.nan)
    values[track, :, steps] = samples
    return values.reshape(len(ids), -1, shape[2]), ids, firsts


def _choose_keys(roles: Roles) -> None:
    table = roles.table
    if roles.said.id_column is None:
        numbers = [
            j for j in roles.values[:2][: len(roles.values) - 1] if evidence.is_whole(table, j)
        ]
        options = roles.id + roles.text + roles.channel + numbers + roles.label + roles.index
        options = [j for j in options if roles.rows_per(j) > 1] or roles.id
        if len(options) > 1 and roles.time:
            options.sort(key=lambda j: roles.rows_per(j, *roles.time, *roles.channel[:1]) > 1)
        if options:
            roles.channel = [column for column in roles.channel if column != options[0]]
            roles.id = [column for column in roles.id if column != options[0]]
            roles.take("id", options[0])
    if not roles.id:
        raise InputError("found no column that names the series: pass --id-column")
    key = roles.id[0]
    if not roles.time and (time := find_time_within(roles, key)) is not None:
        roles.take("time", time)
    for column in (
        roles.values if len(roles.values) > 1 and roles.said.value_columns is None else []
    ):
        if counts_steps(roles, key, column):  # a second clock, such as "step" beside "timestamp"
            roles.values = [other for other in roles.values if other != column] or roles.values
        elif roles.is_open("time") and _rises_within(roles, key, column):
            raise InputError(
                f"{table.title(column)} may hold times: pass it as --time-column, "
                "or --time-column none to keep the order of the rows"
            )
    if roles.said.channel_column is None and roles.time:
        if roles.rows_per(key, *roles.time) == 1:
            _reclaim_counts(roles, roles.channel)
            roles.channel = []
        elif not roles.channel and len(roles.text) == 1 and len(roles.values) == 1:
            raise InputError(
                f"ids and times repeat: pass --channel-column {roles.text[0] + 1} if "
                f"{table.title(roles.text[0])} names channels, or another --id-column"
            )


def _rises_within(roles: Roles, key: int, column: int) -> bool:
    by_series = pd.Series(roles.table.loose(column)).groupby(roles.table.coded(key)[0])
    return bool((by_series.diff().dropna() >= 0).all())


def _separate_constants(roles: Roles, series: np.ndarray, firsts: np.ndarray) -> None:
    """A label stays the same within each series, and a value does not."""
    table = roles.table

    def is_constant(column: int) -> bool:
        numeric = table.kinds[column] == "number"
        cells = np.nan_to_num(table.loose(column)) if numeric else table.coded(column)[0]
        return bool((cells == cells[firsts][series]).all())

    if roles.said.label_column is None:
        texts = [
            j for j in roles.text if is_constant(j) and 1 < len(table.coded(j)[1]) < len(firsts)
        ]
        _reclaim_counts(roles, [column for column in roles.label if not is_constant(column)])
        roles.label = [j for j in roles.label if is_constant(j)] or texts[: len(texts) == 1]
    elif roles.label and not is_constant(roles.label[0]):
        raise InputError(f"{table.title(roles.label[0])} changes within a series: it is no label")
    if roles.said.value_columns is not None:
        return
    roles.values = [column for column in roles.values if table.kinds[column] != "empty"]
    for column in roles.values if len(roles.values) > 1 else []:
        if table.names and column >= len(table.names):
            row = int(np.argmax(table.text(column) != ""))
            raise InputError(f"row {table.frame.index[row]} has more cells than the header")
        varied = len(np.unique(table.loose(column)[firsts])) > 1
        if varied and len(table) >= MIN_LENGTH * len(firsts) and is_constant(column):
            raise InputError(
                f"{table.title(column)} never changes within a series: pass it as --label-column, "
                "or choose the channels with --value-columns"
            )


def _reclaim_counts(roles: Roles, columns: list[int]) -> None:
    """Whole numbers under a name such as "y" or "target" turned out to be values."""
    table, said = roles.table, roles.said
    taken = [table.find(given) for given in map(said.column, ROLES) if given is not None]
    for column in columns if said.value_columns is None else []:
        certain = names.hint(table.name(column)).certain or column in taken
        if (
            table.kinds[column] == "number"
            and not certain
            and not evidence.is_even(table.loose(column))
        ):
            roles.values = sorted([*roles.values, column])


def _steps(roles: Roles, series: np.ndarray, track: np.ndarray) -> np.ndarray:
    """Each row's step in its series."""
    table = roles.table
    ranks = (
        time_ranks(table, roles.time, roles.said.date_format)
        if roles.time
        else np.arange(len(table))
    )
    span = int(ranks.max()) + 1
    order = np.argsort(track * span + ranks, kind="stable")
    if (repeats := (np.diff(track[order]) == 0) & (np.diff(ranks[order]) == 0)).any():
        rows = table.frame.index[order[repeats.argmax() :][:2]]
        raise InputError(
            f"rows {rows[0]} and {rows[1]} have the same id and time: remove one, or pass "
            "--id-column, --time-column or --channel-column"
        )
    # Where the series share their times, a row that is absent is a gap. Otherwise rows just count.
    first, last = np.full(series.max() + 1, span), np.zeros(series.max() + 1, np.int64)
    np.minimum.at(first, series, ranks)
    np.maximum.at(last, series, ranks)
    tracks = len(np.unique(track)) / len(first) if roles.channel else 1
    if roles.time and 1.5 * span <= len(table) >= 0.5 * tracks * (last - first + 1).sum():
        return ranks - first[series]
    steps = np.empty(len(table), np.int64)
    steps[order] = np.arange(len(table)) - np.searchsorted(track[order], track[order])
    return steps


def _values(roles: Roles) -> np.ndarray:
    if not roles.values:
        raise InputError("found no column of values: pass --value-columns")
    return roles.table.numbers(roles.values)
