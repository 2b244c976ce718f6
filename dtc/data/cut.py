"""One long recording, cut into windows that follow the calendar."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtc.data.clock import FIRST_MONDAY, as_text, from_wall_clock, offset_text, wall_clock
from dtc.data.dataset import Dataset
from dtc.data.grid import Samples, group_means, is_monthly, lattice, ruler, summarised
from dtc.data.series import SHORTEST, check_cells
from dtc.data.tables.layout import Duration, parse_duration
from dtc.errors import InputError, option

EARLY = 0.1  # of a step: a sample stamped this much too early still counts as on time
LEAST_SHARE = 0.5  # of the usual number of samples, below which a window is left out
MOST_EMPTY = 20  # windows for each that has samples; if there are more, they go unnamed
DAY_NS = 86_400 * 10**9
MONTH_NS = 30.436875 * DAY_NS


class _Axis(NamedTuple):
    """Time in whole units: nanoseconds, months for monthly data, or steps."""

    unit: str
    places: np.ndarray  # of the samples
    step: float  # from one sample of a window to the next
    length: int  # of a window, in steps
    step_seconds: float | None
    as_times: Callable[[np.ndarray], np.ndarray]


def cut(samples: Samples, size: str, hop: str) -> Dataset:
    """The windows of every recording. Samples that share a step are averaged."""
    durations = parse_duration(size), parse_duration(hop)
    zone = _zone_of_the_cut(samples, durations[1])
    if samples.times is not None:
        samples = replace(samples, times=wall_clock(samples.times, zone))
    axis, bounds = _axis(samples, *durations), samples.bounds()
    if axis.length < SHORTEST:
        raise InputError(
            f"a window of {size} holds {axis.length} sample(s), and at least {SHORTEST} are needed"
        )
    spans = []
    for index in np.flatnonzero(np.diff(bounds)):
        begins, lows, highs = _spans(axis, slice(*bounds[index : index + 2]), *durations)
        spans.append((np.full(len(begins), index), begins, lows, highs))
    owners, begins, lows, highs = map(np.concatenate, zip(*spans, strict=True))
    if not (held := highs > lows).any():
        raise InputError(f"no sample falls in a window of {size} every {hop}")
    starts = from_wall_clock(axis.as_times(begins), zone)
    ids = as_text(starts, samples.zone)
    if len(samples.ids) > 1:
        ids = np.char.add(np.char.add(samples.ids[owners].astype(str), " / "), ids)
    begins, lows, highs = begins[held], lows[held], highs[held]
    check_cells(max(len(begins) * axis.length, (highs - lows).sum()) * samples.values.shape[1])

    # A sample appears here once for each window that holds it.
    window = np.repeat(np.arange(len(begins)), highs - lows)
    rows = np.arange(len(window)) + (highs - np.cumsum(highs - lows))[window]
    steps = ((axis.places[rows] - begins[window]) / axis.step).astype(int).clip(0, axis.length - 1)
    cells, count = window * axis.length + steps, len(begins) * axis.length
    means = [group_means(cells, channel[rows], count) for channel in samples.values.T]
    values = np.stack([one.reshape(-1, axis.length) for one in means], axis=1)

    times = np.arange(axis.length, dtype=float)
    if axis.step_seconds:
        times = np.rint(times * axis.step_seconds * 1e9).astype("m8[ns]")
    dataset = Dataset(
        values,
        ids[held],
        None if samples.labels is None else _commonest(samples.labels, rows, window),
        channels=samples.channels,
        times=times,
        step_seconds=axis.step_seconds,
        starts=starts[held],
        left_out=dict.fromkeys(map(str, ids[~held]), "no samples"),
        window=(size, hop),
        zone=samples.zone,
        attributes=summarised(samples.attributes, rows, window, len(begins)),
    )
    observed = (~np.isnan(values)).any(axis=1).sum(axis=1)
    usual = np.quantile(observed, 0.75, method="higher")
    return dataset.without(observed < LEAST_SHARE * usual, "under half observed")


def _zone_of_the_cut(samples: Samples, hop: Duration) -> str:
    """Windows follow the local clock, unless they are so close that a change would merge two."""
    if not samples.zone or samples.times is None or hop.unit == "steps":
        return ""
    if _nominal(hop) > DAY_NS / 24:
        return samples.zone
    offset = wall_clock(samples.times[:1], samples.zone)[0] - samples.times[0]
    return offset_text(offset // np.timedelta64(1, "m"))


def _axis(samples: Samples, size: Duration, hop: Duration) -> _Axis:
    times = samples.counted() + 1.0 if samples.times is None else samples.times
    within, dated = np.diff(samples.series) == 0, times.dtype.kind == "M"
    if not within.any():
        raise InputError("a recording of one sample cannot be cut into windows")
    if (size.unit == "steps") != (hop.unit == "steps"):
        raise InputError("give the window and the hop both as times, or both as steps")
    gaps = np.diff(times)[within].astype(float)
    gap = np.median(gaps[gaps > 0]) if gaps.any() else 1.0  # an hour repeats when clocks go back
    unit_ns = 1e9 * (samples.unit_seconds or 0) if times.dtype.kind == "f" else 1
    seconds = gap * unit_ns / 1e9 or None

    if size.unit == "steps":
        distinct, places = np.unique(times, return_inverse=True)
        ticks, as_times = ruler(distinct, samples.zone)
        slots = lattice(ticks)
        tick = np.median(np.diff(ticks[places])[within]) if slots is None else ticks[-1] / slots[-1]
        places = np.rint(ticks / tick).astype(np.int64)[places]
        return _Axis("steps", places, 1, size.amount, seconds, lambda at: as_times(at * tick))
    if not unit_ns or (not dated and "months" in (size.unit, hop.unit)):
        timed = samples.times is not None and size.unit == "ns"
        steps = round(size.amount / 1e9 / gap) if timed else 100  # as if the times were seconds
        raise InputError(
            "the times have no unit, or there are none: give the window in steps, as in "
            f"{option('window', steps)}, or name a column of dates, as in "
            f"{option('time_column', 1)}"
        )
    if size.unit == hop.unit == "months" and gap > 27 * DAY_NS and is_monthly(np.unique(times)):
        months, apart = times.astype("M8[M]").astype(np.int64), round(gap / MONTH_NS)
        return _Axis("months", months, apart, size.amount // apart, seconds, _month_starts)

    step = gap * unit_ns
    if size.unit == "months":  # each takes the room of the longest: 31 days, or 366
        length = int(np.ceil(np.ceil(_nominal(size) / DAY_NS) * DAY_NS / step - EARLY))
    else:
        length = round(size.amount / step)
        step = size.amount / max(length, 1)
    counted = times.dtype.kind == "f"
    places = (np.rint(times * unit_ns) if counted else times).astype(np.int64) + int(EARLY * step)
    as_times = (lambda at: at / unit_ns) if counted else (lambda at: at.astype(times.dtype))
    return _Axis("ns", places, step, length, step / 1e9, as_times)


def _spans(
    axis: _Axis, rows: slice, size: Duration, hop: Duration
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The windows over one recording's rows: where each begins, and its own rows."""
    places = counted = np.maximum.accumulate(axis.places[rows])  # even when clocks go back
    if hop.unit != axis.unit:  # a hop of months
        counted = places.astype("M8[ns]").astype("M8[M]").astype(np.int64)
    weekly = hop.unit == "ns" and hop.amount % (7 * DAY_NS) == 0
    origin = counted[0] if hop.unit == "steps" else FIRST_MONDAY.astype(int) * weekly
    latest = np.unique((counted - origin) // hop.amount)
    # Each sample also lies in the windows that began up to `reach` hops before.
    reach = int(np.ceil(_nominal(size) / _nominal(hop))) + (size.unit != hop.unit)
    runs = np.diff(latest, prepend=latest[0] - 1)
    check_cells(np.minimum(runs, reach).sum() * axis.length)
    if runs.sum() > MOST_EMPTY * len(latest):
        runs = np.minimum(runs, reach)
    numbers = np.arange(runs.sum()) + np.repeat(latest + 1 - np.cumsum(runs), runs)
    begins = origin + numbers * hop.amount
    if hop.unit != axis.unit:
        begins = _month_starts(begins).astype(np.int64)
    ends = begins + size.amount
    if size.unit != axis.unit:  # a size in months
        months = (dates := begins.astype("M8[ns]")).astype("M8[M]")
        ends = (months + size.amount + (dates - months)).astype(np.int64)
    lows, highs = np.searchsorted(places, begins), np.searchsorted(places, ends)
    # Of the windows that run past the end of the recording, only the first says anything new.
    kept = np.cumsum(highs == len(places)) <= 1
    return begins[kept], rows.start + lows[kept], rows.start + highs[kept]


def _month_starts(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[ns]")


def _nominal(duration: Duration) -> float:
    return duration.amount * (MONTH_NS if duration.unit == "months" else 1)


def _commonest(labels: np.ndarray, rows: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The label that most of each window's samples have."""
    names, codes = np.unique(labels, return_inverse=True)
    pairs, counts = np.unique(window * len(names) + codes[rows], return_counts=True)
    ranked = pairs[np.lexsort((-counts, pairs // len(names)))]
    return names[ranked[np.unique(ranked // len(names), return_index=True)[1]] % len(names)]
