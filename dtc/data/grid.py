"""Samples with times, put on an even grid. Every layout of a table ends here, and so ends alike."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from dtc.data.clock import DAY, HOUR, SECOND, elapsed, from_wall_clock, spelled, wall_clock
from dtc.data.dataset import Dataset
from dtc.data.series import check_cells, extent
from dtc.errors import InputError, option

JITTER = 0.3  # of a step: a sample this near a point of the grid is taken to lie on it
SPARSE = 8  # with under one cell in this many filled, the series do not share their sampling times
MOST_STEPS_PER_SAMPLE = 20

AsTimes = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Samples:
    """A row for each moment of each series, sorted by series and then by time."""

    series: np.ndarray  # (m,) places in `ids`
    ids: np.ndarray  # (n,)
    times: np.ndarray | None  # (m,), distinct within a series; None if only the order is known
    values: np.ndarray  # (m, channels)
    channels: tuple[str, ...] = ()
    labels: np.ndarray | None = None  # (m,) text
    unit_seconds: float | None = None  # of times that are plain numbers
    rows: np.ndarray | None = None  # the sample of each row of the table, if they were reordered
    zone: str = ""
    attributes: dict[str, np.ndarray] = field(default_factory=dict)  # (m,) each

    def bounds(self) -> np.ndarray:
        """(n + 1,): series i has the rows from `bounds[i]` up to `bounds[i + 1]`."""
        return np.searchsorted(self.series, np.arange(len(self.ids) + 1))

    def counted(self) -> np.ndarray:
        """(m,): each row's place in its series."""
        return np.arange(len(self.series)) - self.bounds()[self.series]


def samples_of(dataset: Dataset) -> Samples:
    """The observed steps of each series."""
    series, steps = np.nonzero(~np.isnan(dataset.values).all(axis=1))
    counted = np.arange(dataset.values.shape[2], dtype=float)
    times = counted if dataset.times is None else dataset.times
    labels = None if dataset.labels is None else dataset.labels[series]
    if dataset.step_labels is not None:
        labels = dataset.step_labels[series, steps]
    unit = None
    if dataset.step_seconds and times.dtype.kind == "f" and len(times) > 1:
        unit = dataset.step_seconds / float(np.median(np.diff(times)))
    values = dataset.values[series, :, steps]
    samples = Samples(series, dataset.ids, times[steps], values, dataset.channels, labels, unit)
    attributes = {name: column[series] for name, column in dataset.attributes.items()}
    return replace(samples, zone=dataset.zone, attributes=attributes)


def from_samples(samples: Samples, stretch: bool = False) -> Dataset:
    """Each series takes its first sample's label. With `stretch`, times only order the samples."""
    firsts = samples.bounds()[:-1].clip(max=len(samples.series) - 1)
    labels = None if samples.labels is None else samples.labels[firsts]
    attributes = summarised(samples.attributes, slice(None), samples.series, len(samples.ids))
    return replace(_placed(samples, firsts, stretch), labels=labels, attributes=attributes)


def summarised(
    columns: dict[str, np.ndarray], rows: np.ndarray | slice, groups: np.ndarray, count: int
) -> dict[str, np.ndarray]:
    """One value for each group of these rows, from each column that has one. `groups` is sorted.

    Of a column that changes within the groups, numbers give their mean and text gives nothing.
    """
    middles = np.searchsorted(groups, np.arange(count)) + np.bincount(groups, None, count) // 2
    middles, found = middles.clip(max=len(groups) - 1), {}
    for name, whole in columns.items():
        column = whole[rows]
        # NaN differs even from itself.
        if np.mean((column == column[middles][groups]) | (column != column)) > 0.95:
            found[name] = column[middles]
        elif column.dtype.kind in "fiu":
            found[f"mean {name}"] = group_means(groups, column, count)
    return found


def group_means(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    known = ~np.isnan(values)
    counts = np.bincount(groups[known], minlength=count)
    return np.bincount(groups[known], values[known], count) / np.where(counts, counts, np.nan)


def as_recording(samples: Samples) -> Dataset:
    """The samples of one series on their own times, each step with its own label."""
    times, labels = samples.times, samples.labels
    seconds = None if times is None else step_seconds(times, samples.unit_seconds)
    dataset = _scattered(samples, np.arange(len(samples.series)))
    dataset = replace(dataset, times=times, step_seconds=seconds, row_steps=samples.rows)
    return replace(dataset, step_labels=None if labels is None else labels[None])


def _placed(samples: Samples, firsts: np.ndarray, stretch: bool) -> Dataset:
    import pandas as pd

    if samples.times is None:
        return _scattered(samples, samples.counted())
    steps, times = pd.factorize(samples.times, sort=True)
    if stretch:
        # Where the series share their times, a row that is absent is still a gap.
        first, last = steps[firsts], steps[samples.bounds()[1:] - 1]
        shared = 1.5 * len(times) <= len(steps) >= 0.5 * (last - first + 1).sum()
        return _scattered(samples, steps - first[samples.series] if shared else samples.counted())
    if len(samples.ids) * len(times) > SPARSE * len(steps):
        return _resampled(samples)
    return evened(replace(_scattered(samples, steps), times=times), samples.unit_seconds)


def evened(dataset: Dataset, unit_seconds: float | None = None) -> Dataset:
    """Series under rising times that may be uneven, or may turn out not to be a shared clock."""
    first, last, counts = extent(dataset.values)
    if dataset.times is None or not counts.any():
        return dataset
    first, last = first[counts > 0], last[counts > 0]
    used = slice(first.min(), last.max() + 1)
    values, times = dataset.values[..., used], dataset.times[used]
    dataset = replace(dataset, values=values, times=times)
    if len(times) < 2:
        return dataset
    ticks, as_times = ruler(times, dataset.zone)
    slots = lattice(ticks)
    starts, ends = ticks[first - used.start], ticks[last - used.start]
    sparse = len(first) * len(times) > SPARSE * counts.sum()
    if slots is None or sparse or not _overlap(starts, ends):
        resampled = _resampled(replace(samples_of(dataset), unit_seconds=unit_seconds))
        return replace(resampled, labels=dataset.labels, attributes=dataset.attributes)

    step = ticks[-1] / slots[-1]
    if slots[-1] >= len(times):
        _refuse_long_gap(times, ticks, step, len(ticks), dataset.zone)
        check_cells(values.shape[0] * values.shape[1] * (slots[-1] + 1))
        values = np.full((*values.shape[:2], slots[-1] + 1), np.nan)
        values[..., slots] = dataset.values
        times = as_times(np.arange(slots[-1] + 1) * step)
    own = _own_lengths(times, starts, ends, step)
    seconds = step_seconds(times, unit_seconds)
    if counts.sum() < 0.5 * (slots[last - used.start] - slots[first - used.start] + 1).sum():
        dataset = _with_own_samples(dataset, samples_of(dataset))
    return replace(dataset, values=values, times=None if own else times, step_seconds=seconds)


def step_seconds(times: np.ndarray, unit_seconds: float | None = None) -> float | None:
    if len(times) < 2 or (times.dtype.kind == "f" and not unit_seconds):
        return None
    steps = np.diff(times)
    return float(
        np.median(steps * (unit_seconds or 1) if steps.dtype.kind == "f" else steps / SECOND)
    )


def ruler(times: np.ndarray, zone: str = "") -> tuple[np.ndarray, AsTimes]:
    """Sorted, distinct times as numbers from 0, and the way back.

    Monthly data count in months, and data from weekdays alone in weekdays, so that both are even.
    """
    start = times[0]
    if zone and times.dtype.kind == "M" and (np.diff(times) >= 23 * HOUR).all():
        ticks, as_times = ruler(wall_clock(times, zone))  # local days are not all 24 hours long
        return ticks, lambda ticks: from_wall_clock(as_times(ticks), zone)
    if times.dtype.kind == "f":
        return times - start, lambda ticks: start + ticks
    if times.dtype.kind == "M" and is_monthly(times):
        months = times.astype("M8[M]")
        late = int(start - months[0] > 20 * DAY)  # such as each month's last day
        first, offset = months[0] + late, start - (months[0] + late)
        return (months - months[0]).astype(float), lambda ticks: first + _whole(ticks) + offset
    daily = times.dtype.kind == "M" and len(times) > 5 and np.diff(times).min() == DAY
    if daily and np.is_busday(days := times.astype("M8[D]")).all():
        counts, offset = np.busday_count(days[0], days).astype(float), start - days[0]
        return counts, lambda ticks: np.busday_offset(days[0], _whole(ticks)) + offset
    return elapsed(times, start), lambda ticks: start + np.rint(ticks).astype("m8[ns]")


def _whole(ticks: np.ndarray) -> np.ndarray:
    return np.rint(ticks).astype(int)


def is_monthly(dates: np.ndarray) -> bool:
    """Whether sorted, distinct dates each fall in a month of their own, at about the same place."""
    if len(dates) < 2 or np.diff(dates).min() < 25 * DAY:
        return False
    months = dates.astype("M8[M]")
    return bool(np.ptp(dates - months) <= 5 * DAY and len(np.unique(months)) == len(dates))


def lattice(ticks: np.ndarray) -> np.ndarray | None:
    """The step number of each tick, if they are evenly spaced apart from jitter and absences."""
    gaps = np.diff(ticks)
    for guess in (np.quantile(gaps, 0.5, method="lower"), gaps.min()):
        places = ticks * np.rint(gaps / guess).sum() / ticks[-1]
        slots = np.rint(places)
        if np.abs(places - slots).max() <= JITTER and np.diff(slots).min() > 0:
            return slots.astype(np.int64) if np.median(np.diff(slots)) <= 4 else None
    return None


def _scattered(samples: Samples, steps: np.ndarray) -> Dataset:
    count, width, channels = len(samples.ids), int(steps.max()) + 1, samples.values.shape[1]
    check_cells(count * width * channels)
    if count * width == len(steps):
        values = samples.values.reshape(count, width, channels).swapaxes(1, 2)
        values = np.ascontiguousarray(values, dtype=float)
    else:
        values = np.full((count, channels, width), np.nan)
        values[samples.series, :, steps] = samples.values
    return Dataset(values, samples.ids, channels=samples.channels, zone=samples.zone)


def _resampled(samples: Samples) -> Dataset:
    """Series with times of their own, at their usual step: on one clock if they overlap on it."""
    assert samples.times is not None
    times, places = np.unique(samples.times, return_inverse=True)
    ticks, as_times = ruler(times, samples.zone)
    ticks, bounds = ticks[places], samples.bounds()
    gaps = np.diff(ticks)[np.diff(samples.series) == 0]
    if not len(gaps):
        return _scattered(samples, samples.counted())
    step = np.median(gaps)
    even = (near := np.abs(gaps / step - 1) < JITTER).mean() > 0.8
    step = gaps[near].mean() if even else step  # rounded times would otherwise drift off the grid
    present, most = np.flatnonzero(np.diff(bounds)), np.diff(bounds).max()
    starts, ends = ticks[bounds[present]], ticks[bounds[present + 1] - 1]
    longest = present[np.argmax(ends - starts)]
    rows = slice(bounds[longest], bounds[longest + 1])
    # Bursts of samples with long waits between them, as from a telescope, get a coarser grid. If
    # the span shrinks to little without its outermost samples, those are mistyped instead.
    inner = np.ptp(np.quantile(ticks[rows], [0.1, 0.9], method="nearest"))
    if np.diff(ticks[rows]).max() < inner or not even:
        step = max(step, 2 * inner / (MOST_STEPS_PER_SAMPLE * most))
    _refuse_long_gap(samples.times[rows], ticks[rows], step, most, samples.zone)

    shared = _overlap(starts, ends)
    origins = np.zeros(len(samples.ids))
    origins[present] = 0 if shared else starts
    width = int(np.rint((ends - origins[present]).max() / step)) + 1
    check_cells(len(samples.ids) * samples.values.shape[1] * width)
    values = np.full((len(samples.ids), samples.values.shape[1], width), np.nan)
    places = (ticks - origins[samples.series]) / step
    for channel, given in enumerate(samples.values.T):
        if (known := ~np.isnan(given)).any():
            _put_on_grid(values[:, channel], samples.series[known], places[known], given[known])
    grid = as_times(np.arange(width) * step)
    dataset = Dataset(values, samples.ids, channels=samples.channels, zone=samples.zone)
    dataset = replace(dataset, step_seconds=step_seconds(grid, samples.unit_seconds))
    if shared and not _own_lengths(grid, starts, ends, step, slack=2):
        dataset = replace(dataset, times=grid)
    elif grid.dtype.kind == "M":
        dataset = replace(dataset, starts=as_times(origins))
    sparse = len(ticks) < 0.5 * (ends - starts).sum() / step
    return dataset if even and not sparse else _with_own_samples(dataset, samples)


def _with_own_samples(dataset: Dataset, samples: Samples) -> Dataset:
    assert samples.times is not None
    times = samples.times if samples.times.dtype.kind == "f" else samples.times.astype(int) / 1e9
    both = replace(samples, values=np.column_stack([times, samples.values]))
    padded = _scattered(both, samples.counted()).values
    return replace(dataset, sample_times=padded[:, 0], sample_values=padded[:, 1:])


def _put_on_grid(
    grid: np.ndarray, series: np.ndarray, places: np.ndarray, values: np.ndarray
) -> None:
    """Write samples at their fractional places in `grid` (n, length). Far steps stay NaN."""
    slots = np.rint(places).astype(int)
    new = np.diff(series, prepend=-1) > 0
    off_grid = (np.abs(places - slots) > JITTER) | (~new & (np.diff(slots, prepend=0) == 0))
    uneven = np.bincount(series, off_grid)[series] > 0
    grid[series[~uneven], slots[~uneven]] = values[~uneven]
    if not uneven.any():
        return
    # The steps on either side of each sample lie on the line to the sample before or after it.
    run = np.cumsum(new)[uneven] - 1
    first, last = np.flatnonzero(new)[run], np.flatnonzero(np.append(new[1:], True))[run]
    series, stride = series[uneven], grid.shape[1] + 1
    line = places[uneven] + stride * series
    for side in (-1, 0, 1):
        steps = (slots[uneven] + side).clip(slots[first], slots[last])
        wanted = steps.clip(places[first], places[last]) + stride * series
        grid[series, steps] = np.interp(wanted, line, values[uneven])


def _overlap(starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether series share a clock: most run at the same time, or one spans all the others."""
    common = np.quantile(ends, 0.25, method="lower") - np.quantile(starts, 0.75, method="higher")
    spans = ends - starts
    return bool(common > np.median(spans) / 2 or spans.max() >= 0.9 * (ends.max() - starts.min()))


def _own_lengths(
    times: np.ndarray, starts: np.ndarray, ends: np.ndarray, step: float, slack: int = 0
) -> bool:
    """Whether the times only count from each series' start, and most series end on their own."""
    if times.dtype.kind != "f" or abs(times[0]) > 1.5 * step:
        return False
    near = slack * step
    return bool(np.mean(starts <= near) > 0.5 and np.mean(ends >= ends.max() - near) <= 0.5)


def _refuse_long_gap(
    times: np.ndarray, ticks: np.ndarray, step: float, count: int, zone: str
) -> None:
    """A mistyped year would otherwise make a series that is nearly all one straight line."""
    if ticks[-1] - ticks[0] > MOST_STEPS_PER_SAMPLE * step * count:
        gap = np.diff(ticks).argmax()
        raise InputError(
            f"the times jump from {spelled(times[gap], zone)} to {spelled(times[gap + 1], zone)}, "
            f"and leave an even grid nearly empty: mend them, or pass {option('stretch', True)} "
            "to use only their order"
        )
