"""The typical day, week or year of long series."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import fill_gaps, slices, z_normalize
from dtc.errors import InputError
from dtc.features.sampling import spaced_rows
from dtc.features.words import run_means

SECONDS = {"day": 86400.0, "week": 604800.0, "year": 31556952.0}
# Without a clock: the steps that a day, week or year has at the usual rates of sampling.
STEPS = (7, 12, 24, 48, 52, 96, 144, 168, 288, 336, 365, 672)
FEWEST_PHASES, MOST_PHASES = 5, 366
FEWEST_CYCLES = 3
REPEATS = 0.5  # the correlation between the typical cycles of the first and the second half
LONGER_BY = 1.5  # the times more variance that a longer cycle must explain


@dataclass(frozen=True)
class Cycle:
    name: str  # "day", "week", "year", or a number of steps
    period: float  # in seconds, or in steps
    phases: int
    origin: float  # a time of phase 0
    in_shares: bool  # no value is negative

    @classmethod
    def find(cls, dataset: Dataset, required: bool = False) -> Self | None:
        """The cycle that most series repeat. If `required`, the likeliest even if few do."""
        width, seconds = dataset.values.shape[2], dataset.clock_seconds()
        if seconds is None:
            periods = {f"{p} steps": float(p) for p in STEPS if required or width % p == 0}
        else:
            periods = SECONDS
        clock = np.arange(width) if seconds is None else seconds[0]
        step, best, most = np.median(np.diff(clock)), None, -np.inf if required else 0.0
        some = dataset.take(spaced_rows(dataset.values, 64))
        values = z_normalize(fill_gaps(some.values)) if periods else some.values
        fewest = 2 if required else FEWEST_CYCLES * (2 if seconds is None else 1)
        for name, period in periods.items():
            steps = round(period / step)
            if steps < FEWEST_PHASES or np.ptp(clock) + 2 * step < period * fewest:
                continue
            phases = steps // -(-steps // MOST_PHASES)
            cycle = cls(name, period, phases, float(clock[0]), not (some.values < 0).any())
            x, places, half = _less_mean(values, steps), cycle.places(some), width // 2
            first = _means(x[..., :half], places[:, :half], phases)
            second = _means(x[..., half:], places[:, half:], phases)
            first, second = np.nan_to_num([first, second])
            variance = (first * second).mean()
            repeats = (z_normalize(first) * z_normalize(second)).mean(axis=2).max(axis=1)
            # A few phases correlate by chance more easily than many.
            clear = np.quantile(repeats, 0.25 if seconds is None else 0.5) > REPEATS + 1 / phases
            if (required or clear) and variance > LONGER_BY * most:
                best, most = cycle, max(variance, 0)
        return best

    def places(self, dataset: Dataset) -> np.ndarray:
        """The phase of each step, (1 or n, length). Without a clock, a series starts a cycle."""
        clock = np.arange(dataset.values.shape[2])[None]
        if self.name in SECONDS:
            if (seconds := dataset.clock_seconds()) is None:
                raise InputError(f"the model compares typical {self.name}s, so series need times")
            clock = seconds - self.origin
        return np.floor(clock / self.period * self.phases + 0.499).astype(int) % self.phases

    def means(self, dataset: Dataset) -> np.ndarray:
        """Each series' mean cycle (n, channels, phases), with NaN at phases that it lacks."""
        values = dataset.values
        places = np.broadcast_to(self.places(dataset), values[:, 0].shape)
        parts = slices(len(values), values[0].size)
        return np.concatenate([_means(values[part], places[part], self.phases) for part in parts])

    def __call__(self, dataset: Dataset) -> np.ndarray:
        """The mean cycles, without their size."""
        means = fill_gaps(self.means(dataset))
        if not self.in_shares:
            return z_normalize(means)
        # The root of each phase's share, so that one sharp peak does not outweigh all the rest.
        means = means.clip(0)
        level = means.mean(axis=2, keepdims=True)
        return np.sqrt(means / np.where(level > 0, level, 1))


def _means(x: np.ndarray, places: np.ndarray, phases: int) -> np.ndarray:
    """The mean of the observed values at each phase; NaN where there is none."""
    cells = places[:, None] + phases * np.arange(x[..., 0].size).reshape(*x.shape[:2], 1)
    known, size = ~np.isnan(x), x[..., 0].size * phases
    sums, counts = (np.bincount(cells[known], own, size) for own in (x[known], None))
    return (sums / np.where(counts > 0, counts, np.nan)).reshape(*x.shape[:2], phases)


def _less_mean(x: np.ndarray, steps: int) -> np.ndarray:
    """Less the mean of the cycle around each step, since a folded trend looks like a cycle."""
    steps = min(steps, x.shape[2])
    starts = np.clip(np.arange(x.shape[2]) - steps // 2, 0, x.shape[2] - steps)
    return x - run_means(x, starts, starts + steps)
