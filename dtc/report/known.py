"""What the user already knows of each series, and which of it a cluster matches.

That is the calendar of a window, the file's other columns and folders, and the words in the ids.
None of it has entered the fit.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from dtc.data.clock import DAY, SECOND, wall_clock
from dtc.data.dataset import Dataset
from dtc.report.contrast import Claim, best_run, compare, excess, telling
from dtc.report.wording import joined, percent

MOST_CLASSES = 12  # a column of numbers with more distinct values is a quantity
MOST_NAMED = 3  # classes in a sentence
ORDINALS = ("first", "second", "third", "fourth")  # the words of an id that are looked at
WEEKDAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    codes: np.ndarray  # (n,) places in `values`, or -1 for a blank; of a quantity, its numbers
    values: Sequence[str] = ()
    phrase: str = ""  # says that series have some of `values`, which stand for its last {}
    order: str = ""  # "line" or "circle", if neighbouring codes are alike
    calendar: bool = False

    def claims(self, inside: np.ndarray) -> Iterator[Claim]:
        """One, if the members of a cluster match this column."""
        if not self.values:  # a few series lie in a narrow range by chance, and a class says more
            found = compare(self.codes, inside, f"Their {self.name} is {{rank}}: {{own}}")
            yield from (c._replace(gap=0.8 * c.gap) for c in found if telling(c.gap, inside))
            return
        gains = excess(self.codes, inside, len(self.values))
        top = np.argsort(-gains, kind="stable")[:MOST_NAMED]
        top = top[gains[top] > max(0, gains.max() / 8)]
        chosen = best_run(gains, self.order == "circle") if self.order else top
        enough = inside.sum() >= 2 * (1 if self.order else len(chosen))
        if enough and telling(gap := gains[chosen].sum(), inside, np.inf if self.order else 0.9):
            alike, names = np.isin(self.codes, chosen), [self.values[code][:60] for code in chosen]
            own, rest = alike[inside].mean(), alike[~inside].mean()
            names = [f"{names[0]} to {names[-1]}"] if self.order and names[2:] else names
            named = joined(names if self.order else [f"“{name}”" for name in names], "or")
            words = named.join(self.phrase.rsplit("{}", 1))
            first, second = "All" if own == 1 else percent(own), percent(rest) if rest else "none"
            yield Claim(gap, f"{first} {words}, against {second} of the rest.", alike)


def known_columns(dataset: Dataset) -> list[Column]:
    """Of two that match a cluster equally well, the earlier is the better to name."""
    label = re.sub(r"^column '(.*)'$", r"\1", dataset.label_column) or "label"
    given = ({} if dataset.labels is None else {label: dataset.labels}) | dataset.attributes
    columns = [*_calendar(dataset), *map(_attribute, given, given.values()), *_id_parts(dataset)]
    distinct = {column.codes.tobytes(): column for column in reversed(columns)}
    return [one for one in columns if one in distinct.values() and np.ptp(one.codes) != 0]


def _calendar(dataset: Dataset) -> Iterator[Column]:
    if dataset.starts is None or dataset.starts.dtype.kind != "M":
        return
    starts = wall_clock(dataset.starts, dataset.zone)
    days, span = starts.astype("M8[D]"), np.ptp(starts) / DAY
    clock = [f"{hour:02}:00" for hour in range(24)]
    verb = "start at" if (starts == starts.astype("M8[h]")).all() else "start in the hours from"
    seconds = dataset.values.shape[2] * (dataset.step_seconds or 0)
    lie = "fall" if ((starts - days) / SECOND + seconds <= 86_400).all() else "start"
    cycles = [
        (2, "time of day", verb, clock, (starts - days).astype("m8[h]").astype(int)),
        (14, "day of the week", f"{lie} on", WEEKDAYS, (days.astype(int) + 3) % 7),
        (300, "season", f"{lie} in", MONTHS.split(), days.astype("M8[M]").astype(int) % 12),
    ]
    for least_days, name, verb, names, codes in cycles:
        if dataset.window and span >= least_days:
            yield Column(name, codes, names, verb + " {}", "circle", calendar=True)
    dates, codes = np.unique(days.astype(str), return_inverse=True)
    yield Column("date", codes, dates.tolist(), "date from {}", "line", bool(dataset.window))


def _attribute(name: str, values: np.ndarray) -> Column:
    with suppress(ValueError, TypeError):
        numbers = np.where(values == "", "nan", values) if values.dtype.kind in "UO" else values
        numbers = np.nan_to_num(numbers.astype(float), nan=np.nan, posinf=np.nan, neginf=np.nan)
        if len(np.unique(numbers)) > MOST_CLASSES and values.dtype.kind != "M":
            return Column(name, numbers)
    if values.dtype.kind == "f":
        values = np.array(["" if np.isnan(value) else f"{value:.12g}" for value in values])
    return _classes(name, values.astype(str), f"have {name} {{}}")


def _classes(name: str, texts: np.ndarray, phrase: str) -> Column:
    values, codes = np.unique(texts, return_inverse=True)
    few = len(values) <= max(2, len(texts) // 2)  # or else it is one more id
    return Column(name, np.where((texts != "") & few, codes, -1), values.tolist(), phrase)


def _id_parts(dataset: Dataset) -> Iterator[Column]:
    """The first few words of the ids, with and without the serial number at their end."""
    start = r"\W*(\d{4}-\d\d.*|[\d.:]+)$" if dataset.window else "$"  # a window's id ends in it
    words = [re.findall(r"[^\W_]+", re.sub(start, "", str(key))) for key in dataset.ids]
    for ordinal, own in zip(ORDINALS, zip_longest(*words, fillvalue=""), strict=False):
        name, stems = f"the {ordinal} word of the id", np.char.rstrip(own, "0123456789")
        for part, texts in ((name, np.array(own)), (f"the letters in {name}", stems)):
            yield _classes(part, texts, f"have {{}} as {part}")
