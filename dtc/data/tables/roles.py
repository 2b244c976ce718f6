"""Which columns are ids, labels, times and values, and how the series lie in the table."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dtc.data.series import MIN_LENGTH
from dtc.data.tables import evidence, names
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table
from dtc.errors import InputError

ROLES = ("id", "label", "time", "channel")
# A number that no parser reads: "12 kg", "(3.5)", "1,234.5", "4-", "$5", "#DIV/0!".
_SPOILED = re.compile(r"[-−+($€£<>~]*\s?\d[\d.,'\s]*(\s?[-)%°µ/\w]{1,4})?|#[A-Z/0]+[!?]")


@dataclass
class Roles:
    """Candidates for each role, the likeliest first. A column in no list is left out."""

    table: Table
    said: Layout
    id: list[int] = field(default_factory=list)
    label: list[int] = field(default_factory=list)
    time: list[int] = field(default_factory=list)
    channel: list[int] = field(default_factory=list)
    index: list[int] = field(default_factory=list)  # row numbers, such as pandas writes
    text: list[int] = field(default_factory=list)
    values: list[int] = field(default_factory=list)

    def is_open(self, role: str) -> bool:
        """Whether the role is still to be found."""
        return not getattr(self, role) and getattr(self.said, f"{role}_column") is None

    def take(self, role: str, column: int) -> None:
        for others in (self.label, self.index, self.text, self.values):
            if column in others:
                others.remove(column)
        getattr(self, role).insert(0, column)

    def rows_per(self, *columns: int) -> float:
        """The mean number of rows that share their cells in `columns`."""
        keys = np.zeros(len(self.table), np.int64)
        for column in columns:
            codes, distinct = self.table.distinct(column)
            keys = keys * len(distinct) + codes
        return len(keys) / len(pd.unique(keys) if len(columns) > 1 else distinct)

    def value_names(self) -> list[str]:
        return [name for column in self.values if (name := self.table.name(column))]


def sort_columns(table: Table, said: Layout) -> Roles:
    """Roles by the user's word, then by name, then by what the cells hold."""
    roles = Roles(table, said)
    refused = set(filter(said.refuses, ROLES))
    for name in ROLES:
        if (given := said.column(name)) is not None:
            getattr(roles, name).append(table.find(given))
    if said.value_columns is not None:
        roles.values = table.find_all(said.value_columns)
    taken = Counter([*roles.id, *roles.label, *roles.time, *roles.channel, *roles.values])
    if twice := [column for column, count in taken.items() if count > 1]:
        raise InputError(f"the options give {table.title(twice[0])} two roles")

    hints = [names.hint(name) for name in table.names]
    hints += [names.Hint(None, False)] * (len(table.kinds) - len(hints))
    used = [j for j, kind in enumerate(table.kinds) if kind != "empty" or table.name(j)]
    free = (
        [column for column in range(used[0], used[-1] + 1) if column not in taken] if used else []
    )
    for column in sorted(free, key=lambda column: not hints[column].certain):
        role = _role(table, column, hints[column], roles)
        if role in refused:
            # "none" corrects a guess. A column that is called "label" is still no value.
            guessed = table.kinds[column] == "number" and not hints[column].certain
            role = "values" if guessed else None
        if role and (role != "values" or said.value_columns is None):
            getattr(roles, role).append(column)
    if said.value_columns is None:
        _reclaim_spoiled_values(roles)
    return roles


def _role(table: Table, column: int, hint: names.Hint, roles: Roles) -> str | None:
    kind = table.kinds[column]
    if kind == "empty":
        return None if hint.role and table.name(column) else "values"
    if kind == "date" and hint.role not in ("id", "label"):
        return "time"
    if kind != "number":
        return hint.role if hint.role in ROLES else "text"
    if hint.role == "index" and not table.name(column) and column > 0:
        return "values"
    if hint.certain or not hint.role:
        return hint.role or "values"
    if hint.role != "time":
        return hint.role if evidence.is_whole(table, column) else "values"
    # "T" beside "time" is a temperature, and "response_time" is something measured.
    values = table.loose(column)
    if names.plain(table.name(column)) in names.CALENDAR and evidence.is_whole(table, column):
        return "time"
    if roles.time:
        return "values"
    last = column == len(table.kinds) - 1
    leads = not last and not any(other < column for other in roles.values)
    return "time" if leads or evidence.is_ordered(values) else "values"


def _reclaim_spoiled_values(roles: Roles) -> None:
    """Text where values belong has to become an error, not a column that is left out."""
    table = roles.table
    stems = Counter(names.stem(name) for name in roles.value_names()) if roles.text else Counter()
    for column in [column for column in roles.text if column > 0]:
        cells, name = table.text(column), table.name(column)
        filled = cells[cells != ""][:200]
        if name and names.stem(name) is None and stems.total() - stems[None] >= MIN_LENGTH:
            continue  # such as "dose" beside t0, t1, t2...
        if name:
            belongs = names.stem(name) is not None and stems[names.stem(name)] > 1
            belongs &= not names.is_placeholder(name) or _is_inside(column, roles.values)
        else:
            belongs = _is_inside(column, roles.values) or 2 * np.sum(cells != "") < len(cells)
        if belongs or 2 * sum(bool(_SPOILED.fullmatch(cell)) for cell in filled) > len(filled):
            roles.take("values", column)
    roles.values.sort()


def _is_inside(column: int, values: list[int]) -> bool:
    """Past the two columns that an id and a label may take, and before the last value."""
    return sum(other < column for other in values) > 1 and column < max(values)


def choose_layout(roles: Roles) -> str:
    if roles.said.layout:
        return roles.said.layout
    if not roles.time and _find_long_keys(roles):
        return "long"
    if not roles.time and not roles.id:
        _find_time_in_front(roles)
    return _with_time(roles) if roles.time else _without_time(roles)


def _with_time(roles: Roles) -> str:
    titles = roles.value_names()
    many = len(roles.values) >= MIN_LENGTH
    stems = {names.stem(name) for name in titles}
    if many and titles and all(map(names.names_a_moment, titles)):
        return "wide"
    if roles.id:
        rows_each = max(roles.rows_per(column) for column in roles.id)
        if many and (rows_each < MIN_LENGTH or stems <= {"", "t"}):
            return "wide"
        # An id that only numbers the rows is beside the point, and so is a "site" that they share.
        certain = roles.said.id_column or names.hint(roles.table.name(roles.id[0])).certain
        idle = rows_each == 1 or (rows_each == len(roles.table) and not certain)
        return "columns" if idle and len(roles.values) > 1 else "long"
    if roles.rows_per(*roles.time) > 1.5:
        if many and stems <= {"", "t"}:
            raise _which_layout("wide", "long")
        return "long"

    keys = [j for j in roles.text + roles.label if roles.rows_per(j) < len(roles.table)]
    if keys and many and None not in stems:
        raise _which_layout("wide", "columns")
    if any(j in roles.text and roles.rows_per(j) >= MIN_LENGTH for j in keys):
        raise _which_layout("long", "columns")
    if many and not any(map(names.names_a_series, titles)):
        # The time may also be when the series in its row begins: a day, or a window.
        down, along = evidence.continuity(roles.table, roles.values)
        by_date = roles.table.kinds[roles.time[0]] == "date"
        days = by_date and stems <= {""} and len(roles.values) in (24, 48, 96)
        counted = not by_date and evidence.is_even(roles.table.loose(roles.time[0]))
        if days or stems == {"t"} or (along > 1.15 and down < 1.1 and not counted):
            raise _which_layout("wide", "columns")
    return "columns"


def _without_time(roles: Roles) -> str:
    titles, table = roles.value_names(), roles.table
    named = 2 * sum(map(names.names_a_series, titles[:100])) > len(titles[:100])
    if roles.id and roles.rows_per(roles.id[0]) >= MIN_LENGTH:
        return "long" if named or len(roles.values) < MIN_LENGTH else "wide"
    if roles.id or roles.label or roles.text or not roles.values:
        return "wide"
    if named and len(roles.values) < MIN_LENGTH <= len(table):
        return "columns"
    if named:
        raise _which_layout("wide", "columns")
    if not titles or all(map(names.is_placeholder, titles[:100])):
        down, along = evidence.continuity(table, roles.values)
        if down > 1.5 and along < 1.1:
            raise _which_layout("wide", "columns")
    return "wide"


def _find_time_in_front(roles: Roles) -> None:
    """An unnamed first column that only rises is a time, or else it numbers the series."""
    table, front = roles.table, sorted(roles.index + roles.values)
    if not roles.is_open("time") or roles.label or roles.text or len(front) < 2:
        return
    column, others = front[0], front[1:]
    name, values = table.name(column), table.loose(column)
    if names.stem(name) is not None and not names.is_placeholder(name):
        return
    if not evidence.is_ordered(values) or evidence.is_ordered(table.loose(others[0])):
        return
    down, along = evidence.continuity(table, others)
    whole, even = evidence.is_whole(table, column), evidence.is_even(values)
    series_named = table.name(others[0]) and names.names_a_series(table.name(others[0]))
    row_numbers = abs(values[1] - values[0]) == 1 and (table.names or len(table) < len(others))
    if (even and not whole) or (down > 1.3 and (along < 1.1 or series_named)):
        roles.take("time", column)
    elif not whole or down > 1.2 * along or (even and along < 1.1 and not row_numbers):
        raise InputError(
            f"{table.title(column)} may hold times: pass --time-column {column + 1} for a column "
            "per series, or --layout wide for a row per series"
        )


def _find_long_keys(roles: Roles) -> bool:
    """Whether a narrow table with no named time has a column of ids and one that counts steps."""
    if len(roles.values) > MIN_LENGTH or len(roles.table) < 2 * MIN_LENGTH:
        return False
    keys = roles.id or (roles.text + roles.values[:2] if roles.is_open("id") else [])
    for key in keys:
        if roles.rows_per(key) >= MIN_LENGTH and (time := find_time_within(roles, key)) is not None:
            roles.take("time", time)
            if not roles.id:
                roles.take("id", key)
            return True
    return False


def find_time_within(roles: Roles, key: int) -> int | None:
    """A column that counts the steps of the series that `key` names."""
    values = [column for column in roles.values if column != key]
    candidates = [*(values if len(values) > 1 else []), *roles.index, *roles.text, *roles.id[1:]]
    found = (column for column in candidates if column != key and counts_steps(roles, key, column))
    return next(found, None) if roles.is_open("time") else None


def counts_steps(roles: Roles, key: int, column: int) -> bool:
    """Whether the series share the column's values, evenly spaced, and none has one twice."""
    if roles.table.frame[[key, column]].head(10_000).duplicated().any():
        return False
    if roles.table.kinds[column] == "number" and not evidence.is_grid(roles.table.loose(column)):
        return False
    return roles.rows_per(column) > 1.5 and roles.rows_per(key, column) == 1


def _which_layout(first: str, second: str) -> InputError:
    meanings = {
        "wide": "each row is a series",
        "columns": "each column is a series",
        "long": "each row is one sample of a named series",
    }
    return InputError(
        f"cannot tell how the series lie: pass --layout {first} if {meanings[first]}, "
        f"or --layout {second} if {meanings[second]}"
    )
