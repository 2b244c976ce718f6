"""What each column could be for, going by the options, its name and what it holds."""

import re
from collections import Counter
from functools import cached_property
from itertools import chain

import numpy as np

from dtc.data.series import MIN_LENGTH, SHORTEST
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.names import NO_HINT, Hint
from dtc.data.tables.table import HEAD, Column, Table, rows_per, share_alike
from dtc.errors import InputError, option

ROLES = ("id", "label", "time", "channel")
# A number that no parser reads: "12 kg", "(3.5)", "4-", "$5", "#DIV/0!".
_SPOILED = re.compile(r"[-−+($€£<>~]*\s?\d[\d.,'\s]*(\s?[-)%°µ/\w]{1,4})?|#[A-Z/0]+[!?]")


class Roles:
    """The columns that the user gave a role, and the candidates among the others."""

    def __init__(self, table: Table, said: Layout) -> None:
        self.table, self.said = table, said
        asked = {role: said.column(role) for role in ROLES} | {"value": said.value_columns}
        self.given = {k: [] if one is None else table.find_all(one) for k, one in asked.items()}
        taken = Counter(chain(*self.given.values()))
        if twice := [column for column, count in taken.items() if count > 1]:
            raise InputError(f"the options give {twice[0].title} two roles")
        if not (used := [c.place for c in table.columns if c.name or c.kind != "empty"]):
            raise InputError("the table holds no values")
        self.free = [c for c in table.columns[used[0] : used[-1] + 1] if c not in taken]
        self.hints = {c: hint for c in self.free if (hint := self._hint(c)).role}

    def named(self, role: str, certain: bool = False) -> list[Column]:
        """The columns given for a role, or else those whose names suggest it, surest first."""
        if role in ROLES and not self.said.leaves_open(role):
            return self.given[role]
        found = [c for c, hint in self.hints.items() if hint.role == role and hint[1] >= certain]
        return sorted(found, key=lambda column: not self.hints[column].certain)

    @cached_property
    def numbers(self) -> list[Column]:
        """The columns that may hold values. Text among them is kept, to become an error."""
        clean = [c for c in self.free if c.kind in ("number", "empty")]
        spoiled = (c for c in self.free if c.kind == "text" and c.place and c not in self.hints)
        found = chain(clean, (column for column in spoiled if _is_spoiled(column, clean)))
        return self.given["value"] or sorted(found, key=lambda column: column.place)

    @cached_property
    def plain(self) -> list[Column]:
        """Numbers whose names suggest no other role."""
        return [c for c in self.numbers if c not in self.hints and c not in self.clock]

    @cached_property
    def texts(self) -> list[Column]:
        """Text whose name suggests no role."""
        words = (c for c in self.free if c.kind == "text" and c not in self.hints)
        return [column for column in words if column not in self.numbers]

    @cached_property
    def clock(self) -> list[Column]:
        """The columns that hold dates, or are named as times."""
        if not self.said.leaves_open("time"):
            return self.given["time"]
        others = self.named("id") + self.named("label")
        dates = [c for c in self.free if c.kind == "date" and c not in others]
        named = [c for c in self.named("time") if c.kind not in ("date", "empty")]
        few = self.free if len(self.free) < 200 else self.free[:10] + self.free[-10:]
        parts = list(filter(self._is_calendar_part, few))
        # Text under a name such as "week" may be a weekday, so it is the time only if nothing is.
        sure = dates + [c for c in named if self.hints[c].certain]
        if sure := sure or [c for c in named if c.kind == "text"]:
            return list(dict.fromkeys(sure + parts))
        # "min" or "HR" alone is more likely something measured.
        if len(parts) > 1 or (parts and parts[0] in named):
            return parts
        return list(filter(self._could_be_time, named))[:1]

    @cached_property
    def keys(self) -> list[Column]:
        """The columns that could name the series of a long table, likeliest first."""
        if not self.said.leaves_open("id"):
            return self.given["id"]
        front = [column for column in self.plain[:-1][:2] if column.is_whole]
        others = self.named("channel") + self.named("label") + self.named("index")
        found = dict.fromkeys(self.named("id") + self.texts + front + others)
        return [c for c in found if c in self.free and c not in self.clock and c.repeats >= 2]

    def step_counter(self, key: Column) -> Column | None:
        """A column that counts the steps of the series that `key` names, whatever it is called."""
        if not self.said.leaves_open("time") or key.repeats < SHORTEST:
            return None
        values = [column for column in self.plain if column != key and not self.given["value"]]
        others = values * (len(values) > 1) + self.named("index") + self.named("id") + self.texts
        return next((c for c in others if c != key and counts_steps(c, [key])), None)

    @cached_property
    def front_clock(self) -> Column | None:
        """A first column that rises evenly, and is not numbered like the next, such as "Zeit"."""
        others = [column for column in self.numbers if column not in self.free[:1]]
        if not (self.said.leaves_open("time") and self.free and others):
            return None
        first = self.free[0]
        numbered = names.stem(first.name) is not None and not names.is_placeholder(first.name)
        numbered |= self.table.typed and not first.name and first.cells.dtype.kind in "iu"
        if first.kind != "number" or numbered or (not first.name and others[0].rises()):
            return None
        if first.is_even or (first in self.hints and first.rises()):
            return first
        if first.rises() and not others[0].rises() and not first.is_whole:
            raise may_be_time(first)
        return None

    def _hint(self, column: Column) -> Hint:
        """A name counts only where the cells bear it out: Idaho's "ID" is a series."""
        if column.role or column.place >= len(self.table.names):
            return Hint(column.role, bool(column.role))
        hint, numeric = names.hint(column.name), column.kind == "number"
        if not column.name:  # pandas writes its index first, under no name
            return hint if numeric and column == self.free[0] else NO_HINT
        if not hint.role or not numeric:
            return hint
        codes = [name for name in self.table.names[:100] if re.fullmatch("[A-Z]{2}", name)]
        if column.name in codes and len(codes) > max(2, len(self.table.names[:100]) / 2):
            in_runs = (column.steps >= 0).all() or np.mean(column.steps == 0) > 0.8
            hint = hint if in_runs and column.is_whole else NO_HINT
        if hint.role == "time" or (hint.certain and column.name != "ID"):
            return hint
        refused = not hint.certain and hint.role in ROLES and self.said.refuses(hint.role)
        return hint if column.is_whole and not refused else NO_HINT

    def _is_calendar_part(self, column: Column) -> bool:
        part = names.calendar_part(column.name)
        if part is None or column.kind != "number" or not column.is_whole:
            return False
        cells = column.loose
        in_range = 0 <= np.nanmin(cells) <= np.nanmax(cells) <= names.CALENDAR[part][1]
        hours = "hour" in map(names.calendar_part, self.table.names[:200])
        plausible = in_range and (hours or part not in ("minute", "second"))
        return names.plain(column.name) == part or bool(plausible)

    def _could_be_time(self, column: Column) -> bool:
        """Whether it behaves as one: "T" may be a temperature, and "response_time" a result."""
        keyed = self.named("id") or self.texts or self.table.source
        leads = all(c.place >= column.place or c in self.hints for c in self.numbers)
        ordered = (column.steps < 0).all() or np.mean(column.steps >= 0) > 0.8
        return bool(ordered or (keyed and leads and column != self.free[-1]))


def counts_steps(column: Column, keys: list[Column]) -> bool:
    """Whether the series share the column's values, evenly spaced, and none has one twice."""
    if column.kind == "number":
        steps = np.diff(np.unique(column.loose[:HEAD]))
        if len(steps) < 2 or share_alike(steps) <= 0.8:
            return False
    return column.repeats > 1.5 and rows_per(*keys, column) == 1


def may_be_time(column: Column) -> InputError:
    return InputError(
        f"{column.title} may hold times: pass {option('time_column', column.spelled)}, or "
        f"{option('time_column', 'none')} to keep the order of the rows"
    )


def _is_spoiled(column: Column, numbers: list[Column]) -> bool:
    """Whether a column of text was meant to hold values, by its name, its place or its cells."""
    stem, stems = names.stem(column.name), Counter(names.stem(c.name) for c in numbers[:200])
    if column.name and stem is None and stems.total() - stems[None] >= MIN_LENGTH:
        return False  # such as "dose" beside t0, t1, t2...
    codes, cells = column.coded
    inside = len(numbers) > 2 and numbers[1].place < column.place < numbers[-1].place
    belongs = inside or np.mean((cells == "")[codes]) > 0.5
    if column.name:
        belongs = stem is not None and stems[stem] > 1
        belongs &= inside or not names.is_placeholder(column.name)
    filled = cells[cells != ""][:200]
    return bool(belongs or 2 * sum(bool(_SPOILED.fullmatch(c)) for c in filled) > len(filled))
