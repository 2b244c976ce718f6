"""What makes series comparable: among themselves in a fit, and with the model afterwards.

Series on a shared clock are compared where they overlap.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from dtc.data import matching
from dtc.data.clock import common_zone, elapsed, in_words, span_text, wall_clock
from dtc.data.completion import completed, templates_of
from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.matching import LEAST_OVERLAP, LENGTH_TOLERANCE, MOST_FILLED, window_seconds
from dtc.data.series import MIN_LENGTH, SHORTEST, Collection, extent, fill_gaps, slices, stretch
from dtc.data.tables.layout import Layout
from dtc.errors import InputError

NEARLY_EMPTY = 0.02  # of the values that a series usually has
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
        reference = replace(reference, zone="" if reference.window else "UTC")
        return cls(reference, lengths, by_calendar=False)

    def reading(self, layout: Layout, cut: bool = True) -> Layout:
        """The user's options for reading new data, and those that the fit's data were read with."""
        if self.reference.window and cut and layout.window is None:
            layout = replace(layout, window=self.reference.window[0], hop=self.reference.window[1])
        zone = layout.zone or (self.reference.zone if layout.window else None) or None
        if zone is None and not self.by_calendar:
            zone = ""  # format 2 cut windows at the times as they were written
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
        return _without_outsiders(self._on_clock(kept))

    def collect(self, dataset: Dataset, normalize: bool, fitting: bool = False) -> Collection:
        """`dataset` comes from `comparable` or `match`."""
        values, templates, clock = dataset.values, self.reference.values, self.reference.times
        if clock is not None and dataset.times is not None and np.array_equal(dataset.times, clock):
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
            raise matching.not_comparable(
                f"series {listed(dataset.ids[odd], 1)}: {steps[odd][0]:,} steps, but the model was "
                f"fitted on {fitted}"
            )

    def _on_clock(self, kept: Kept) -> Kept:
        model, dataset, steps = self.reference, kept.dataset, None
        values = dataset.values
        if model.starts is not None and window_seconds(dataset) == window_seconds(model):
            values, steps = matching.in_phase(dataset, model.starts[0])
        if places := matching.find_places(model, dataset, self.by_calendar and not model.window):
            back = np.nan_to_num(np.rint(places[1]), nan=-1).astype(int)
            values = matching.read_at(values, places[0])
            steps = back if steps is None else back[steps]
        clock = {name: getattr(model, name) for name in ("times", "step_seconds", "zone")}
        return Kept(replace(dataset, values=values, **clock), kept.rows, steps)


def pick_channels(dataset: Dataset, model: Dataset) -> Dataset:
    """By name where both have names, in any letter case; otherwise by place."""
    wanted, given = model.channels, dataset.channels
    count, needed = dataset.values.shape[1], model.values.shape[1]
    lone = count == needed == 1 and {name.lower() for name in wanted + given} & _ANY_VALUE
    if wanted and given and wanted != given and not lone:
        places = {name.lower(): j for j, name in enumerate(given)}
        places |= {name: j for j, name in enumerate(given)}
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
    times, ticks = dataset.times[span], elapsed(dataset.times, dataset.times[0])
    rest = in_words((ticks[-1] - np.ptp(ticks[span])) / 1e9)
    rest = f"{width - len(times):,} steps" if times.dtype.kind == "f" else rest
    cropped = replace(dataset, values=values, times=times).noting(
        f"compared from {span_text(times, dataset.zone)} ({len(times):,} steps), where the series "
        f"overlap, which leaves out {rest}"
    )
    steps = (np.arange(width) if kept.steps is None else kept.steps) - span.start
    return Kept(cropped, kept.rows, np.where((steps >= 0) & (steps < len(times)), steps, -1))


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
    """One window's local start, if nearly all begin at the same time of day or week."""
    if dataset.starts is None or not window_seconds(dataset):
        return None
    start = wall_clock(dataset.starts[:1], dataset.zone)
    return start if np.mean(matching.window_phases(dataset, start[0]) % 1 == 0) > 0.9 else None
