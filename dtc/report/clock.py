"""The time axis of a set of series: what its steps are called on a chart and in a sentence."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dtc.data.clock import DAY, UNITS, in_words, unit_for, wall_clock
from dtc.data.dataset import Dataset
from dtc.report.arithmetic import run_means

WEEK = np.timedelta64(7, "D")

MONDAY = np.datetime64("2024-01-01", "us")  # and a leap year, so that every date has a place in it
# For each cycle, how a moment in it is written, and the finest step that is kept apart.
CYCLES = {"day": ("%H:%M", "m"), "week": ("%a %H:%M", "15m"), "year": ("%-d %b", "D")}


@dataclass(frozen=True)
class Clock:
    values: np.ndarray  # (places,) the wall clock as datetime64[us], or floats
    title: str = ""
    unit: str = ""  # of `values`, if they count from the start of a series
    repeating: str = ""  # the strftime format of a time within a cycle, whose date means nothing
    step_seconds: float | None = None  # on average, since markets skip their weekends
    phases: np.ndarray | None = None  # (length,) the place of each step, if cycles are folded

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        times, step, width = dataset.times, dataset.step_seconds, dataset.values.shape[2]
        if times is None:
            if step:
                return cls._elapsed(np.arange(width) * step)
            return cls(np.arange(width, dtype=float), "step", "steps")
        if times.dtype.kind == "M":
            return cls(
                wall_clock(times, dataset.zone).astype("M8[us]"),
                dataset.zone,
                step_seconds=_mean_step(times),
            )
        if times.dtype.kind == "f":
            return cls(times, "time", step_seconds=step)
        starts = np.array([MONDAY] * 2) if dataset.starts is None else dataset.starts
        if starts.dtype.kind == "M" and times[0] >= 0:
            starts = wall_clock(starts, dataset.zone) if dataset.starts is not None else starts
            for period, cycle in ((DAY, "day"), (WEEK, "week")):
                aligned = not ((starts - starts[0]) % period).any()
                dated = dataset.starts is not None or cycle == "day"
                if aligned and dated and period / np.int64(4) < times[-1] < period:
                    values = (starts[0] + times).astype("M8[us]")
                    return cls(values, f"time of {cycle}", "", CYCLES[cycle][0], _mean_step(times))
        return cls._elapsed(times / np.timedelta64(1, "s"))

    @classmethod
    def _elapsed(cls, seconds: np.ndarray) -> Self:
        unit, step = unit_for(seconds[-1]), np.ptp(seconds) / max(1, len(seconds) - 1)
        return cls(seconds / UNITS[unit], f"{unit} from the start", unit, step_seconds=step)

    def folded(self, cycle: str) -> Self:
        """The clock of a typical "day", "week" or "year". This one must have dates."""
        form, finest = CYCLES[cycle]
        days = (self.step_seconds or 0) / 86_400
        if cycle == "year":
            months = self.values.astype("M8[M]")
            within = MONDAY.astype("M8[M]") + months.astype(int) % 12
            form, keeps_days = ("%b", 0) if days > 5 else (form, 1)
            places = within + keeps_days * (self.values.astype("M8[D]") - months)
        else:
            places = MONDAY + (self.values - MONDAY) % (DAY if cycle == "day" else WEEK)
            form = "%a" if days >= 1 else form
        values, phases = np.unique(places.astype(f"M8[{finest}]"), return_inverse=True)
        title = f"time of {cycle}"
        return replace(
            self, values=values.astype("M8[us]"), title=title, repeating=form, phases=phases
        )

    def fold(self, values: np.ndarray) -> np.ndarray:
        """The mean of the known values (..., length) at each place of the cycle, if any."""
        if self.phases is None:
            return values
        order = np.argsort(self.phases, kind="stable")
        firsts = np.searchsorted(self.phases[order], np.arange(len(self.values)))
        return run_means(values[..., order], firsts)

    def span(self, first: int, last: int) -> str:
        """Such as "at 17:00", "in Feb", "from step 3 to step 40" or "from 2 to 12 seconds"."""
        begin, end = self._moment(first), self._moment(last)
        if begin != end:
            return f"from {begin.removesuffix(f' {self.unit}')} to {end.removeprefix('time ')}"
        on = ":" not in begin and self.values.dtype.kind == "M"
        whole_month = self.repeating == "%b" or (begin[-4:].isdigit() and begin[0].isalpha())
        return f"{'in' if on and whole_month else 'on' if on else 'at'} {begin}"

    def duration(self, steps: float) -> str:
        if not self.step_seconds:
            counted = self.unit == "steps"
            size = steps if counted else steps * np.ptp(self.values) / (len(self.values) - 1)
            return f"{float(f'{size:.3g}'):,g} {'steps' if counted else 'units of time'}"
        return in_words(steps * self.step_seconds)

    def _moment(self, place: int) -> str:
        value = self.values[place]
        if self.values.dtype.kind == "M":
            days = (self.step_seconds or 0) / 86_400
            forms = ((27, "%b %Y"), (0.9, "%-d %b %Y"), (6e-4, "%-d %b %H:%M"), (-1, "%H:%M:%S"))
            form = self.repeating or next(form for least, form in forms if days > least)
            return value.item().strftime(form.replace("%-d", str(value.item().day)))
        if self.unit:
            return f"step {place:,}" if self.unit == "steps" else f"{value:.4g} {self.unit}"
        return f"{value:.10g}" if value > 999 else f"time {value:.6g}"  # a year needs no word


def _mean_step(times: np.ndarray) -> float:
    return np.ptp(times) / np.timedelta64(1, "s") / max(1, len(times) - 1)
