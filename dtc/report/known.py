"""What the user already knows of each series, and which of it a cluster matches.

That is the calendar of a window, the file's other columns and folders, and the words in the ids.
None of it has entered the fit.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from dtc.data.clock import DAY, SECOND, wall_clock
from dtc.data.dataset import Dataset
from dtc.data.tables.names import in_order
from dtc.report.contrast import Claim, best_few, best_run, excess, shares, telling
from dtc.report.wording import joined

MOST_CLASSES = 12  # a column of numbers with more distinct values is a quantity
ORDINALS = ("first", "second", "third", "fourth")  # the words of an id that are looked at
FEWEST_MEMBERS = 2
WEEKDAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    codes: np.ndarray  # (n,) places in `values`, or -1 for a blank
    values: Sequence[str]
    phrase: Callable[[np.ndarray], str]  # says that series have one of these codes
    order: str = ""  # "line" or "circle", if neighbouring codes are alike
    calendar: bool = False
    numbers: np.ndarray | None = None  # (n,) if it is a quantity

    def claims(self, inside: np.ndarray) -> Iterator[Claim]:
        """One, if the members of a cluster match this column."""
        gains = excess(self.codes, inside, len(self.values))
        chosen = best_run(gains, self.order == "circle") if self.order else best_few(gains)
        gap = gains[chosen].sum()
        # A few series lie in a narrow range by chance, but seldom share a class.
        enough = inside.sum() >= FEWEST_MEMBERS * (1 if self.order else len(chosen))
        if enough and telling(gap, inside, most=np.inf if self.order else 0.9):
            alike = np.isin(self.codes, chosen)
            worth = gap if self.numbers is None else 0.8 * gap  # a class says more than a range
            yield Claim(worth, shares(alike, inside, self.phrase(chosen)), alike)


def label_name(dataset: Dataset) -> str:
    return re.sub(r"^column '(.*)'$", r"\1", dataset.label_column) or "label"


def known_columns(dataset: Dataset) -> list[Column]:
    """Of two that match a cluster equally well, the earlier is the better to name."""
    given = dataset.attributes
    if dataset.labels is not None:
        given = {label_name(dataset): dataset.labels} | given
    columns = [*_calendar(dataset), *map(_attribute, given, given.values()), *_id_parts(dataset)]
    return [column for column in columns if len(column.values) > 1]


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
        if dataset.window and span >= least_days and np.ptp(codes):
            yield Column(name, codes, names, _run_phrase(verb, names), "circle", calendar=True)
    dates, codes = np.unique(days, return_inverse=True)
    names = dates.astype(str).tolist()
    phrase = _run_phrase("date from", names)
    yield Column("date", codes, names, phrase, "line", calendar=bool(dataset.window))


def _run_phrase(verb: str, names: Sequence[str]) -> Callable[[np.ndarray], str]:
    def phrase(run: np.ndarray) -> str:
        ends = dict.fromkeys([names[run[0]], names[run[-1]]])
        return f"{verb} {(' to ' if len(run) > 2 else ' or ').join(ends)}"

    return phrase


def _attribute(name: str, values: np.ndarray) -> Column:
    with suppress(ValueError, TypeError):
        numbers = np.where(values == "", "nan", values) if values.dtype.kind in "UO" else values
        numbers = np.nan_to_num(numbers.astype(float), nan=np.nan, posinf=np.nan, neginf=np.nan)
        if len(np.unique(numbers)) > MOST_CLASSES and values.dtype.kind != "M":
            return _quantity(name, numbers)
    if values.dtype.kind == "f":
        values = np.array(["" if np.isnan(value) else f"{value:.12g}" for value in values])
    return _classes(name, values.astype(str), lambda words: f"have {name} {words}")


def _quantity(name: str, numbers: np.ndarray) -> Column:
    """Cut at round numbers, so that the bounds in a sentence are the very ones that were used."""
    blank = np.isnan(numbers)
    spread = np.ptp(np.quantile(np.unique(numbers[~blank]), (0.25, 0.75)))
    step = 10 ** np.floor(np.log10(spread / 5))
    floors, codes = np.unique(np.floor(numbers / step + 1e-9), return_inverse=True)
    bounds = [f"{floor * step:,.12g}".replace("-", "−") for floor in floors[~np.isnan(floors)]]

    def phrase(run: np.ndarray) -> str:
        low = [f"of at least {bounds[run[0]]}"] if run[0] else []
        high = [f"under {bounds[run[-1] + 1]}"] if run[-1] + 1 < len(bounds) else []
        return f"have {name} {' and '.join(low + high) or 'filled in'}"

    return Column(name, np.where(blank, -1, codes), bounds, phrase, "line", numbers=numbers)


def _classes(name: str, texts: np.ndarray, say: Callable[[str], str]) -> Column:
    distinct, codes = np.unique(texts, return_inverse=True)
    few = len(distinct) <= max(2, len(texts) // 2)  # or else it is one more id
    values = sorted(filter(None, distinct.tolist()), key=in_order) if few else []
    places = {value: place for place, value in enumerate(values)}

    def phrase(chosen: np.ndarray) -> str:
        return say(joined([f"“{values[code][:60]}”" for code in chosen], "or"))

    codes = np.array([places.get(text, -1) for text in distinct])[codes]
    return Column(name, codes, values, phrase)


def _id_parts(dataset: Dataset) -> Iterator[Column]:
    """The first few words of the ids, with and without the serial number at their end."""
    start = r"\W*(\d{4}-\d\d.*|[\d.:]+)$" if dataset.window else "$"  # a window's id ends in it
    words = [re.findall(r"[^\W_]+", re.sub(start, "", str(key))) for key in dataset.ids]
    for ordinal, own in zip(ORDINALS, zip_longest(*words, fillvalue=""), strict=False):
        name, stems = f"the {ordinal} word of the id", np.char.rstrip(own, "0123456789")
        for part, texts in ((name, np.array(own)), (f"the letters in {name}", stems)):
            yield _classes(part, texts, f"have {{}} as {part}".format)
