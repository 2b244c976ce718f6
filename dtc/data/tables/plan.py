"""How the series lie in a table. It is decided once, on clear signs, or left to the user."""

import numpy as np

from dtc.data.arrays import smoothness
from dtc.data.series import MIN_LENGTH, SHORTEST
from dtc.data.tables import names
from dtc.data.tables.columns import Columns
from dtc.data.tables.table import Table
from dtc.errors import InputError, option

_MEANINGS = {
    "wide": "each row is a series",
    "columns": "each column is a series",
    "long": "each row is one sample of a named series",
}


def choose_layout(columns: Columns, recording: bool) -> str:
    """One of `LAYOUTS`. A `recording` is long, unless its header names the steps."""
    if columns.table.joined:
        return "long"
    if columns.said.layout:
        return columns.said.layout
    titles = columns.titles(columns.plain)
    moments = sum(map(names.names_a_moment, titles))
    if 2 * moments > len(titles) and moments >= (MIN_LENGTH if columns.clock else SHORTEST):
        return "wide"
    if recording:
        return "long"
    return _with_clock(columns, titles) if columns.clock else _without_clock(columns, titles)


def _with_clock(columns: Columns, titles: list[str]) -> str:
    """The time runs down the rows, unless it only says when the series in each row begins."""
    table, ids = columns.table, columns.named("id")
    stems = set(map(names.stem, titles))
    like_steps = len(columns.plain) >= MIN_LENGTH and not any(map(names.names_a_series, titles))
    counted = like_steps and stems <= {"", "t"}  # 0, 1, 2... or t0, t1, t2...
    rows_each = max(map(table.rows_per, ids), default=0)
    dated = table.kinds[columns.clock[0]] == "date"
    day = dated and len(columns.plain) in (
        24,
        48,
        96,
    )  # a day's hours, or its half or quarter hours
    if ids and columns.clock[0] in table.roles and not day:
        return "long"  # an index of (id, time)
    if ids and (counted or (like_steps and rows_each < MIN_LENGTH)):
        return "wide"
    if table.rows_per(*columns.clock) > 1.5 and series_keys(columns):
        return _ask("wide", "long") if counted or (day and like_steps) else "long"
    if rows_each >= SHORTEST and (rows_each < len(table) or columns.named("id", certain=True)):
        return "long"  # each series has times of its own

    words = [j for j in columns.texts + ids + columns.named("label") if table.kinds[j] == "text"]
    varied = [j for j in words if table.rows_per(j) < len(table)]
    if varied and len(columns.plain) >= MIN_LENGTH and None not in stems:
        return _ask("wide", "columns")
    if any(j in columns.texts and table.rows_per(j) >= MIN_LENGTH for j in varied):
        return _ask("long", "columns")
    if dated and titles == [str(hour) for hour in range(24)]:
        return "wide"
    numbered = table.typed and dated and titles[:1] in (["0"], ["1"])
    if numbered or (counted and (day or stems == {"t"})):
        return _ask("wide", "columns")
    if like_steps and (dated or not columns.is_even(columns.clock[0])):
        down, along = _smoothness(table, columns.plain)
        if along > 1.15 and down < 1.1:
            return _ask("wide", "columns")
    return "columns"


def _without_clock(columns: Columns, titles: list[str]) -> str:
    table, ids, values = columns.table, columns.named("id"), columns.plain
    named = 2 * sum(map(names.names_a_series, titles)) > len(titles)
    bare = all(map(names.is_placeholder, titles)) and not table.typed
    few = len(values) < MIN_LENGTH <= len(table)
    keys = series_keys(columns) if len(values) <= MIN_LENGTH else []
    if any(step_counter(columns, key) is not None for key in keys):
        return "long"
    if ids and table.rows_per(ids[0]) >= MIN_LENGTH:
        return "long" if named or few else "wide"
    words = columns.texts + [j for j in columns.named("label") if table.kinds[j] == "text"]
    if ids or not values or any(table.rows_per(j) < 1.5 for j in words):
        return "wide"
    if words and few and (named or bare):
        return _ask("long" if columns.texts else "columns", "wide")
    if words or (columns.named("label") and not (named and few)):
        return "wide"

    # Only numbers are left, perhaps with a first column that is a time by another name.
    front = front_clock(columns)
    down, along = _smoothness(table, [j for j in values if j != front])
    if front is not None and (named or not table.is_whole(front) or (down > 1.3 and along < 1.1)):
        return "columns"
    if named:
        return "columns" if few and not table.typed else _ask("wide", "columns")
    timed = front is not None and along < 1.1 and not columns.is_counter(front)
    # t0, t1... are steps, but ch1, ch2... and bare numbers may be either.
    unsure = bare or not {*map(names.stem, titles)} <= {"t", "", "col", "x"}
    if timed or (unsure and (few or down > max(1.15, 1.05 * along))):
        return _ask("wide", "columns")
    return "wide"


def series_keys(columns: Columns) -> list[int]:
    """The columns that could name the series of a long table, likeliest first."""
    table = columns.table
    if not columns.said.leaves_open("id"):
        return columns.given["id"]
    front = [j for j in columns.plain[:-1][:2] if table.is_whole(j)]
    others = columns.named("channel") + columns.named("label") + columns.named("index")
    found = dict.fromkeys(columns.named("id") + columns.texts + front + others)
    return [
        j for j in found if j in columns.free and j not in columns.clock and table.rows_per(j) >= 2
    ]


def step_counter(columns: Columns, key: int) -> int | None:
    """An unnamed column that counts the steps of the series that `key` names."""
    if not columns.said.leaves_open("time") or columns.table.rows_per(key) < SHORTEST:
        return None
    values = [j for j in columns.plain if j != key]
    spare = values if len(values) > 1 and not columns.given["value"] else []
    others = spare + columns.named("index") + columns.named("id") + columns.texts
    return next((j for j in others if j != key and counts_steps(columns.table, [key], j)), None)


def counts_steps(table: Table, keys: list[int], column: int) -> bool:
    """Whether the series share the column's values, evenly spaced, and none has one twice."""
    head = table.frame.head(10_000)[[*keys, column]]
    if head.duplicated().any():
        return False
    if table.kinds[column] == "number":
        steps = np.diff(np.unique(table.loose(column)[:10_000]))
        if len(steps) < 2 or np.isclose(steps, np.nanmedian(steps), 0.1, 0).mean() <= 0.8:
            return False
    return table.rows_per(column) > 1.5 and table.rows_per(*keys, column) == 1


def front_clock(columns: Columns) -> int | None:
    """A first column that rises evenly, and is not numbered like the next: "Zeit", or no name."""
    table, first = columns.table, columns.free[columns.table.joined :][:1]
    others = [j for j in columns.numbers if j not in first]
    if not columns.said.leaves_open("time") or not first or not others:
        return None
    column, name = first[0], table.name(first[0])
    numbered = names.stem(name) is not None and not names.is_placeholder(name)
    numbered |= table.typed and not name and table.frame[column].dtype.kind in "iu"  # its rows
    if table.kinds[column] != "number" or numbered or (not name and columns.rises(others[0])):
        return None
    if columns.is_even(column) or (column in columns.hints and columns.rises(column)):
        return column
    if columns.rises(column) and not columns.rises(others[0]) and not table.is_whole(column):
        raise InputError(
            f"{table.title(column)} may hold times: pass "
            f"{option('time_column', table.spelled(column))} if it does, or else "
            f"{option('time_column', 'none')}"
        )
    return None


def _smoothness(table: Table, columns: list[int]) -> tuple[float, float]:
    """Down the columns, and along the rows."""
    head = Table(table.frame.iloc[:300], decimal=table.decimal)
    block = np.column_stack([head.loose(column) for column in columns[:100]] or [np.empty(0)])
    block[np.isinf(block)] = np.nan
    if len(block) < 16 or (block.shape[1] > 1 and (block == block[:, :1]).all()):
        return 1.0, smoothness(block.T)  # too few rows to tell, or each is a constant series
    down, along = smoothness(block), smoothness(block.T)
    steps = [np.nansum(np.abs(np.diff(block, axis=axis))) for axis in (0, 1)]
    # A faint sign counts only if neighbours in that direction are also the more alike.
    return down if down > 1.5 or steps[0] < 1.2 * steps[1] else 1.0, along


def _ask(first: str, second: str) -> str:
    raise InputError(
        f"cannot tell how the series lie: pass {option('layout', first)} if {_MEANINGS[first]}, "
        f"or {option('layout', second)} if {_MEANINGS[second]}"
    )
