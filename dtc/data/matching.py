"""Where a model's steps lie in new series: at the same instants or, in another period, at the
same time of day, week and year. A place is a fractional step, and NaN where there is none.
"""

import numpy as np

from dtc.data.clock import elapsed, from_wall_clock, span_text, wall_clock
from dtc.data.dataset import Dataset
from dtc.data.series import extent, fill_gaps, interpolate, slices
from dtc.errors import InputError, option

LEAST_OVERLAP = 0.25  # of the compared span, that a series must have been observed for
MOST_FILLED = 0.3  # of the compared span, for all but a few series
LENGTH_TOLERANCE = 1.1  # beyond the lengths in the fit
DAY, WEEK, YEAR = (days * 86_400 for days in (1, 7, 365.2425))
# Each cycle, longest first, and the span that a model needs to be matched by it.
CYCLES = {YEAR: 0.9 * YEAR, WEEK: 0.9 * WEEK, DAY: DAY / 4}

Places = tuple[np.ndarray, np.ndarray]  # of the model's steps in the series, and the reverse


def find_places(model: Dataset, dataset: Dataset, by_calendar: bool) -> Places | None:
    """None if the series are on the model's steps as they are."""
    clock, times, width = model.times, dataset.times, dataset.values.shape[2]
    assert clock is not None
    ours = elapsed(clock, clock[0])
    step, span = np.median(np.diff(ours)), span_text(clock, model.zone)
    if times is None or times.dtype != clock.dtype:
        if by_calendar and (places := _by_calendar(model, dataset)):
            return places
        if extent(dataset.values)[1].max() >= len(clock) or width < len(clock):
            raise not_comparable(
                f"these series have {width:,} steps and no times like the model's, which has "
                f"{len(clock):,} from {span}"
            )
        theirs = np.append(ours, ours[-1] + step * np.arange(1, width - len(clock) + 1))
    else:
        if not (model.zone and dataset.zone):  # times without a zone are local
            times = from_wall_clock(wall_clock(times, dataset.zone), model.zone)
        theirs = np.maximum.accumulate(elapsed(times, clock[0]))
        overlap = np.mean((ours >= theirs[0] - step / 2) & (ours <= theirs[-1] + step / 2))
        if by_calendar and overlap < 1 - MOST_FILLED and (places := _by_calendar(model, dataset)):
            return places
        as_long = abs(np.ptp(theirs) - ours[-1]) <= (LENGTH_TOLERANCE - 1) * ours[-1]
        recounted = clock.dtype.kind == "f" and abs(theirs[0]) == step  # from 1, and from 0
        if as_long and (overlap < 0.5 or recounted):  # such as the next trial
            theirs = ours if width == len(clock) else theirs - theirs[0]
        elif overlap < LEAST_OVERLAP:
            raise not_comparable(
                f"these series run from {span_text(times, model.zone)}, and the model's from "
                f"{span}: they neither overlap nor last as long"
            )
    return None if np.array_equal(ours, theirs) else (_places(ours, theirs), _places(theirs, ours))


def read_at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Series read at these places, across their gaps but never beyond their ends."""
    places = np.broadcast_to(places, (len(values), places.shape[-1]))[:, None]
    found = np.empty((*values.shape[:2], places.shape[2]))
    for part in slices(len(values), values[0].size + found[0].size):
        known, wanted = ~np.isnan(values[part]), places[part]
        first, last = known.argmax(axis=2), known.shape[2] - 1 - known[..., ::-1].argmax(axis=2)
        inside = (wanted >= first[..., None]) & (wanted <= last[..., None])
        read = interpolate(fill_gaps(values[part]), np.nan_to_num(wanted))
        found[part] = np.where(inside, read, np.nan)
    return found


def window_phases(dataset: Dataset, origin: np.generic) -> np.ndarray:
    """How many windows' lengths after a local time each window begins."""
    assert dataset.starts is not None
    starts = wall_clock(dataset.starts, dataset.zone)
    return elapsed(starts, origin) / 1e9 / window_seconds(dataset)


def window_seconds(dataset: Dataset) -> float:
    """The length of dated windows that divide a day or a week and exceed an hour, or else 0."""
    seconds = dataset.values.shape[2] * (dataset.step_seconds or 0)
    dated = dataset.window and dataset.starts is not None and dataset.starts.dtype.kind == "M"
    return seconds if dated and seconds > 3600 and WEEK % seconds == 0 else 0


def in_phase(dataset: Dataset, origin: np.generic) -> tuple[np.ndarray, np.ndarray | None]:
    """Windows moved to begin at the local time of `origin`, and where each of their steps went.

    What a window then lacks comes from the one before or after it, or else from its other end.
    """
    phases, width = window_phases(dataset, origin), dataset.values.shape[2]
    late = np.rint((phases - np.rint(phases)) * width).astype(int)[:, None]
    if not late.any():
        return dataset.values, None
    (hops, steps), rows = np.divmod(np.arange(width) - late, width), np.arange(len(late))[:, None]
    beside = (rows + hops).clip(0, len(late) - 1)
    sources = np.where(np.rint(phases[beside] - phases[rows]) == hops, beside, rows)
    return dataset.values[sources, :, steps].swapaxes(1, 2), (np.arange(width) + late) % width


def not_comparable(cause: str) -> InputError:
    return InputError(
        f"{cause}. If they show the same course at another pace, pass {option('stretch', True)}; "
        "otherwise cut them to the model's length"
    )


def _by_calendar(model: Dataset, dataset: Dataset) -> Places | None:
    """Each step is matched to the same time of the longest cycle that the model holds.

    None if either has no calendar, or if the series are much shorter or longer than the model.
    """
    clock, given = model.clock_seconds(), dataset.clock_seconds()
    if clock is None or given is None:
        return None
    ours, theirs = np.maximum.accumulate(clock[0]), np.maximum.accumulate(given, axis=1)
    own = theirs[0] - theirs[0, 0]
    step, their_step = np.median(np.diff(ours)), np.median(np.diff(own))
    span, their_span = np.ptp(ours) + step, own[-1] + their_step
    # Times of day tell no weekday.
    undated = any(np.asarray(one.times).dtype.kind == "m" for one in (model, dataset))
    usable = (c for c, least in CYCLES.items() if span >= least and (c == DAY or not undated))
    cycle = next(usable, 0)
    if cycle <= 3 * step or min(span, their_span) < (1 - MOST_FILLED) * max(span, their_span):
        return None
    shift = np.rint((theirs[:, :1] - ours[0]) / cycle) * cycle
    if cycle == YEAR and 3 * step < WEEK:  # whole weeks keep the day of the week as well
        shift, cycle = np.rint(shift / WEEK) * WEEK, 52 * WEEK
    places = _places(ours + shift - theirs[:, :1], own, cycle)
    if np.isnan(places).mean() > MOST_FILLED:
        return None
    # At the same rate the nearest sample is taken, since a mean of two would be smoother.
    places = np.rint(places) if abs(their_step / step - 1) < 0.1 else places
    return places, np.squeeze(_places(theirs - shift, ours, cycle))


def _places(wanted: np.ndarray, times: np.ndarray, cycle: float = 0) -> np.ndarray:
    """NaN over half a step outside `times`, unless whole cycles bring a time among them."""
    half = np.median(np.diff(times)) / 2 if len(times) > 1 else 0
    low, high = times[0] - half, times[-1] + half
    if cycle:
        early, late = (low - wanted).clip(0), (wanted - high).clip(0)
        wanted = wanted + cycle * (np.ceil(early / cycle) - np.ceil(late / cycle))
    places = np.interp(wanted, times, np.arange(len(times))).round(6)
    return np.where((wanted < low) | (wanted > high), np.nan, places)
