"""The time axis of a set of series: what its steps are called on a chart and in a sentence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dtc.data.dataset import Dataset

DAY, WEEK = np.timedelta64(1, "D"), np.timedelta64(7, "D")
UNITS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1, "milliseconds": 1e-3}


@dataclass(frozen=True)
class Clock:
    values: np.ndarray  # (length,) datetime64[us] or float
    title: str = ""
    unit: str = ""  # of `values`, if they count from the start of a series
    repeating: str = ""  # the strftime format of a time of day or week, whose date means nothing
    step_seconds: float | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        times, step, width = dataset.times, dataset.step_seconds, dataset.values.shape[2]
        if times is None:
            if step:
                return cls._elapsed(np.arange(width) * step, step)
            return cls(np.arange(width, dtype=float), "step", "steps")
        if times.dtype.kind == "M":
            return cls(times.astype("M8[us]"), step_seconds=step)
        if times.dtype.kind == "f":
            return cls(times, "time", step_seconds=step)
        starts = dataset.starts
        if starts is not None and starts.dtype.kind == "M":
            for period, title, form in ((DAY, "day", "%H:%M"), (WEEK, "week", "%a %H:%M")):
                aligned = not ((starts - starts[0]) % period).any()
                if aligned and len(starts) > 1 and period / np.int64(4) < times[-1] < period:
                    values = (starts[0] + times).astype("M8[us]")
                    return cls(values, f"time of {title}", "", form, step)
        elif starts is None and times[0] >= 0 and DAY > times[-1] > np.timedelta64(1, "h"):
            values = (np.datetime64("2000-01-01") + times).astype("M8[us]")
            return cls(values, "time of day", "", "%H:%M", step)
        return cls._elapsed(times / np.timedelta64(1, "s"), step)

    @classmethod
    def _elapsed(cls, seconds: np.ndarray, step: float | None) -> Self:
        unit = _unit_for(seconds[-1])
        return cls(seconds / UNITS[unit], f"{unit} from the start", unit, step_seconds=step)

    def moment(self, step: int) -> str:
        """Such as "17:00", "3 Mar 2021", "step 40" or "12 seconds"."""
        value = self.values[step]
        if self.values.dtype.kind == "M":
            days = (self.values[-1] - self.values[0]) / DAY
            forms = ((730, "%b %Y"), (10, "%d %b %Y"), (1, "%d %b %H:%M"), (0.05, "%H:%M"))
            form = next((form for least, form in forms if days > least), "%H:%M:%S")
            text = value.item().strftime(self.repeating or form)
            return text.removeprefix("0") if text[2] == " " else text
        if self.unit == "steps":
            return f"step {step:,}"
        if self.unit:
            return f"{value:.3g} {self.unit}"
        return f"{value:.10g}" if value > 999 else f"time {value:.6g}"  # a year needs no word

    def duration(self, steps: float) -> str:
        if not self.step_seconds:
            return f"{float(f'{steps:.3g}'):,g} steps"
        unit = _unit_for(steps * self.step_seconds)
        return f"{float(f'{steps * self.step_seconds / UNITS[unit]:.3g}'):,g} {unit}"


def _unit_for(seconds: float) -> str:
    return next((unit for unit, size in UNITS.items() if seconds >= 2 * size), "milliseconds")
