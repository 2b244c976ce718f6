"""What makes series comparable: among themselves in a fit, and with the model afterwards.

Series on a shared clock are compared where they overlap. A blank start or end that remains is
filled from the most similar complete series, so that being blank is not what sets it apart.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.grid import elapsed, spelled
from dtc.data.series import MIN_LENGTH, SHORTEST, Collection, extent, slices, stretch
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, option

NEARLY_EMPTY = 0.02  # of the values that a series usually has
LEAST_OVERLAP = 0.25  # of the compared span, that a series must have been observed for
MOST_FILLED = 0.3  # of the compared span, for all but a few series
LENGTH_TOLERANCE = 1.1  # beyond the lengths in the fit
MOST_DONORS, DONOR_VALUES = 256, 2**19
_ANY_VALUE = {"", "value", "values", "y"}  # names that say nothing about a lone channel


class Kept(NamedTuple):
    """The series that can be compared, and where they lie in what was given."""

    dataset: Dataset
    rows: np.ndarray  # of the given series
    steps: np.ndarray | None = None  # for each given step, its step here or -1; None if the same

    def without(self, unwanted: np.ndarray, reason: str) -> "Kept":
        return Kept(self.dataset.without(unwanted, reason), self.rows[~unwanted], self.steps)


def without_empty(dataset: Dataset) -> Kept:
    _, _, counts = extent(dataset.values)
    usual = np.median(counts[counts > 0]) if counts.any() else 1
    kept = Kept(dataset, np.arange(len(dataset)))
    kept = kept.without(counts == 0, "no values" + " in a channel" * (dataset.values.shape[1] > 1))
    least = max(
        min(SHORTEST, usual / 2 + 0.5), NEARLY_EMPTY * usual if dataset.times is not None else 0
    )
    return _not_none(kept.without(counts[kept.rows] < least, "too few values"))


def comparable(dataset: Dataset) -> Kept:
    """The series to fit: on a clock, over the span that they share. Twice is the same as once."""
    kept = without_empty(dataset)
    while kept.dataset.times is not None:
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

    # The fit's channels, times and window. On a clock it also holds some complete series, which
    # fill blank ends; otherwise it holds none.
    reference: Dataset
    lengths: tuple[int, int] | None  # the shortest and longest series; None stretches any length

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """`dataset` comes from `comparable`."""
        first, last, _ = extent(dataset.values)
        donors = np.empty((0, dataset.values.shape[1], 0))
        if dataset.times is not None:
            rows = np.flatnonzero(last - first == (last - first).max())
            most = int(np.clip(DONOR_VALUES // dataset.values[0].size, 8, MOST_DONORS))
            rows = np.sort(np.random.default_rng(0).permutation(rows)[:most])
            width = len(dataset.times)
            donors = np.array([[stretch(c, width) for c in row] for row in dataset.values[rows]])
        kept = ("channels", "times", "step_seconds", "window")
        reference = Dataset(donors, numbered(len(donors)), **{k: getattr(dataset, k) for k in kept})
        return cls(
            reference, None if dataset.stretch else (int(last.min()) + 1, int(last.max()) + 1)
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.reference.to_arrays() | {"lengths": np.array(self.lengths or (), int)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(Dataset.from_arrays(arrays), tuple(arrays["lengths"].tolist()) or None)

    def reading(self, layout: Layout, cut: bool = True) -> Layout:
        """The user's options for reading new data, and those that the fit's data were read with."""
        if self.reference.window and cut and layout.window is None:
            layout = replace(layout, window=self.reference.window[0], hop=self.reference.window[1])
        return replace(layout, stretch=layout.stretch or self.lengths is None)

    def match(self, dataset: Dataset) -> Kept:
        """New series with the model's channels, in its order, and on its clock if it has one."""
        kept = without_empty(pick_channels(dataset, self.reference))
        if dataset.stretch or self.reference.times is None:
            if self.lengths and not dataset.stretch:
                self._refuse_other_lengths(kept.dataset, *self.lengths)
            return kept._replace(dataset=replace(kept.dataset, times=None))
        return _not_none(_without_outsiders(self._on_clock(kept, self.reference.times)))

    def collect(self, dataset: Dataset, normalize: bool, fitting: bool = False) -> Collection:
        """`dataset` comes from `comparable` or `match`."""
        values = dataset.values
        if dataset.times is not None:
            first, last, _ = extent(values)
            blank = np.flatnonzero(last - first + 1 < values.shape[2])
            values = values.astype(float) if len(blank) else values
            for part in slices(len(blank), values[0].size + len(self.reference)):
                rows = blank[part]
                values[rows] = _completed(values[rows], self.reference.values, normalize)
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

    def _on_clock(self, kept: Kept, clock: np.ndarray) -> Kept:
        dataset, ours = kept.dataset, elapsed(clock, clock[0])
        width, step = dataset.values.shape[2], np.median(np.diff(ours))
        if dataset.times is None or dataset.times.dtype != clock.dtype:
            if extent(dataset.values)[1].max() >= len(clock) or width < len(clock):
                raise InputError(
                    f"these series have {width:,} steps and no times like the model's, which has "
                    f"{len(clock):,} from {_span(clock)}. {_stretch_advice()}"
                )
            theirs = np.append(ours, ours[-1] + step * np.arange(1, width - len(clock) + 1))
        else:
            theirs = elapsed(dataset.times, clock[0])
            overlap = np.mean((ours >= theirs[0] - step / 2) & (ours <= theirs[-1] + step / 2))
            as_long = abs(np.ptp(theirs) - ours[-1]) <= (LENGTH_TOLERANCE - 1) * ours[-1]
            recounted = clock.dtype.kind == "f" and abs(theirs[0]) == step  # from 1, and from 0
            if as_long and (overlap < 0.5 or recounted):  # such as the next month
                theirs = ours if width == len(clock) else theirs - theirs[0]
            elif overlap < LEAST_OVERLAP:
                raise InputError(
                    f"these series run from {_span(dataset.times)}, and the model's from "
                    f"{_span(clock)}: they neither overlap nor last as long. {_stretch_advice()}"
                )
        if np.array_equal(ours, theirs):
            return kept._replace(dataset=replace(dataset, times=clock))
        values = _at(dataset.values, _places(ours, theirs))
        steps = np.nan_to_num(np.rint(_places(theirs, ours)), nan=-1).astype(int)
        return Kept(replace(dataset, values=values, times=clock), kept.rows, steps)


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
        for row, channel in np.argwhere(np.isnan(values[..., edge])):
            if first[row] < step < last[row]:
                values[row, channel, edge] = stretch(dataset.values[row, channel], width)[step]
    times = dataset.times[span]
    cropped = replace(dataset, values=values, times=times)
    remark = f"compared from {_span(times)} ({len(times):,} steps), where the series overlap"
    steps = (np.arange(width) if kept.steps is None else kept.steps) - span.start
    return Kept(
        cropped.noting(remark), kept.rows, np.where((steps >= 0) & (steps < len(times)), steps, -1)
    )


def _without_outsiders(kept: Kept) -> Kept:
    first, last, counts = extent(kept.dataset.values)
    short = last - first + 1 < LEAST_OVERLAP * kept.dataset.values.shape[2]
    return _not_none(kept.without(short | (counts == 0), "too little overlap in time"))


def _not_none(kept: Kept) -> Kept:
    if not len(kept.rows):
        name, reason = next(reversed(kept.dataset.left_out.items()))
        raise InputError(f"no series is left: {name!r} has {reason}, like the others")
    return kept


def _places(wanted: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The fractional step of each wanted time; NaN if it lies over half a step outside."""
    half = np.median(np.diff(times)) / 2 if len(times) > 1 else 0
    places = np.interp(wanted, times, np.arange(len(times))).round(6)
    return np.where((wanted < times[0] - half) | (wanted > times[-1] + half), np.nan, places)


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Series read at fractional steps, across their gaps but never beyond their ends."""
    found = np.full((*values.shape[:2], len(places)), np.nan)
    for index in np.ndindex(values.shape[:2]):
        known = np.flatnonzero(~np.isnan(values[index]))
        found[index] = np.interp(places, known, values[index][known], np.nan, np.nan)
    return found


def _completed(block: np.ndarray, donors: np.ndarray, normalize: bool) -> np.ndarray:
    """Blank ends take the course of the donor that is nearest where the series was observed."""
    first, last, _ = extent(block)
    steps = np.arange(block.shape[2])
    before, after = steps < first[:, None, None], steps > last[:, None, None]
    centre, spread = donors.mean(axis=(0, 2), keepdims=True), donors.std(axis=(0, 2), keepdims=True)
    spread[spread == 0] = 1
    seen = (~np.isnan(block)).astype(float)
    x, d = np.nan_to_num((block - centre) / spread), (donors - centre) / spread

    def total(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:  # (channels, series, donors)
        return ours.swapaxes(0, 1) @ theirs.transpose(1, 2, 0)

    own, cross, other = (x**2).sum(axis=2).T[..., None], total(x, d), total(seen, d**2)
    gains = np.ones_like(cross)
    if normalize:  # nearest in shape, and scaled to fit
        count, sums, theirs = (
            seen.sum(axis=2).T[..., None],
            x.sum(axis=2).T[..., None],
            total(seen, d),
        )
        own, cross, other = (
            own - sums**2 / count,
            cross - sums * theirs / count,
            other - theirs**2 / count,
        )
        gains = np.sqrt(own.clip(0) / np.where(other > 1e-12, other, np.inf))
    nearest = (own - 2 * gains * cross + gains**2 * other).sum(axis=0).argmin(axis=1)
    course = d[nearest] * gains[:, np.arange(len(block)), nearest].T[..., None]

    reach = max(3, len(steps) // 20)  # the donor is moved to meet the series over these steps
    for blank, near in (
        (before, steps < first[:, None, None] + reach),
        (after, steps > last[:, None, None] - reach),
    ):
        weights = seen * near + 1e-9 * seen
        shift = ((x - course) * weights).sum(axis=2, keepdims=True) / weights.sum(
            axis=2, keepdims=True
        )
        fill = (course + shift) * spread + centre
        # Counts and prices stay above zero.
        lowest = np.minimum(
            np.nanmin(block, axis=2, keepdims=True), donors.min(axis=(0, 2), keepdims=True)
        )
        block = np.where(blank, np.where(lowest >= 0, np.maximum(fill, lowest), fill), block)
    return block


def _span(times: np.ndarray) -> str:
    return f"{spelled(times[0])} to {spelled(times[-1])}"


def _stretch_advice() -> str:
    return (
        f"If they show the same course at another pace, pass {option('stretch', True)}; "
        "otherwise cut them to the model's length"
    )
