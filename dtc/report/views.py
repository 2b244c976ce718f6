"""The ways to draw a set of series: whole, and where that is a comb or a cloud, also condensed."""

from dataclasses import dataclass

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import slices
from dtc.features.cycles import Cycle
from dtc.features.uneven import own_samples, strongest_period
from dtc.report.arithmetic import nonzero, run_means
from dtc.report.clock import Clock

PHASES = 24  # in the period of a series at uneven times


@dataclass(frozen=True, eq=False)
class View:
    name: str
    clock: Clock
    values: np.ndarray  # (n, channels, places)
    phases: np.ndarray | None = None  # (length,) the place of each step of the data, if averaged
    cycle: str = ""  # such as "day", if the last place is next to the first
    periods: np.ndarray | None = None  # (n,) in steps, if each series is folded on its own


def views_of(dataset: Dataset, likenesses: list[str]) -> list[View]:
    """The whole series, and then any condensed view. `likenesses` are what the fit compared."""
    clock, uneven = Clock.of(dataset), dataset.sample_values is not None
    whole = View("Whole series", clock, dataset.values)
    if "period" in likenesses:
        return [whole, _on_own_periods(dataset, clock)]
    if cycle := Cycle.find(dataset, required="cycle" in likenesses):
        folded, phases = clock.folded(cycle.name, cycle.period)
        name = f"Each series' mean {cycle.name}"
        return [whole, View(name, folded, _means(dataset, phases), phases, cycle.name)]
    if uneven:  # so few stretches that a series has samples in most of them
        width, usual = len(clock.values), np.median(np.sum(~np.isnan(dataset.values[:, 0]), axis=1))
        phases = np.arange(width) * int(np.clip(usual / 2, 2, 200)) // width
        middles = run_means(np.arange(width) + 0.0, np.unique(phases, return_index=True)[1])
        coarse = Clock(**vars(clock) | {"values": clock.values[middles.astype(int)]})
        return [whole, View("Means over even stretches", coarse, _means(dataset, phases), phases)]
    return [whole]


def _means(dataset: Dataset, phases: np.ndarray) -> np.ndarray:
    order = np.argsort(phases, kind="stable")
    firsts, values = np.unique(phases[order], return_index=True)[1], dataset.values
    parts = slices(len(values), values[0].size)
    return np.concatenate([run_means(values[part][..., order], firsts) for part in parts])


def _on_own_periods(dataset: Dataset, clock: Clock) -> View:
    """The period is that of the first channel. Its fundamental wave peaks in the middle."""
    curves, periods = [], []
    for index, (times, values) in enumerate(own_samples(dataset)):
        if index % dataset.values.shape[1] == 0:
            periods.append(strongest_period(times, values))
            wave = (values - values.mean()) @ np.exp(-2j * np.pi * times / periods[-1])
        places = (
            (times / periods[-1] + np.angle(wave) / 2 / np.pi + 0.5) * PHASES // 1 % PHASES
        ).astype(int)
        curves.append(
            np.bincount(places, values, PHASES) / nonzero(np.bincount(places, None, PHASES))
        )
    phases = Clock((np.arange(PHASES) + 0.5) / PHASES, "phase of its own period")
    folded = np.reshape(curves, (len(dataset), -1, PHASES))
    return View("Each series' mean period", phases, folded, periods=np.array(periods) / clock.step)
