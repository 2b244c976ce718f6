"""The time axis of a set of series: what its steps are called on a chart and in a sentence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dtc.data.clock import DAY, SECOND, UNITS, in_words, unit_for, wall_clock
from dtc.data.dataset import Dataset
from dtc.report.wording import numbers

MONDAY = np.datetime64("2024-01-01", "us")  # and a leap year, so that every date has a place in it
# For each cycle: its length, how a moment in it is written, and the finest step that is kept apart.
CYCLES = {"day": (DAY, "%H:%M", "m"), "week": (7 * DAY, "%a %H:%M", "15m")}
# How a date is written, if a step has more than so many seconds.
FORMS = {2.3e6: "%b %Y", 8e4: "%-d %b %Y", 50: "%-d %b %H:%M", 0.9: "%H:%M:%S", -1: "%H:%M:%S.%f"}


@dataclass(frozen=True)
class Clock:
    values: np.ndarray  # (places,) the wall clock as datetime64[us], or floats
    title: str
    step: float = 1  # on average, since markets skip their weekends
    timed: bool = False  # `step` is in seconds, and not in the unit of `values`
    unit: str = ""  # of `values`, if they count from the start of a series
    repeating: str = ""  # the strftime format of a time within a cycle, whose date means nothing

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        times, each, starts = dataset.times, dataset.step_seconds, dataset.starts
        steps = np.arange(dataset.values.shape[2], dtype=float)
        if times is None and not each:
            return cls(steps, "step", unit="steps")
        times = (steps * (each or 1) * 1e9).astype("m8[ns]") if times is None else times
        step = np.ptp(times) / max(1, len(times) - 1)
        if times.dtype.kind == "f":
            return cls(times, "time", each or step, bool(each))
        step = step / SECOND
        if times.dtype.kind == "M":
            return cls(wall_clock(times, dataset.zone).astype("M8[us]"), dataset.zone, step, True)
        # Times that count from midnight, or from the same hour of a day or week, are told as such.
        starts = np.array([MONDAY]) if starts is None else wall_clock(starts, dataset.zone)
        if dataset.times is not None and starts.dtype.kind == "M" and times[0] >= 0:
            for name, (period, form, _) in [*CYCLES.items()][: 1 + (dataset.starts is not None)]:
                if not ((starts - starts[0]) % period).any() and 0.25 < times[-1] / period < 1:
                    local = (starts[0] + times).astype("M8[us]")
                    return cls(local, f"time of {name}", step, True, repeating=form)
        unit = unit_for(times[-1] / SECOND)
        return cls(times / SECOND / UNITS[unit], f"{unit} from the start", step, True, unit)

    @property
    def axis(self) -> dict:
        """For `timeAxis` in charts.js."""
        return {"title": self.title, "format": self.repeating, "length": len(self.values)}

    def folded(self, cycle: str, period: float) -> tuple[Self, np.ndarray]:
        """The clock of one cycle, and the place of each step in it.

        `period` is in seconds for a day, week or year, and otherwise in steps.
        """
        if self.values.dtype.kind != "M":
            steps = round(period if cycle.endswith("steps") else period / self.step)
            one = replace(self, values=self.values[:steps], title=f"{self.title}, in the cycle")
            return one, np.arange(len(self.values)) % steps
        if cycle == "year":
            months, daily = self.values.astype("M8[M]"), self.step < 5 * 86_400
            form, days = "%-d %b" if daily else "%b", self.values.astype("M8[D]") - months
            places = MONDAY.astype("M8[M]") + months.astype(int) % 12 + daily * days
        else:
            length, form, finest = CYCLES[cycle]
            form = "%a" if self.step >= 86_400 else form
            places = (MONDAY + (self.values - MONDAY) % length).astype(f"M8[{finest}]")
        values, phases = np.unique(places.astype("M8[us]"), return_inverse=True)
        return replace(self, values=values, title=f"time of {cycle}", repeating=form), phases

    def span(self, first: int, last: int) -> str:
        """Such as "at 17:00", "in Feb", "from step 3 to step 40" or "from 2 to 12 seconds"."""
        begin, end = self._moment(first), self._moment(last)
        if begin != end:
            return f"from {begin.removesuffix(f' {self.unit}')} to {end.removeprefix('time ')}"
        if self.values.dtype.kind != "M" or ":" in begin:
            return f"at {begin}"
        return f"{'in' if self.step > 5 * 86_400 and begin[0].isalpha() else 'on'} {begin}"

    def duration(self, steps: float) -> str:
        return self.spelled(steps * self.step)

    def spelled(self, amount: float) -> str:
        """Of time, in the unit of `step`."""
        unit = self.unit or "units of time"
        return in_words(amount) if self.timed else f"{numbers(amount)[0]} {unit}"

    def _moment(self, place: int) -> str:
        value = self.values[place]
        if self.values.dtype.kind == "M":
            form = self.repeating or next(FORMS[least] for least in FORMS if self.step > least)
            text = value.item().strftime(form.replace("%-d", str(value.item().day)))
            return text.removesuffix("000" * ("%f" in form))
        if self.unit:
            return f"step {place:,}" if self.unit == "steps" else f"{value:.4g} {self.unit}"
        return f"{value:.10g}" if value > 999 else f"time {value:.6g}"  # a year needs no word
