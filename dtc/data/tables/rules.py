"""How the series lie in a table. Of the rules below `Signs`, the first that holds decides.

A rule that leaves two layouts asks the user. Smoothness is a reason to ask, and never decides.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from dtc.data.arrays import smoothness
from dtc.data.series import MIN_LENGTH, SHORTEST
from dtc.data.tables import names
from dtc.data.tables.roles import Roles
from dtc.data.tables.table import rows_per
from dtc.errors import InputError, option


class Signs:
    """The facts that the rules go by. Those that take a look at the cells wait until asked for."""

    def __init__(self, roles: Roles, recording: bool) -> None:
        self.roles, self.table, self.recording = roles, roles.table, recording
        self.clock, self.ids, self.labels = roles.clock, roles.named("id"), roles.named("label")
        self.sure = roles.named("id", certain=True)
        self.id_rows = max((column.repeats for column in self.ids), default=0)
        self.words = roles.texts + [column for column in self.labels if column.kind == "text"]
        self.dated = bool(self.clock) and self.clock[0].kind == "date"

        # What the names of the columns of values say about them.
        self.titles = titles = [column.name for column in roles.plain[:200] if column.name]
        self.stems, width = set(map(names.stem, titles)), len(roles.plain)
        moments, series = (sum(map(is_, titles)) for is_ in (names.is_moment, names.is_series))
        least = MIN_LENGTH if self.clock else SHORTEST
        self.moments = 2 * moments > len(titles) and moments >= least  # 2020-01, 13:30, hour_7
        self.named = 2 * series > len(titles)  # Paris, sensor_7
        self.numbered = width >= MIN_LENGTH and None not in self.stems  # sensor_7, bn_07
        self.steps = width >= MIN_LENGTH and not series  # bn_07, but not sensor_7
        self.counted = self.steps and self.stems <= {"", "t"}  # 0, 1, 2... or t0, t1, t2...
        self.hours = titles == [str(hour) for hour in range(24)]
        self.day = self.dated and width in (24, 48, 96)  # its hours, half or quarter hours
        self.ambiguous = self.counted or (self.day and self.steps)  # steps, or numbered channels
        self.few = 0 < width < MIN_LENGTH <= len(self.table)
        bare = all(map(names.is_placeholder, titles)) and not self.table.typed  # V1, V2... or none
        self.variables = self.few and (self.named or bare)
        self.unsure = bare or not self.stems <= {"t", "", "col", "x"}  # ch1, ch2... may be either

    def stacked(self) -> bool:
        """Whether several series could lie one below the other, on the same times."""
        return rows_per(*self.clock) > 1.5 and bool(self.roles.keys)

    def varied(self) -> bool:
        """Whether any text changes from row to row."""
        return any(c.kind == "text" and c.repeats < len(self.table) for c in self.words + self.ids)

    def repeating(self) -> bool:
        return any(MIN_LENGTH <= column.repeats < len(self.table) for column in self.roles.texts)

    def keyed_steps(self) -> bool:
        roles = self.roles
        return len(roles.plain) <= MIN_LENGTH and any(map(roles.step_counter, roles.keys))

    def front_is_time(self) -> bool:
        """Whole numbers that rise evenly may be ids, unless the other columns are named."""
        return (front := self.roles.front_clock) is not None and (self.named or not front.is_whole)

    def front_may_be_time(self) -> object:
        """A column that counts the rows is taken for their index, unless the columns are smooth."""
        front = self.roles.front_clock
        return front and self.smooth[1] < 1.1 and (self.smooth[0] > 1.3 or not front.is_counter)

    def rows_smooth(self) -> bool:
        sampled = not self.dated and self.clock[0].is_even
        return not sampled and self.smooth[0] < 1.1 and self.smooth[1] > 1.15

    def columns_smooth(self) -> bool:
        return self.smooth[0] > max(1.15, 1.05 * self.smooth[1])

    @cached_property
    def smooth(self) -> tuple[float, float]:
        """The `smoothness` down the columns, and along the rows."""
        columns = [c for c in self.roles.plain[:100] if self.clock or c != self.roles.front_clock]
        block = np.column_stack([column.loose[:300] for column in columns] or [np.empty(0)])
        block[np.isinf(block)] = np.nan
        if len(block) < 16 or (block.shape[1] > 1 and (block == block[:, :1]).all()):
            return 1.0, smoothness(block.T)  # too few rows to tell, or each is a constant series
        down, steps = smoothness(block), [np.nansum(abs(np.diff(block, axis=k))) for k in (0, 1)]
        # A faint sign counts only if neighbours in that direction are also the more alike.
        return down if down > 1.5 or steps[0] < 1.2 * steps[1] else 1.0, smoothness(block.T)


WIDE, COLUMNS, LONG = ("wide",), ("columns",), ("long",)
MEANINGS = {
    "wide": "each row is a series",
    "columns": "each column is a series",
    "long": "each row is one sample of a named series",
}
Rules = dict[str, tuple[tuple[str, ...], Callable[[Signs], object]]]

ALWAYS: Rules = {
    "several recordings were joined": (LONG, lambda s: s.table.source),
    "the archive's label comes first": (WIDE, lambda s: s.table.roles and not s.table.names),
    "the header names moments": (WIDE, lambda s: s.moments),
    "one recording is wanted": (LONG, lambda s: s.recording),
}
WITH_TIMES: Rules = {
    "the index is (id, time)": (LONG, lambda s: s.ids and s.clock[0].role and not s.day),
    "ids stand beside t0, t1...": (WIDE, lambda s: s.ids and s.counted),
    "ids stand beside steps": (WIDE, lambda s: s.ids and s.steps and s.id_rows < MIN_LENGTH),
    "times repeat beside steps": (WIDE + LONG, lambda s: s.ambiguous and s.stacked()),
    "times repeat under a key": (LONG, lambda s: s.stacked()),
    "ids repeat": (LONG, lambda s: s.id_rows >= SHORTEST and (s.sure or s.id_rows < len(s.table))),
    "text stands beside numbered columns": (WIDE + COLUMNS, lambda s: s.numbered and s.varied()),
    "a column of text repeats": (LONG + COLUMNS, lambda s: s.repeating()),
    "each date has the hours 0 to 23": (WIDE, lambda s: s.dated and s.hours),
    "the columns count a day": (WIDE + COLUMNS, lambda s: s.counted and s.day),
    "the columns are t0, t1...": (WIDE + COLUMNS, lambda s: s.steps and s.stems == {"t"}),
    "only the rows are smooth": (WIDE + COLUMNS, lambda s: s.steps and s.rows_smooth()),
    "the times run down the rows": (COLUMNS, lambda s: True),
}
WITHOUT_TIMES: Rules = {
    "a column counts each key's steps": (LONG, lambda s: s.keyed_steps()),
    "ids repeat beside variables": (LONG, lambda s: s.id_rows >= MIN_LENGTH and (s.named or s.few)),
    "the rows have ids": (WIDE, lambda s: s.ids or any(c.repeats < 1.5 for c in s.words)),
    "text repeats beside few columns": (LONG + WIDE, lambda s: s.roles.texts and s.variables),
    "labels stand beside few columns": (COLUMNS + WIDE, lambda s: s.words and s.variables),
    "the rows have labels": (WIDE, lambda s: s.words or (s.labels and not (s.named and s.few))),
    "the first column is a clock": (COLUMNS, lambda s: s.front_is_time()),
    "a file has a few named columns": (COLUMNS, lambda s: s.named and s.few and not s.table.typed),
    "the columns are named like series": (WIDE + COLUMNS, lambda s: s.named),
    "the first column may be a clock": (WIDE + COLUMNS, lambda s: s.front_may_be_time()),
    "there are very few columns": (WIDE + COLUMNS, lambda s: s.unsure and s.few),
    "the columns are the smoother": (WIDE + COLUMNS, lambda s: s.unsure and s.columns_smooth()),
    "a row is a series": (WIDE, lambda s: True),
}


def choose_layout(roles: Roles, recording: bool) -> str:
    """One of `LAYOUTS`. With `recording`, the caller expects a row for each sample."""
    if roles.said.layout and not roles.table.source:
        return roles.said.layout
    signs, rules = Signs(roles, recording), ALWAYS | (WITH_TIMES if roles.clock else WITHOUT_TIMES)
    name, layouts = next((name, found) for name, (found, holds) in rules.items() if holds(signs))
    if len(layouts) > 1:
        choices = ", or ".join(f"{option('layout', one)} if {MEANINGS[one]}" for one in layouts)
        raise InputError(f"cannot tell how the series lie ({name}): pass {choices}")
    return layouts[0]
