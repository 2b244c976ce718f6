"""The ways to draw a set of series: whole, and where that is a comb or a cloud, also condensed."""

from dataclasses import dataclass, replace

import numpy as np

from dtc.data.dataset import Dataset
from dtc.features.cycles import Cycle
from dtc.features.uneven import own_samples, strongest_period
from dtc.report.arithmetic import means_at, nonzero
from dtc.report.clock import Clock

STRETCHES = 96
PHASES = 24  # in the period of a series at uneven times


@dataclass(frozen=True, eq=False)
class View:
    name: str
    clock: Clock
    values: np.ndarray  # (n, channels, places)
    phases: np.ndarray | None = None  # (length,) the place of each step of the data, if averaged
    cycle: str = ""  # such as "day", if the last place is next to the first
    periods: np.ndarray | None = None  # (n,) in steps, if each series is folded on its own

    @property
    def stretches(self) -> np.ndarray:
        """(places,): in which of a few even stretches each place lies."""
        length = self.values.shape[2]
        return ((np.arange(length) + 1) * min(length, STRETCHES) - 1) // length


def views_of(dataset: Dataset, likenesses: list[str]) -> list[View]:
    """The whole series, and then any condensed view. `likenesses` are what the fit compared."""
    clock, uneven = Clock.of(dataset), dataset.sample_values is not None
    whole = View("Whole series", clock, dataset.values)
    if "period" in likenesses:
        return [whole, _on_own_periods(dataset, clock)]
    if cycle := Cycle.find(dataset, required="cycle" in likenesses):
        folded, phases = clock.folded(cycle.name, cycle.period)
        name = "cycle of " * cycle.name[0].isdigit() + cycle.name
        means = means_at(dataset.values, phases)
        return [whole, View(f"Each series' mean {name}", folded, means, phases, name)]
    if uneven:  # so few stretches that a series has samples in most of them
        width, usual = len(clock.values), np.median(np.sum(~np.isnan(dataset.values[:, 0]), axis=1))
        phases = np.arange(width) * int(np.clip(usual / 2, 2, 200)) // width
        middles = means_at(np.arange(width)[None], phases)[0].astype(int)
        coarse = replace(clock, values=clock.values[middles])
        return [
            whole,
            View("Means over stretches", coarse, means_at(dataset.values, phases), phases),
        ]
    return [whole]


def _on_own_periods(dataset: Dataset, clock: Clock) -> View:
    """The period is that of the first channel. Its fundamental wave peaks in the middle."""
    curves, periods = [], []
    for index, (times, values) in enumerate(own_samples(dataset)):
        if index % dataset.values.shape[1] == 0:
            periods.append(strongest_period(times, values))
            wave = (values - values.mean()) @ np.exp(-2j * np.pi * times / periods[-1])
        turns = times / periods[-1] + np.angle(wave) / 2 / np.pi + 0.5
        places = np.floor(turns * PHASES).astype(int) % PHASES
        sums, counts = (np.bincount(places, weights, PHASES) for weights in (values, None))
        curves.append(sums / nonzero(counts))
    phases = Clock((np.arange(PHASES) + 0.5) / PHASES, "phase of its own period")
    folded = np.reshape(curves, (len(dataset), -1, PHASES))
    return View("Each series' mean period", phases, folded, periods=np.array(periods) / clock.step)
