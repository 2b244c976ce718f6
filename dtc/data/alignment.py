"""What makes series comparable: among themselves in a fit, and with the model afterwards.

Series on a shared clock are compared where they overlap. New series are read at the model's times
or, if they come from another period, at the same times of day, week and year.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from dtc.data.clock import common_zone, elapsed, in_words, span_text, wall_clock
from dtc.data.completion import completed, templates_of
from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.series import (
    MIN_LENGTH,
    SHORTEST,
    Collection,
    extent,
    fill_gaps,
    interpolate,
    slices,
    stretch,
)
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, option

NEARLY_EMPTY = 0.02  # of the values that a series usually has
LEAST_OVERLAP = 0.25  # of the compared span, that a series must have been observed for
MOST_FILLED = 0.3  # of the compared span, for all but a few series
LENGTH_TOLERANCE = 1.1  # beyond the lengths in the fit
DAY, WEEK, YEAR = (days * 86_400e9 for days in (1, 7, 365.2425))  # in nanoseconds
_ANY_VALUE = {"", "value", "values", "y"}  # names that say nothing about a lone channel


class Kept(NamedTuple):
    """The series that can be compared, and where they lie in what was given."""

    dataset: Dataset
    rows: np.ndarray  # of the given series
    # For each given step, its step here or -1: (width,), or (n, width) if the series differ in it.
    steps: np.ndarray | None = None  # None if they are the same

    def without(self, unwanted: np.ndarray, reason: str) -> "Kept":
        steps = self.steps if self.steps is None or self.steps.ndim == 1 else self.steps[~unwanted]
        return Kept(self.dataset.without(unwanted, reason), self.rows[~unwanted], steps)

    def on_given_steps(self, results: np.ndarray) -> np.ndarray:
        """A value for each step at the model's length, back on the steps that were given."""
        width, (first, last, _) = self.dataset.values.shape[2], extent(self.dataset.values)
        steps, timed = np.arange(width), self.dataset.times is not None
        found = np.full((len(results), width), np.nan, results.dtype)
        lengths = np.full(len(results), width) if timed else last + 1
        for length in np.unique(lengths):
            found[lengths == length, :length] = stretch(results[lengths == length], length)
        found[(steps > last[:, None]) | (timed & (steps < first[:, None]))] = np.nan
        if self.steps is None:
            return found
        return np.where(self.steps < 0, np.nan, found[np.arange(len(found))[:, None], self.steps])


def without_empty(dataset: Dataset) -> Kept:
    own = dataset.sample_values
    counts = extent(dataset.values if own is None else own)[2]
    usual = np.median(counts[counts > 0]) if counts.any() else 1
    kept = Kept(dataset, np.arange(len(dataset)))
    kept = kept.without(counts == 0, "no values" + " in a channel" * (dataset.values.shape[1] > 1))
    on_clock = dataset.times is not None and own is None
    least = max(min(SHORTEST, usual / 2 + 0.5), NEARLY_EMPTY * usual * on_clock)
    return _not_none(kept.without(counts[kept.rows] < least, "too few values"))


def comparable(dataset: Dataset) -> Kept:
    """The series to fit: on a clock, over the span that they share. It is idempotent.

    Series that keep their own samples need no span in common.
    """
    kept = without_empty(dataset)
    while kept.dataset.times is not None and dataset.sample_times is None:
        first, last, _ = extent(kept.dataset.values)
        span, width = _shared_span(first, last), kept.dataset.values.shape[2]
        if span.stop - span.start < width:
            kept = _cropped(kept, span, first, last)
        overlapping = _without_outsiders(kept)
        if len(overlapping.rows) == len(kept.rows):
            break
        kept = overlapping
    return kept


@dataclass(frozen=True)
class Alignment:
    """What a model remembers of its data, so as to meet new series on the same terms."""

    # The fit's channels, times, zone and window. Its values are the templates that fill blank
    # ends, and it has a start if all the fit's windows began at one time of day or week.
    reference: Dataset
    lengths: tuple[int, int] | None  # the shortest and longest series; None stretches any length
    any_length: bool = False  # the recipe reads new series on their own times, however many
    by_calendar: bool = True  # models of format 2 match another period from its start instead

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """`dataset` comes from `comparable`."""
        templates = np.empty((0, dataset.values.shape[1], 0))
        if dataset.times is not None:
            templates = templates_of(dataset.values)
        names = ("channels", "times", "step_seconds", "window", "zone")
        kept = {name: getattr(dataset, name) for name in names}
        reference = Dataset(templates, numbered(len(templates)), **kept, starts=_phase(dataset))
        lengths = extent(dataset.values)[1] + 1
        return cls(reference, None if dataset.stretch else (int(lengths.min()), int(lengths.max())))

    def to_arrays(self) -> dict[str, np.ndarray]:
        rules = np.array([self.any_length, self.by_calendar])
        lengths = np.array(self.lengths or (), int)
        return self.reference.to_arrays() | {"lengths": lengths, "rules": rules}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        reference, lengths = Dataset.from_arrays(arrays), tuple(arrays["lengths"].tolist()) or None
        if "rules" in arrays:
            return cls(reference, lengths, *arrays["rules"].tolist())
        # Format 2 knew no zones. It read times as UTC, except in windows.
        return cls(
            replace(reference, zone="" if reference.window else "UTC"), lengths, False, False
        )

    def reading(self, layout: Layout, cut: bool = True) -> Layout:
        """The user's options for reading new data, and those that the fit's data were read with."""
        if self.reference.window and cut and layout.window is None:
            layout = replace(layout, window=self.reference.window[0], hop=self.reference.window[1])
        zone = layout.zone or (self.reference.zone if layout.window else None) or None
        return replace(layout, stretch=layout.stretch or self.lengths is None, zone=zone)

    def match(self, dataset: Dataset) -> Kept:
        """New series with the model's channels, in its order, and on its clock if it has one."""
        dataset = pick_channels(dataset, self.reference)
        if (dates := dataset.starts if dataset.starts is not None else dataset.times) is not None:
            dataset = replace(dataset, zone=common_zone(self.reference.zone, dates, dataset.zone))
        kept = without_empty(dataset)
        if self.any_length:
            return kept
        if dataset.stretch or self.reference.times is None:
            if self.lengths and not dataset.stretch:
                self._refuse_other_lengths(kept.dataset, *self.lengths)
            return kept._replace(dataset=replace(kept.dataset, times=None))
        return _without_outsiders(self._on_clock(self._in_phase(kept), self.reference.times))

    def collect(self, dataset: Dataset, normalize: bool, fitting: bool = False) -> Collection:
        """`dataset` comes from `comparable` or `match`."""
        values, templates = dataset.values, self.reference.values
        if dataset.times is not None and np.array_equal(dataset.times, self.reference.times):
            first, last, _ = extent(values)
            blank = np.flatnonzero(last - first + 1 < values.shape[2])
            values = values.astype(float) if len(blank) else values
            for part in slices(len(blank), values[0].size + len(templates)):
                values[blank[part]] = completed(values[blank[part]], templates, normalize)
        return Collection(values, fitting)

    def _refuse_other_lengths(self, dataset: Dataset, shortest: int, longest: int) -> None:
        """Stretching a shorter recording at the same rate would slow everything in it down."""
        steps = extent(dataset.values)[1] + 1
        ours, theirs = self.reference.step_seconds, dataset.step_seconds
        lengths = steps * (theirs / ours if ours and theirs else 1)
        odd = (lengths * LENGTH_TOLERANCE < shortest) | (lengths > longest * LENGTH_TOLERANCE)
        if odd.any():
            fitted = f"{shortest:,} to " * (shortest < longest) + f"{longest:,}"
            raise InputError(
                f"series {listed(dataset.ids[odd], 1)}: {steps[odd][0]:,} steps, but the model was "
                f"fitted on {fitted}. {_stretch_advice()}"
            )

    def _in_phase(self, kept: Kept) -> Kept:
        """Windows that begin at another time of day or week than the model's, moved to match.

        What a window then lacks comes from the one before or after it, or else from its other end.
        """
        dataset, ours = kept.dataset, self.reference
        starts, width = dataset.starts, dataset.values.shape[2]
        if ours.starts is None or starts is None or starts.dtype.kind != "M":
            return kept
        if not dataset.window or width * (dataset.step_seconds or 0) != _seconds(ours):
            return kept
        step = 1e9 * _seconds(ours) / width
        begins = np.rint(elapsed(wall_clock(starts, dataset.zone), ours.starts[0]) / step)
        late = (begins.astype(int) + width // 2) % width - width // 2
        if not late.any():
            return kept
        steps, rows = np.arange(width) - late[:, None], np.arange(len(late))[:, None]
        beside = (rows + steps // width).clip(0, len(late) - 1)
        adjoins = np.rint((begins[beside] - begins[rows]) / width) == steps // width
        values = dataset.values[np.where(adjoins, beside, rows), :, steps % width].swapaxes(1, 2)
        moved = (np.arange(width) + late[:, None]) % width
        return Kept(replace(dataset, values=values), kept.rows, moved)

    def _on_clock(self, kept: Kept, clock: np.ndarray) -> Kept:
        dataset, ours = kept.dataset, elapsed(clock, clock[0])
        width, step = dataset.values.shape[2], np.median(np.diff(ours))
        zone, found = self.reference.zone, None
        if dataset.times is None or dataset.times.dtype != clock.dtype:
            theirs = np.append(ours, ours[-1] + step * np.arange(1, width - len(clock) + 1))
            found = self._by_calendar(dataset)
            if not found and (extent(dataset.values)[1].max() >= len(clock) or width < len(clock)):
                raise InputError(
                    f"these series have {width:,} steps and no times like the model's, which has "
                    f"{len(clock):,} from {span_text(clock, zone)}. {_stretch_advice()}"
                )
        else:
            theirs = elapsed(dataset.times, clock[0])
            if bool(zone) != bool(dataset.zone):  # times without a zone are local
                origin = wall_clock(clock, zone)[0]
                ours, theirs = (
                    _local(clock, zone, origin),
                    _local(dataset.times, dataset.zone, origin),
                )
            overlap = np.mean((ours >= theirs[0] - step / 2) & (ours <= theirs[-1] + step / 2))
            as_long = abs(np.ptp(theirs) - ours[-1]) <= (LENGTH_TOLERANCE - 1) * ours[-1]
            recounted = clock.dtype.kind == "f" and abs(theirs[0]) == step  # from 1, and from 0
            found = self._by_calendar(dataset) if overlap < 1 - MOST_FILLED else None
            if as_long and (overlap < 0.5 or recounted):  # such as the next trial
                theirs = ours if width == len(clock) else theirs - theirs[0]
            elif overlap < LEAST_OVERLAP and not found:
                raise InputError(
                    f"these series run from {span_text(dataset.times, dataset.zone)}, and the "
                    f"model's from {span_text(clock, zone)}: they neither overlap nor last as "
                    f"long. {_stretch_advice()}"
                )
        on_clock = replace(
            dataset, times=clock, zone=zone, step_seconds=self.reference.step_seconds
        )
        if not found and np.array_equal(ours, theirs):
            return kept._replace(dataset=on_clock)
        places, back = found or (_places(ours, theirs), _places(theirs, ours))
        steps = np.nan_to_num(np.rint(back), nan=-1).astype(int)
        steps = steps if kept.steps is None else steps[kept.steps]
        return Kept(replace(on_clock, values=_at(dataset.values, places)), kept.rows, steps)

    def _by_calendar(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray] | None:
        """Where the model's steps lie in series of another period, and where theirs lie in it.

        Each step is matched to the same time of the longest cycle that the model holds. None if
        either has no calendar, or if the series are much shorter or longer than the model.
        """
        clock, given = self.reference.clock_seconds(), dataset.clock_seconds()
        if clock is None or given is None or not self.by_calendar or self.reference.window:
            return None
        ours, theirs = (np.maximum.accumulate(one * 1e9, axis=1) for one in (clock, given))
        step, their_step = np.median(np.diff(ours)), np.median(np.diff(theirs))
        span, their_span = np.ptp(ours) + step, np.ptp(theirs[0]) + their_step
        cycles = {YEAR: 0.9 * YEAR, WEEK: 0.9 * WEEK, DAY: DAY / 4}  # and the span that each needs
        if "m" in [
            one.dtype.kind for one in (self.reference.times, dataset.times) if one is not None
        ]:
            cycles = {DAY: cycles[DAY]}  # times of day tell no weekday
        cycle = next((c for c, least in cycles.items() if span >= least and 3 * step < c), None)
        if not cycle or min(span, their_span) < (1 - MOST_FILLED) * max(span, their_span):
            return None
        shift = np.rint((theirs[:, :1] - ours[0, 0]) / cycle) * cycle
        if cycle == YEAR and 3 * step < WEEK:  # whole weeks keep the day of the week as well
            shift, cycle = np.rint(shift / WEEK) * WEEK, 52 * WEEK
        wanted, own = ours + shift - theirs[:, :1], theirs[0] - theirs[0, 0]
        places = _places(_wrapped(wanted, own, cycle), own)
        if np.isnan(places).mean() > MOST_FILLED:
            return None
        back = _places(_wrapped(theirs - shift, ours[0], cycle), ours[0])
        # At the same rate the nearest sample is taken, since a mean of two would be smoother.
        return np.rint(places) if abs(their_step / step - 1) < 0.1 else places, np.squeeze(back)


def pick_channels(dataset: Dataset, model: Dataset) -> Dataset:
    """By name where both have names, in any letter case; otherwise by place."""
    wanted, given = model.channels, dataset.channels
    count, needed = dataset.values.shape[1], model.values.shape[1]
    lone = count == needed == 1 and {name.lower() for name in wanted + given} & _ANY_VALUE
    if wanted and given and wanted != given and not lone:
        places = {name.lower(): j for j, name in enumerate(given)} | {
            n: j for j, n in enumerate(given)
        }
        order = [places.get(name, places.get(name.lower())) for name in wanted]
        if missing := [name for name, j in zip(wanted, order, strict=True) if j is None]:
            raise InputError(
                f"the model needs the channel{'s' * (len(missing) > 1)} {listed(missing, 8)}, "
                f"and these series have {listed(given, 8)}"
            )
        return replace(dataset, values=dataset.values[:, np.array(order)], channels=wanted)
    if count != needed:
        names = f" ({listed(wanted, 8)})" * bool(wanted)
        raise InputError(
            f"these series have {count} channel(s), but the model was fitted on {needed}{names}"
        )
    return dataset


def _shared_span(first: np.ndarray, last: np.ndarray) -> slice:
    """The steps that nearly all series have, or more of them if that leaves little to fill."""

    def held_by_all_but(share: float) -> tuple[int, int]:
        spared = min(int(share * len(first)), (len(first) - 1) // 2)
        return int(np.sort(first)[-1 - spared]), int(np.sort(last)[spared]) + 1

    begin, end = held_by_all_but(0.5)
    for share in (0.04, 0.1, 0.25):  # a few very short series must not cut all the others down
        low, high = held_by_all_but(share)
        if high - low >= (1 - MOST_FILLED) * (end - begin):
            break
        if high - low >= max(MIN_LENGTH, (end - begin) / 10):
            return slice(low, high)
    return slice(begin, end) if end - begin >= 2 else slice(first.min(), last.max() + 1)


def _cropped(kept: Kept, span: slice, first: np.ndarray, last: np.ndarray) -> Kept:
    dataset, width = kept.dataset, kept.dataset.values.shape[2]
    assert dataset.times is not None
    values = dataset.values[..., span].astype(float)
    for edge, step in ((0, span.start), (-1, span.stop - 1)):  # a gap at the cut is no blank end
        rows = np.isnan(values[..., edge]).any(axis=1) & (first < step) & (step < last)
        values[rows, :, edge] = fill_gaps(dataset.values[rows])[..., step]
    times = dataset.times[span]
    cropped = replace(dataset, values=values, times=times)
    remark = (
        f"compared from {span_text(times, dataset.zone)} ({len(times):,} steps), where the series "
        f"overlap, and not in {_outside(dataset, span)}"
    )
    steps = (np.arange(width) if kept.steps is None else kept.steps) - span.start
    return Kept(
        cropped.noting(remark), kept.rows, np.where((steps >= 0) & (steps < len(times)), steps, -1)
    )


def _outside(dataset: Dataset, span: slice) -> str:
    """Such as "the 25 years before that or the 3 days after that"."""
    assert dataset.times is not None
    times, parts = dataset.times, []
    for side, low, high in (("before", 0, span.start), ("after", span.stop - 1, len(times) - 1)):
        if high > low:
            seconds = elapsed(times[[high]], times[low])[0] / 1e9
            amount = f"{high - low:,} steps" if times.dtype.kind == "f" else in_words(seconds)
            parts.append(f"the {amount} {side} that")
    return " or ".join(parts)


def _without_outsiders(kept: Kept) -> Kept:
    first, last, counts = extent(kept.dataset.values)
    least = LEAST_OVERLAP * kept.dataset.values.shape[2] * (kept.dataset.sample_times is None)
    short = last - first + 1 < least
    return _not_none(kept.without(short | (counts == 0), "too little overlap in time"))


def _not_none(kept: Kept) -> Kept:
    if not len(kept.rows):
        name, reason = next(reversed(kept.dataset.left_out.items()))
        raise InputError(f"no series is left: {name!r} has {reason}, like the others")
    return kept


def _phase(dataset: Dataset) -> np.ndarray | None:
    """One local start, if all are whole days or weeks (or even parts of those) from it."""
    starts, span = dataset.starts, _seconds(dataset) * 1e9
    if not dataset.window or starts is None or starts.dtype.kind != "M" or span <= DAY / 24:
        return None
    local = wall_clock(starts, dataset.zone)
    in_step = WEEK % span == 0 and np.mean(elapsed(local, local[0]) % span == 0) > 0.9
    return local[:1] if in_step else None


def _seconds(dataset: Dataset) -> float:
    return dataset.values.shape[2] * (dataset.step_seconds or 0)


def _local(times: np.ndarray, zone: str, origin: np.generic) -> np.ndarray:
    return np.maximum.accumulate(elapsed(wall_clock(times, zone), origin))


def _wrapped(wanted: np.ndarray, times: np.ndarray, cycle: float) -> np.ndarray:
    """Each wanted time, moved by the fewest whole cycles that bring it among `times`."""
    half = np.median(np.diff(times)) / 2
    early, late = times[0] - half - wanted, wanted - times[-1] - half
    return wanted + cycle * (np.ceil(early.clip(0) / cycle) - np.ceil(late.clip(0) / cycle))


def _places(wanted: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The fractional step of each wanted time; NaN if it lies over half a step outside."""
    half = np.median(np.diff(times)) / 2 if len(times) > 1 else 0
    places = np.interp(wanted, times, np.arange(len(times))).round(6)
    return np.where((wanted < times[0] - half) | (wanted > times[-1] + half), np.nan, places)


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Series read at fractional steps, across their gaps but never beyond their ends."""
    places = np.broadcast_to(places, (len(values), places.shape[-1]))[:, None]
    found = np.empty((*values.shape[:2], places.shape[2]))
    for part in slices(len(values), values[0].size + found[0].size):
        known, wanted = ~np.isnan(values[part]), places[part]
        first, last = known.argmax(axis=2), known.shape[2] - 1 - known[..., ::-1].argmax(axis=2)
        inside = (wanted >= first[..., None]) & (wanted <= last[..., None])
        read = interpolate(fill_gaps(values[part]), np.nan_to_num(wanted))
        found[part] = np.where(inside, read, np.nan)
    return found


def _stretch_advice() -> str:
    return (
        f"If they show the same course at another pace, pass {option('stretch', True)}; "
        "otherwise cut them to the model's length"
    )
