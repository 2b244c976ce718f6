"""Notice the structure that a collection has, and choose the likeness that suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import fill_gaps, z_normalize
from dtc.errors import InputError
from dtc.features.cycles import Cycle
from dtc.features.sampling import spaced_rows
from dtc.features.uneven import Course, Rhythm, own_samples, periodic_share
from dtc.recipes.multiscale.drift import AROUND, running_median, runs_of
from dtc.groupings import Grouping

Summary = Cycle | Course | Rhythm
SUMMARIES: dict[str, Callable[..., Summary]] = {"cycle": Cycle, "samples": Course, "period": Rhythm}

DRIFTING = 0.1  # the share of the variance that lies in the drift
LEVELLED = 0.9  # the share of the variance that lies between the series' means
SHORTEST_WALK = 40
STRAYS = 0.1  # the windows on the wrong side of a lasting change, over those on its shorter side
GRADES = {"gap": 2, "continuum": 1, "noise": 0, None: 0}


def likenesses(dataset: Dataset, by_level: bool) -> list[str]:
    """The likenesses to try for `by="auto"`. If there are two, the second is the plainer."""
    some = dataset.take(spaced_rows(dataset.values, 128))
    if _is_uneven(some):
        return ["period" if periodic_share(some) > 0.5 else "samples"]
    x = fill_gaps(some.values)
    x /= np.abs(x).max(axis=(0, 2), keepdims=True).clip(1e-300)
    if _drifts(dataset):
        return ["recurring", "overall"]
    if _walk_together(x):
        return ["changes", "overall"]
    if Cycle.find(some):
        return ["cycle", "overall"]
    if by_level and level_share(x) > LEVELLED:
        return ["level", "overall"]
    return ["overall"]


def settles(first: Grouping) -> bool:
    """Whether the first likeness is so clearly right that the plainer need not be tried."""
    return first.kind == "gap" and first.by != "recurring"


def plainer_wins(first: Grouping, plainer: Grouping, dataset: Dataset) -> bool:
    if first.repeats(plainer):
        return False
    if first.by == "level":
        return True
    in_order = plainer.labels[plainer.labels >= 0][time_order(dataset)]
    if first.by == "recurring" and plainer.kind == "gap" and _lasting(in_order):
        return True
    return GRADES[plainer.kind] > GRADES[first.kind]


def alternatives(dataset: Dataset, tried: list[str]) -> list[str]:
    """The likenesses that may give other good groupings, the likeliest first."""
    if {"period", "samples"} & {*tried}:
        return [*tried, "samples", "level"]
    return [*tried, "overall", "pattern", "curve", "level"]


def summary_for(by: str, dataset: Dataset, normalize: bool) -> Summary | None:
    """What stands for each series, in the likenesses that do not compare the series themselves."""
    if by == "cycle":
        if cycle := Cycle.find(dataset) or Cycle.find(dataset, required=True):
            return cycle
        raise InputError("by='cycle' needs series that span two days, weeks or years at least")
    if by == "samples":
        return Course.of(dataset)
    return Rhythm(sized=not normalize) if by == "period" else None


def time_order(dataset: Dataset) -> np.ndarray:
    """The rows by their starts or, if they have none, as they were given."""
    return (
        np.arange(len(dataset))
        if dataset.starts is None
        else np.argsort(dataset.starts, stable=True)
    )


def level_share(x: np.ndarray) -> float:
    between, total = x.mean(axis=2).var(axis=0), x.var(axis=(0, 2))
    return float(np.mean(between[total > 0] / total[total > 0])) if total.any() else 0.0


def _is_uneven(dataset: Dataset) -> bool:
    """Whether the series have times of their own, with more than jitter between them."""
    times = dataset.sample_times
    if times is None or np.array_equal(times, times[:1].repeat(len(times), 0), equal_nan=True):
        return False
    waits = [np.percentile(np.diff(t), [10, 90]) for t, _ in own_samples(dataset) if len(t) > 2]
    return sum(long > 1.9 * short for short, long in waits) > len(waits) / 2


def _drifts(dataset: Dataset) -> bool:
    """Whether these are windows of one recording, each like those around it."""
    starts = dataset.starts
    if starts is None or len(starts) < 2 * AROUND or len(np.unique(starts)) < len(starts):
        return False
    if dataset.window is None or dataset.window[0] != dataset.window[1]:
        return False
    rows = runs_of(time_order(dataset), AROUND * dataset.values[0].size)
    x = fill_gaps(dataset.values[rows]).swapaxes(0, 1)
    x = z_normalize(x.reshape(len(x), -1)).reshape(x.shape).swapaxes(0, 1)
    x -= np.median(x, axis=0)
    return bool(np.square(running_median(x)).sum() > DRIFTING * np.square(x).sum())


def _walk_together(x: np.ndarray) -> bool:
    """Whether the series are random walks whose steps correlate, as prices are."""
    n, _, length = x.shape
    if length < SHORTEST_WALK or n < 3:
        return False
    steps = np.sign(np.diff(x))  # signs, so that neither size nor one shared jump counts
    signs = z_normalize(steps)
    flat = signs.reshape(n, -1)
    strengths, loadings = np.linalg.eigh(flat @ flat.T / flat.shape[1])
    by_chance = (1 + (n / flat.shape[1]) ** 0.5) ** 2  # Marchenko & Pastur 1967
    if (steps == 0).mean() > 0.3 or strengths[-1] < 1.3 * by_chance:
        return False
    # No step of a walk foretells a later one: neither in a series, nor in what they share.
    own = np.median((signs[..., 1:] * signs[..., :-1]).mean(axis=2), axis=0)
    shared = z_normalize(loadings[:, -1] @ flat)
    echoes = np.array([np.mean(shared[lag:] * shared[:-lag]) for lag in range(1, 11)])
    always = np.abs(shared).mean() > 0.7  # and not only at set times, such as a shift's start
    return bool(always and np.abs(own).max() < 0.2 and np.mean(echoes**2) < 0.004 + 2 / length)


def _lasting(labels: np.ndarray) -> bool:
    """Whether at some date, not near an end, some clusters give way to others for good."""
    before = np.cumsum(labels[:, None] == np.unique(labels), axis=0)
    wrong = np.minimum(before, before[-1] - before).sum(axis=1)
    sides = np.minimum(np.arange(1, len(labels) + 1), np.arange(len(labels))[::-1])
    return bool(((sides >= AROUND) & (wrong < STRAYS * sides)).any())
