"""The time axis of a set of series: what its steps are called on a chart and in a sentence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dtc.data.clock import DAY, SECOND, UNITS, in_words, unit_for, wall_clock
from dtc.data.dataset import Dataset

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
        times, steps = dataset.times, np.arange(dataset.values.shape[2], dtype=float)
        if times is None and not dataset.step_seconds:
            return cls(steps, "step", unit="steps")
        times = (
            (steps * (dataset.step_seconds or 1) * 1e9).astype("m8[ns]") if times is None else times
        )
        step = np.ptp(times) / max(1, len(times) - 1)
        if times.dtype.kind == "f":
            return cls(times, "time", dataset.step_seconds or step, bool(dataset.step_seconds))
        if times.dtype.kind == "M":
            local = wall_clock(times, dataset.zone).astype("M8[us]")
            return cls(local, dataset.zone, step / SECOND, True)
        # Times that count from midnight, or from the same hour of a day or week, are told as such.
        starts = dataset.starts if dataset.starts is not None else np.array([MONDAY])
        if dataset.times is not None and starts.dtype.kind == "M" and times[0] >= 0:
            starts = starts if dataset.starts is None else wall_clock(starts, dataset.zone)
            for name, (period, form, _) in [*CYCLES.items()][: 1 + (dataset.starts is not None)]:
                if not ((starts - starts[0]) % period).any() and 0.25 < times[-1] / period < 1:
                    local = (starts[0] + times).astype("M8[us]")
                    return cls(local, f"time of {name}", step / SECOND, True, repeating=form)
        unit = unit_for(times[-1] / SECOND)
        return cls(
            times / SECOND / UNITS[unit], f"{unit} from the start", step / SECOND, True, unit
        )

    def folded(self, cycle: str, period: float) -> tuple[Self, np.ndarray]:
        """The clock of one cycle, and the place of each step in it. `period` is as `step` is."""
        if self.values.dtype.kind != "M":
            form, places = "", self.values[np.arange(len(self.values)) % round(period / self.step)]
        elif cycle == "year":
            months, daily = self.values.astype("M8[M]"), self.step < 5 * 86_400
            form, places = (
                "%-d %b" if daily else "%b",
                MONDAY.astype("M8[M]") + months.astype(int) % 12,
            )
            places = (places + daily * (self.values.astype("M8[D]") - months)).astype("M8[us]")
        else:
            length, form, finest = CYCLES[cycle]
            form = "%a" if self.step >= 86_400 else form
            places = (
                (MONDAY + (self.values - MONDAY) % length).astype(f"M8[{finest}]").astype("M8[us]")
            )
        values, phases = np.unique(places, return_inverse=True)
        title = f"time of {cycle}" if form else f"{self.title}, in the cycle"
        return replace(self, values=values, title=title, repeating=form), phases

    def span(self, first: int, last: int) -> str:
        """Such as "at 17:00", "in Feb", "from step 3 to step 40" or "from 2 to 12 seconds"."""
        begin, end = self._moment(first), self._moment(last)
        if begin != end:
            return f"from {begin.removesuffix(f' {self.unit}')} to {end.removeprefix('time ')}"
        if self.values.dtype.kind != "M" or ":" in begin:
            return f"at {begin}"
        return f"{'in' if self.step > 5 * 86_400 and begin[0].isalpha() else 'on'} {begin}"

    def duration(self, steps: float) -> str:
        amount = float(f"{steps * self.step:.3g}")
        return (
            in_words(steps * self.step)
            if self.timed
            else f"{amount:,g} {self.unit or 'units of time'}"
        )

    def _moment(self, place: int) -> str:
        value = self.values[place]
        if self.values.dtype.kind == "M":
            form = self.repeating or next(FORMS[least] for least in FORMS if self.step > least)
            text = value.item().strftime(form.replace("%-d", str(value.item().day)))
            return text.removesuffix("000" * ("%f" in form))
        if self.unit:
            return f"step {place:,}" if self.unit == "steps" else f"{value:.4g} {self.unit}"
        return f"{value:.10g}" if value > 999 else f"time {value:.6g}"  # a year needs no word
