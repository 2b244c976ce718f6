"""Tables in which time runs downwards: which columns hold the ids, the times and the values."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd

from dtc.data.clock import wall_clock
from dtc.data.series import SHORTEST
from dtc.data.tables import names
from dtc.data.tables.gather import series_of, times_of
from dtc.data.tables.plan import Plan
from dtc.data.tables.roles import Roles, counts_steps, may_be_time
from dtc.data.tables.table import Column, row_title, rows_per
from dtc.errors import InputError, option

NEARLY_ONE = 1.05  # rows for each id and time: a change of the clocks repeats a few


def plan_columns(roles: Roles) -> Plan:
    """A column per series. Every number is a series, unless it only keeps track of the rows."""
    clock = roles.clock or list(filter(None, [roles.front_clock]))
    if not (values := roles.given["value"]):
        values = _less(_measured(roles, clock), lambda c: not c.name and c.kind == "empty")
        values = _less(values, lambda column: column in roles.hints and column.is_counter)
        if len(values) < 100 and all(column.is_flag or not column.is_whole for column in values):
            values = _less(values, lambda column: column.is_flag)
    return Plan("columns", roles.table, values, [], [], clock, [])


def plan_samples(roles: Roles, recording: bool, wanted: tuple[str, ...]) -> Plan:
    """A row per sample. `wanted` are a model's channels: if the table has them, they are read."""
    table, said, clock = roles.table, roles.said, roles.clock
    ids, channel = _keys(roles, recording)
    if not clock:
        found = roles.step_counter(ids[0]) if ids and not table.source else roles.front_clock
        clock = [found] if found else []
    series, firsts = series_of(ids, len(table))

    def is_constant(column: Column) -> bool:
        """Whether it stays the same within each series. The first rows usually tell."""
        cells = column.loose if column.kind == "number" else column.coded[0]
        return all(np.array_equal(cells[:n], cells[firsts[series[:n]]], True) for n in (999, None))

    taken = ids + clock + channel
    labels = [c for c in roles.named("label") if c not in taken and c.kind != "empty"]
    groups = [c for c in roles.texts if c not in taken and c.repeats < len(table)]
    if recording:  # each sample may have a label of its own
        labels = [c for c in labels if c not in _measured(roles, taken) or c.is_flag]
    elif labels and roles.given["label"] and not is_constant(labels[0]):
        raise InputError(f"{labels[0].title} changes within a series: it is no label")
    else:
        labels = list(filter(is_constant, labels))
        groups = [c for c in groups if is_constant(c) and len(c.coded[1]) < len(firsts)]
    labels = (labels or groups[: len(groups) == 1 and said.leaves_open("label")])[:1]

    known = {*map(str.lower, wanted)} <= {*map(str.lower, table.names)}
    if values := roles.given["value"] or [table.named(name) for name in wanted * known]:
        labels = [column for column in labels if column not in values]
        return Plan("long", table, values, ids, labels, clock, channel)
    values = _less(_measured(roles, taken + labels), lambda column: column.kind == "empty")
    if table.names and (extra := [c for c in values[1:] if c.place >= len(table.names)]):
        row = int(np.argmax(extra[0].cells.notna()))
        raise InputError(f"{row_title(table.frame, row)} has more cells than the header")
    values = _less(values, lambda column: column.is_counter)
    if (ids or said.window) and len(table) >= SHORTEST * len(firsts):
        values = _less(values, is_constant)
    if recording:  # an index such as "season" seldom falls, unlike the "NO" that is a gas
        values = _less(values, lambda column: column.is_flag)
        values = _less(values, lambda c: c in roles.named("index") and np.mean(c.steps < 0) < 0.1)
    if ids:
        values = _less(values, lambda column: counts_steps(column, ids))  # a second clock
    for column in values if ids and not clock and said.leaves_open("time") and values[1:] else ():
        if (pd.Series(column.loose).groupby(series).diff().dropna() >= 0).all():
            raise may_be_time(column)
    if ids and not table.source:  # so that a model without names meets its channels alike
        values.sort(key=lambda column: names.in_order(column.name))
    return Plan("long", table, values, ids, labels, clock, channel)


def _keys(roles: Roles, recording: bool) -> tuple[list[Column], list[Column]]:
    """The fewest columns that, with the time, tell the rows apart: the ids, and the channel."""
    clock, given, keys, source = roles.clock, roles.given, roles.keys, roles.table.source
    channels = [given["channel"]] if given["channel"] else [[], roles.named("channel")[:1]]
    choices = [[source] if source else keys]
    if not source and roles.said.leaves_open("id"):
        keys = keys if clock else sorted(keys, key=lambda key: not roles.step_counter(key))
        words = [key for key in keys[:6] if key.kind == "text"]
        several = [*combinations(keys[:6], 2), *combinations(words, 3)]
        choices = [sorted(some, key=lambda c: c.place) for some in [*zip(keys), *several]]
        if recording:  # it is one series, unless a column is called an id or the times repeat
            choices = [[c] for c in keys if c in roles.named("id", certain=True)] + [[], *choices]
        elif not (choices := choices or [[column] for column in roles.named("id")]):
            example = option("id_column", 1)
            raise InputError(f"found no column that names the series: give one, as in {example}")
    options = [(ids, one) for ids in choices for one in channels if not {*ids} & {*one}]
    for ids, channel in sorted(options, key=lambda pair: len(pair[0]) + len(pair[1]) / 2):
        repeats = rows_per(*ids, *channel, *clock) if clock else 1
        if repeats > NEARLY_ONE and recording and not ids:  # rows with equal values count once
            repeats /= rows_per(*channel, *clock, *roles.numbers)
        if repeats <= NEARLY_ONE:
            if len(ids) > 1 and not given["id"] and roles.said.leaves_open("channel"):
                _refuse_hidden_channel(roles, ids, max(ids, key=keys.index))
            return ids, channel
    return choices[0], given["channel"]


def _measured(roles: Roles, taken: list[Column]) -> list[Column]:
    """The numbers that are not a label, an index or a second clock."""

    def is_bookkeeping(column: Column) -> bool:
        role, certain = roles.hints.get(column, names.NO_HINT)
        if role == "time" and not certain and roles.clock and column.rises(0.8):
            return True
        few = len(roles.numbers) < 100
        return (certain and column.name != "ID") or (few and _is_time_of_day(column, roles))

    if found := [c for c in roles.numbers if c not in taken and not is_bookkeeping(c)]:
        return found
    raise InputError(f"found no column of values: name them, as in {option('value_columns', 2)}")


def _is_time_of_day(column: Column, roles: Roles) -> bool:
    """Whether it is the clock again, as the seconds, minutes or hours since midnight."""
    if not roles.clock or roles.given["value"] or len(roles.plain) < 2 or not column.rises(0.6):
        return False
    with suppress(InputError):
        times = times_of(roles.clock, roles.said, slice(500))
        seconds = wall_clock(times.values, times.zone).astype(np.int64) / 1e9 % 86_400
        alike = np.isclose(np.outer((1, 60, 3600), column.loose[:500]), seconds, 1e-4, 1e-3)
        return bool(alike.mean(axis=1).max() > 0.9)
    return False


def _less(values: list[Column], unwanted: Callable[[Column], object]) -> list[Column]:
    """Without the unwanted columns, unless they are all that there is."""
    return [column for column in values if len(values) == 1 or not unwanted(column)] or values


def _refuse_hidden_channel(roles: Roles, ids: list[Column], last: Column) -> None:
    """Keys that are fully crossed, over one column of values, may be ids and channels."""
    rows, others = len(roles.table), [column for column in ids if column != last]
    crossed = np.isclose(rows_per(*ids) * rows, rows_per(*others) * last.repeats)
    both_ids = last in roles.named("id") and roles.hints[last] == roles.hints.get(others[0])
    values = (c for c in roles.plain if c not in ids and rows_per(*ids, c) < rows_per(*ids))
    if crossed and not both_ids and len(list(values)) <= 1:
        together = option("id_column", ",".join(str(column.spelled) for column in ids))
        raise InputError(
            f"ids and times repeat: pass {option('channel_column', last.spelled)} if "
            f"{last.title} names channels, or {together} if it names series"
        )
