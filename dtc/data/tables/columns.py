"""What a table's columns are, and which of them tell the time."""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from dtc.data.series import MIN_LENGTH
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.table import Table
from dtc.errors import InputError

ROLES = ("id", "label", "time", "channel")
# A number that no parser reads: "12 kg", "(3.5)", "4-", "$5", "#DIV/0!".
_SPOILED = re.compile(r"[-−+($€£<>~]*\s?\d[\d.,'\s]*(\s?[-)%°µ/\w]{1,4})?|#[A-Z/0]+[!?]")


class Columns:
    """The columns that the user gave a role, and facts about the others."""

    def __init__(self, table: Table, said: Layout) -> None:
        self.table, self.said = table, said
        asked = {role: said.column(role) for role in ROLES} | {"value": said.value_columns}
        self.given = {k: [] if one is None else table.find_all(one) for k, one in asked.items()}
        taken = Counter(column for columns in self.given.values() for column in columns)
        if twice := [column for column, count in taken.items() if count > 1]:
            raise InputError(f"the options give {table.title(twice[0])} two roles")
        used = [j for j, kind in enumerate(table.kinds) if kind != "empty" or table.name(j)]
        if not used:
            raise InputError("the table holds no values")
        self.free = [j for j in range(used[0], used[-1] + 1) if j not in taken]
        self.hints = {j: hint for j in self.free if (hint := self._hint(j)).role}

    def named(self, role: str, certain: bool = False) -> list[int]:
        """The columns given for a role, or else those whose names suggest it, surest first."""
        if role in ROLES and not self.said.leaves_open(role):
            return self.given[role]
        found = [
            j for j, hint in self.hints.items() if hint.role == role and hint.certain >= certain
        ]
        return sorted(found, key=lambda column: not self.hints[column].certain)

    @cached_property
    def numbers(self) -> list[int]:
        """The columns that may hold values. Text among them is kept, to become an error."""
        if self.given["value"]:
            return self.given["value"]
        kinds = self.table.kinds
        found = [j for j in self.free if kinds[j] in ("number", "empty")]
        words = [j for j in self.free if kinds[j] == "text" and j not in self.hints and j > 0]
        return sorted(found + [j for j in words if self._is_spoiled(j, found)])

    @cached_property
    def plain(self) -> list[int]:
        """Numbers whose names suggest no other role."""
        return [j for j in self.numbers if j not in self.hints and j not in self.clock]

    @cached_property
    def texts(self) -> list[int]:
        """Text whose name suggests no role."""
        words = (j for j in self.free if self.table.kinds[j] == "text" and j not in self.hints)
        return [j for j in words if j not in self.numbers]

    @cached_property
    def clock(self) -> list[int]:
        """The columns that hold dates, or are named as times."""
        kinds = self.table.kinds
        if not self.said.leaves_open("time"):
            return self.given["time"]
        roles = {j: self.hints.get(j, names.NO_HINT).role for j in self.free if kinds[j] == "date"}
        dates = [j for j, role in roles.items() if role not in ("id", "label")]
        named = [j for j in self.named("time") if kinds[j] not in ("date", "empty")]
        few = self.free if len(self.free) < 200 else self.free[:10] + self.free[-10:]
        parts = [j for j in few if self._is_calendar_part(j)]
        sure = [j for j in named if self.hints[j].certain or kinds[j] == "text"]
        if dates or sure:
            return list(dict.fromkeys(dates + sure + parts))
        # "min" or "HR" alone is more likely something measured.
        if len(parts) > 1 or (parts and parts[0] in named):
            return parts
        return [j for j in named if self._could_be_time(j)][:1]

    def titles(self, columns: list[int]) -> list[str]:
        """Enough of these columns' names to judge them by."""
        return [name for column in columns[:200] if (name := self.table.name(column))]

    def is_counter(self, column: int) -> bool:
        """Whether a column only numbers the rows."""
        values = self.table.loose(column)
        return len(values) > 4 and all((np.diff(some) == 1).all() for some in (values[:9], values))

    def rises(self, column: int, share: float = 1) -> bool:
        """Whether a column grows from each row to the next, or in this share of them."""
        steps = np.diff(self.table.loose(column)[:10_000])
        return len(steps) >= MIN_LENGTH - 1 and bool(np.mean(steps > 0) >= share)

    def is_even(self, column: int) -> bool:
        """Whether a column nearly always grows by the same step, as sampling times do."""
        steps = np.diff(self.table.loose(column)[:10_000])
        return self.rises(column, 0.9) and bool(
            np.isclose(steps, np.median(steps), 0.1, 0).mean() > 0.9
        )

    def _hint(self, column: int) -> names.Hint:
        """A name counts only where the cells bear it out: Idaho's "ID" is a series."""
        table, hint = self.table, self.table.hint(column)
        numeric = table.kinds[column] == "number"
        if not hint.role or column in table.roles:
            return hint
        if not table.name(column):  # pandas writes its index first, under no name
            return hint if numeric and column == self.free[0] else names.NO_HINT
        if not numeric:
            return hint
        codes = [name for name in table.names[:100] if re.fullmatch("[A-Z]{2}", name)]
        many_codes = len(codes) > max(2, len(table.names[:100]) / 2)
        if many_codes and table.name(column) in codes and not self._is_key(column):
            return names.NO_HINT
        if hint.role == "time" or hint in (("label", True), ("index", True)):
            return hint
        if not hint.certain and hint.role in ROLES and self.said.refuses(hint.role):
            return names.NO_HINT
        typed_id = hint == ("id", True) and table.name(column) != "ID"
        return hint if typed_id or table.is_whole(column) else names.NO_HINT

    def _is_key(self, column: int) -> bool:
        """Whether it counts, or holds one whole number for each run of rows."""
        steps = np.diff(self.table.loose(column))
        return self.table.is_whole(column) and bool((steps >= 0).all() or np.mean(steps == 0) > 0.8)

    def _is_calendar_part(self, column: int) -> bool:
        table = self.table
        part = names.calendar_part(table.name(column)) if table.kinds[column] == "number" else None
        if part is None or not table.is_whole(column):
            return False
        values = table.loose(column)
        in_range = 0 <= np.nanmin(values) <= np.nanmax(values) <= names.CALENDAR[part][1]
        under_hours = part not in ("minute", "second") or "hour" in map(
            names.calendar_part, table.names
        )
        return names.plain(table.name(column)) == part or bool(in_range and under_hours)

    def _could_be_time(self, column: int) -> bool:
        """ "T" may be a temperature, and "response_time" something measured."""
        steps = np.diff(self.table.loose(column)[:10_000])
        keyed = bool(self.named("id") or self.texts)
        leads = (
            all(j >= column or j in self.hints for j in self.numbers) and column != self.free[-1]
        )
        return bool((keyed and leads) or (steps < 0).all() or np.mean(steps >= 0) > 0.8)

    def _is_spoiled(self, column: int, numbers: list[int]) -> bool:
        table, name = self.table, self.table.name(column)
        stems = Counter(map(names.stem, self.titles(numbers)))
        if name and names.stem(name) is None and stems.total() - stems[None] >= MIN_LENGTH:
            return False  # such as "dose" beside t0, t1, t2...
        codes, cells = table.coded(column)
        inside = sum(other < column for other in numbers) > 1 and column < numbers[-1]
        if name:
            belongs = names.stem(name) is not None and stems[names.stem(name)] > 1
            belongs &= inside or not names.is_placeholder(name)
        else:
            belongs = inside or np.mean((cells == "")[codes]) > 0.5
        filled = cells[cells != ""][:200]
        return bool(belongs or 2 * sum(bool(_SPOILED.fullmatch(c)) for c in filled) > len(filled))
