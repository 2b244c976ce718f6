"""One long recording, cut into windows that follow the calendar."""

from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.grid import Samples, is_monthly, lattice, spelled
from dtc.data.series import SHORTEST, check_cells
from dtc.data.tables.layout import Duration, Layout, parse_duration
from dtc.errors import InputError, option

EARLY = 0.1  # of a step: a sample stamped this much too early still counts as on time
LEAST_SHARE = 0.5  # of the usual number of samples, below which a window is left out
DAY_NS = 86_400 * 10**9
FIRST_MONDAY_NS = 4 * DAY_NS  # 1970-01-05
MONTH_NS = 30.436875 * DAY_NS


def windows(data: Any, size: str | int, hop: str | int | None = None, **options: Any) -> Dataset:
    """Cut a recording into series that `DTC` can cluster. Each has its start time as its id.

    Parameters
    ----------
    data : Series, DataFrame, array (steps,) or (steps, channels), or the path of a file
    size : str or int
        Such as "90s", "15min", "6h", "1d", "1w", "1mo", "1y", or a number of steps. Days start at
        midnight, weeks on Monday and years on 1 January, all in local time.
    hop : str or int, optional
        From the start of one window to the start of the next. By default, `size`.
    **options
        Fields of `Layout`, such as `value_columns="cnt"`.

    Examples
    --------
    >>> import pandas as pd
    >>> hourly = pd.Series(range(72), pd.date_range("2024-03-01", periods=72, freq="h"))
    >>> days = windows(hourly, "1d")
    >>> days.values.shape, str(days.ids[2])
    ((3, 1, 24), '2024-03-03')
    """
    from dtc.data.tables.read import read_table

    return read_table(data, Layout(window=size, hop=hop, **options))


def cut(samples: Samples, size: str, hop: str) -> Dataset:
    """The windows of every recording. Samples that share a step are averaged."""
    axis = _Axis(samples, parse_duration(size), parse_duration(hop))
    bounds = samples.bounds()
    spans = [
        (index, *axis.spans(bounds[index], bounds[index + 1]))
        for index in np.flatnonzero(np.diff(bounds))
    ]
    owners = np.concatenate([np.full(len(begins), index) for index, begins, _, _ in spans])
    begins, lows, highs = (np.concatenate([span[part] for span in spans]) for part in (1, 2, 3))
    if not len(begins):
        raise InputError(f"no sample falls in a window of {size} every {hop}")
    channels = samples.values.shape[1]
    check_cells(max(len(begins) * axis.length, (highs - lows).sum()) * channels)

    window = np.repeat(np.arange(len(begins)), highs - lows)
    rows = np.arange(len(window)) + (highs - np.cumsum(highs - lows))[window]
    steps = ((axis.places[rows] - begins[window]) / axis.step).astype(int).clip(0, axis.length - 1)
    cells, shape = window * axis.length + steps, (len(begins), axis.length)
    values = np.empty((len(begins), channels, axis.length))
    for channel, given in enumerate(samples.values.T):
        known = ~np.isnan(given[rows])
        sums, counts = (
            np.bincount(cells[known], w, np.prod(shape)) for w in (given[rows[known]], None)
        )
        values[:, channel] = (sums / np.where(counts > 0, counts, np.nan)).reshape(shape)

    starts, ids = axis.starts(begins)
    if len(samples.ids) > 1:
        ids = np.char.add(np.char.add(samples.ids[owners].astype(str), " / "), ids)
    dataset = Dataset(
        values,
        ids,
        None if samples.labels is None else _commonest(samples.labels[rows], window),
        channels=samples.channels,
        times=axis.offsets(),
        step_seconds=axis.step_seconds,
        starts=starts,
        window=(size, hop),
    )
    observed = (~np.isnan(values)).any(axis=1).sum(axis=1)
    usual = np.quantile(observed, 0.75, method="higher")
    return dataset.without(observed < LEAST_SHARE * usual, "under half observed")


class _Axis:
    """The samples' places in whole units: nanoseconds, months for monthly data, or steps."""

    def __init__(self, samples: Samples, size: Duration, hop: Duration) -> None:
        times = samples.counted() + 1.0 if samples.times is None else samples.times
        self.size, self.hop, self.samples, self.times = size, hop, samples, times
        self.dated = times.dtype.kind == "M"
        within = np.diff(samples.series) == 0
        if not within.any():
            raise InputError("a recording of one sample cannot be cut into windows")
        gap = np.median(np.diff(times)[within].astype(float))
        self.unit_ns = samples.unit_seconds * 1e9 if samples.unit_seconds else None
        if times.dtype.kind != "f":
            self.unit_ns = 1.0
        self.monthly = self.dated and gap > 27 * DAY_NS and is_monthly(np.unique(times))

        if (size.unit == "steps") != (hop.unit == "steps"):
            raise InputError("give the window and the hop both as times, or both as steps")
        if size.unit == "steps":
            self.places, self.step, self.length = self._step_numbers(gap), 1.0, size.amount
        elif self.unit_ns is None or (not self.dated and "months" in (size.unit, hop.unit)):
            # The number of steps that was meant, if the times count seconds.
            steps = (
                round(size.amount / 1e9 / gap)
                if samples.times is not None and size.unit == "ns"
                else 100
            )
            raise InputError(
                "the times have no unit, or there are none: give the window in steps, as in "
                f"{option('window', steps)}, or name a column of dates, as in "
                f"{option('time_column', 1)}"
            )
        elif self.monthly and size.unit == hop.unit == "months":
            self.places = times.astype("M8[M]").astype(np.int64)
            self.step = max(1.0, np.rint(gap / MONTH_NS))
            self.length = int(size.amount // self.step)
        else:
            self.monthly = False
            # Months and years take the room of the longest: 31 days, or 366.
            span = (
                size.amount
                if size.unit == "ns"
                else np.ceil(size.amount * MONTH_NS / DAY_NS) * DAY_NS
            )
            self.length = int(np.rint(span / (gap * self.unit_ns)))
            self.step = span / max(self.length, 1)
            if size.unit == "months":
                self.step = gap * self.unit_ns
                self.length = int(np.ceil(span / self.step - EARLY))
            whole = np.rint(times * self.unit_ns) if times.dtype.kind == "f" else times
            self.places = whole.astype(np.int64) + int(EARLY * self.step)
        if self.length < SHORTEST:
            raise InputError(
                f"a window holds {self.length} sample(s), and at least {SHORTEST} are needed: "
                "choose a longer one"
            )
        self.gap = gap
        seconds = gap * self.unit_ns / 1e9 if self.unit_ns else None
        self.step_seconds = seconds if size.unit == "steps" or self.monthly else self.step / 1e9

    def _step_numbers(self, gap: float) -> np.ndarray:
        from dtc.data.grid import ruler

        self.distinct, places = np.unique(self.times, return_inverse=True)
        ticks, self.as_times = ruler(self.distinct)
        slots = lattice(ticks)
        within = np.diff(self.samples.series) == 0
        self.tick = (
            np.median(np.diff(ticks[places])[within]) if slots is None else ticks[-1] / slots[-1]
        )
        return np.rint(ticks / self.tick).astype(np.int64)[places]

    def spans(self, low: int, high: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The windows that hold any of these rows: where each begins, and its range of rows."""
        places = self.places[low:high]
        by_month = self.hop.unit == "months" and not self.monthly
        counted = places.astype("M8[ns]").astype("M8[M]").astype(np.int64) if by_month else places
        origin = counted[0] if self.hop.unit == "steps" else self._origin()
        latest = np.unique((counted - origin) // self.hop.amount)
        reach = int(np.ceil(_nominal(self.size) / _nominal(self.hop))) + (
            self.size.unit != self.hop.unit
        )
        # Each sample also lies in the windows that began up to `reach` hops before.
        runs = np.minimum(np.diff(latest, prepend=latest[0] - 1), reach)
        check_cells(runs.sum() * self.length)
        numbers = np.arange(runs.sum()) + np.repeat(latest + 1 - np.cumsum(runs), runs)
        begins = origin + numbers * self.hop.amount
        if by_month:
            begins = begins.astype("M8[M]").astype("M8[ns]").astype(np.int64)
        ends = begins + self.size.amount
        if self.size.unit == "months" and not self.monthly:
            dates = begins.astype("M8[ns]")
            months = dates.astype("M8[M]")
            ends = (months + self.size.amount + (dates - months)).astype(np.int64)
        lows, highs = low + np.searchsorted(places, begins), low + np.searchsorted(places, ends)
        # Of the windows that run past the end of the recording, only the first says anything new.
        kept = (highs > lows) & (np.cumsum(highs == high) <= 1)
        return begins[kept], lows[kept], highs[kept]

    def _origin(self) -> int:
        weeks = self.dated and self.hop.unit == "ns" and self.hop.amount % (7 * DAY_NS) == 0
        return FIRST_MONDAY_NS if weeks else 0

    def starts(self, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The windows' start times, and the same as text."""
        if self.size.unit == "steps":
            starts = self.as_times(begins * self.tick)
        elif self.times.dtype.kind == "f":
            starts = begins / self.unit_ns
        else:
            starts = begins.astype("M8[M]" if self.monthly else self.times.dtype).astype(
                self.times.dtype
            )
        if not self.dated:
            return starts, np.array([spelled(start) for start in starts])
        unit = next(
            u for u in ("D", "s", "ms", "ns") if (starts.astype(f"M8[{u}]") == starts).all()
        )
        return starts, np.char.replace(np.datetime_as_string(starts, unit), "T", " ")  # type: ignore[call-overload]

    def offsets(self) -> np.ndarray:
        """The time of each step since its window's start."""
        if self.step_seconds is None:
            return np.arange(self.length) * self.gap
        return np.rint(np.arange(self.length) * self.step_seconds * 1e9).astype("m8[ns]")


def _nominal(duration: Duration) -> float:
    return duration.amount * (MONTH_NS if duration.unit == "months" else 1)


def _commonest(labels: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The label that most of each window's samples have."""
    names, codes = np.unique(labels, return_inverse=True)
    pairs, counts = np.unique(window * len(names) + codes, return_counts=True)
    ranked = pairs[np.lexsort((-counts, pairs // len(names)))]
    return names[ranked[np.unique(ranked // len(names), return_index=True)[1]] % len(names)]
