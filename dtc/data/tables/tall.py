"""Tables in which time runs downwards: which columns hold the ids, the times and the values."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from dtc.data.series import SHORTEST
from dtc.data.tables import names
from dtc.data.tables.columns import Columns
from dtc.data.tables.plan import counts_steps, front_clock, series_keys, step_counter
from dtc.data.tables.uses import Uses
from dtc.errors import InputError, option

NEARLY_ONE = 1.05  # rows for each id and time: a change of the clocks repeats a few


def column_uses(columns: Columns) -> Uses:
    """A column per series. Every number is a series, unless it only keeps track of the rows."""
    table, clock = columns.table, _clock(columns, [])
    if columns.given["value"]:
        return Uses(columns.given["value"], time=clock)
    values = _less(
        _measured(columns, clock), lambda j: not table.name(j) and table.kinds[j] == "empty"
    )
    values = _less(values, lambda j: j in columns.hints and columns.is_counter(j))
    if len(values) < 100 and all(_is_flag(columns, j) or not table.is_whole(j) for j in values):
        values = _less(values, lambda j: _is_flag(columns, j))
    return Uses(values, time=clock)


def sample_uses(columns: Columns, recording: bool, wanted: tuple[str, ...]) -> Uses:
    """A row per sample. `wanted` are a model's channels: if the table has them, they are read."""
    table, said = columns.table, columns.said
    ids, channel = _keys(columns, recording)
    clock = _clock(columns, ids)
    series, firsts = table.groups(ids)

    def is_constant(column: int) -> bool:
        """Whether it stays the same within each series. The first rows usually tell."""
        cells = table.loose(column) if table.kinds[column] == "number" else table.coded(column)[0]
        return all(np.array_equal(cells[:n], cells[firsts[series[:n]]], True) for n in (999, None))

    taken = ids + clock + channel
    labels = [j for j in columns.named("label") if j not in taken and table.kinds[j] != "empty"]
    groups = [j for j in columns.texts if j not in taken and table.rows_per(j) < len(table)]
    if recording:  # each sample may have a label of its own
        labels = [j for j in labels if j not in _measured(columns, taken) or _is_flag(columns, j)]
    elif labels and columns.given["label"] and not is_constant(labels[0]):
        raise InputError(f"{table.title(labels[0])} changes within a series: it is no label")
    else:
        labels = list(filter(is_constant, labels))
        groups = [j for j in groups if is_constant(j) and len(table.coded(j)[1]) < len(firsts)]
    labels = (labels or groups[: len(groups) == 1 and said.leaves_open("label")])[:1]

    known = {name.lower() for name in table.names}
    if columns.given["value"] or (wanted and known >= {name.lower() for name in wanted}):
        values = columns.given["value"] or [table.named(name) for name in wanted]
        return Uses(values, ids, [j for j in labels if j not in values], clock, channel)

    values = _less(_measured(columns, taken + labels), lambda j: table.kinds[j] == "empty")
    if table.names and (extra := [j for j in values[1:] if j >= len(table.names)]):
        row = int(np.argmax(table.text(extra[0]) != ""))
        raise InputError(f"{table.row(row)} has more cells than the header")
    values = _less(values, columns.is_counter)
    if (ids or said.window) and len(table) >= SHORTEST * len(firsts):
        values = _less(values, is_constant)
    if recording:
        values = _less(values, lambda j: _is_flag(columns, j) or j in columns.named("index"))
    if ids:
        values = _less(values, lambda j: counts_steps(table, ids, j))  # a second clock
    if ids and not clock and said.leaves_open("time") and len(values) > 1:
        _refuse_hidden_clock(columns, values, series)
    if ids and not table.joined:  # so that a model without names meets its channels alike
        values.sort(key=lambda column: names.in_order(table.name(column)))
    return Uses(values, ids, labels, clock, channel)


def _keys(columns: Columns, recording: bool) -> tuple[list[int], list[int]]:
    """The fewest columns that, with the time, tell the rows apart: the ids, and the channel."""
    table, clock, given = columns.table, columns.clock, columns.given
    channels = [given["channel"]] if given["channel"] else [[], columns.named("channel")[:1]]
    keys = series_keys(columns)
    if table.joined or not columns.said.leaves_open("id"):
        choices = [[0] if table.joined else keys]
    else:
        if not clock:
            keys.sort(key=lambda key: step_counter(columns, key) is None)
        choices = [[j] for j in keys] + [sorted(pair) for pair in combinations(keys[:6], 2)]
        if recording:  # it is one series, unless a column is called an id or the times repeat
            sure = [[j] for j in keys if j in columns.named("id", certain=True)]
            choices = [*sure, [], *choices]
        elif not (choices := choices or [[j] for j in columns.named("id")]):
            raise InputError(
                f"found no column that names the series: give one, as in {option('id_column', 1)}"
            )
    options = [(ids, one) for ids in choices for one in channels if not {*ids} & {*one}]
    for ids, channel in sorted(options, key=lambda pair: len(pair[0]) + len(pair[1]) / 2):
        if not clock or table.rows_per(*ids, *channel, *clock) <= NEARLY_ONE:
            if len(ids) == 2 and not given["id"] and columns.said.leaves_open("channel"):
                _refuse_hidden_channel(columns, *sorted(ids, key=keys.index))
            return ids, channel
    return choices[0], given["channel"]


def _clock(columns: Columns, ids: list[int]) -> list[int]:
    if columns.clock:
        return columns.clock
    found = (
        step_counter(columns, ids[0]) if ids and not columns.table.joined else front_clock(columns)
    )
    return [] if found is None else [found]


def _measured(columns: Columns, taken: list[int]) -> list[int]:
    """The numbers that are not, by their names, a label, an index or a second clock."""

    def is_bookkeeping(column: int) -> bool:
        hint = columns.hints.get(column, names.NO_HINT)
        if hint.role == "time" and not hint.certain:
            return bool(columns.clock) and columns.rises(column, 0.8)
        return hint.certain and columns.table.name(column) != "ID"

    found = [j for j in columns.numbers if j not in taken and not is_bookkeeping(j)]
    if not found:
        raise InputError(
            f"found no column of values: name them, as in {option('value_columns', 2)}"
        )
    return found


def _less(values: list[int], unwanted: Callable[[int], bool]) -> list[int]:
    """Without the unwanted columns, unless they are all that there is."""
    return [j for j in values if len(values) == 1 or not unwanted(j)] or values


def _is_flag(columns: Columns, column: int) -> bool:
    """Zeros and ones, and nothing else."""
    values = columns.table.loose(column)
    only = all(np.isin(some[~np.isnan(some)], (0, 1)).all() for some in (values[:99], values))
    return only and bool((values == 1).any())


def _refuse_hidden_channel(columns: Columns, first: int, second: int) -> None:
    """Two keys that are fully crossed, over one column of values, may be ids and channels."""
    table = columns.table
    counts = [len(table) / table.rows_per(*keys) for keys in ([first], [second], [first, second])]
    both_ids = second in columns.named("id") and columns.hints[second] == columns.hints[first]
    values = [
        j
        for j in columns.plain
        if j not in (first, second) and table.rows_per(first, second, j) < len(table) / counts[2]
    ]
    if np.isclose(counts[0] * counts[1], counts[2]) and not both_ids and len(values) <= 1:
        both = ",".join(str(table.spelled(j)) for j in sorted([first, second]))
        raise InputError(
            f"ids and times repeat: pass {option('channel_column', table.spelled(second))} if "
            f"{table.title(second)} names channels, or {option('id_column', both)} if it names "
            "series"
        )


def _refuse_hidden_clock(columns: Columns, values: list[int], series: np.ndarray) -> None:
    table = columns.table
    for column in values:
        if (pd.Series(table.loose(column)).groupby(series).diff().dropna() >= 0).all():
            raise InputError(
                f"{table.title(column)} may hold times: pass "
                f"{option('time_column', table.spelled(column))}, or "
                f"{option('time_column', 'none')} to keep the order of the rows"
            )
