"""What an engineer asks of each state: how often, for how long, and what sets it apart."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from dtc.data.clock import elapsed
from dtc.data.dataset import Dataset
from dtc.report.arithmetic import correlation, ratio
from dtc.report.clock import Clock
from dtc.report.rhythm import periods
from dtc.report.wording import joined, numbers
from dtc.states.segments import segment_edges

GAP = 10  # times the usual wait nearby: the logger was off
LAGS, DECILES = 2 ** np.arange(7), (0.1, 0.5, 0.9)
MOST_STEPS = 20_000  # of a state, from which its rhythm is measured
MOST_COMPARED = 60  # states, by share; a table of the others has their visits alone
MOST_NAMED = 3  # channels in a sentence
# The least difference that is named: of medians in ranges, of ranges as a factor, of correlations.
LEVEL, RANGE, RHYTHM = 0.4, 1.6, 0.35


class StateTable:
    """Arrays have a row for each of `states`. Times are in seconds, if the file has a unit."""

    def __init__(self, recording: Dataset, labels: np.ndarray) -> None:
        self.recording, self.labels, self.values = recording, labels, recording.values[0]
        self.names = recording.channels or [f"channel {j + 1}" for j in range(len(self.values))]
        times, self.clock = recording.times, Clock.of(recording)
        waits = np.diff(np.arange(len(labels) + 0.0) if times is None else elapsed(times, times[0]))
        if times is not None and times.dtype.kind in "mM":
            waits = waits / 1e9
        elif recording.step_seconds:
            waits = waits * recording.step_seconds / np.median(waits)
        usual = median_filter(waits, 9, mode="mirror")
        self.gaps = np.flatnonzero(waits > GAP * usual)  # the steps that one follows
        self.elapsed = np.append(0, waits.cumsum())
        # A step lasts until the next one, but not through a gap.
        self.lasts = np.append(np.where(waits > GAP * usual, usual, waits), usual[-1])
        self.edges = segment_edges(labels, times)
        first, last = self.edges[:-1], self.edges[1:] - 1
        lasted = self.elapsed[last] - self.elapsed[first] + self.lasts[last]
        self.visits = pd.Series(lasted, labels[first])
        self.shares = pd.Series(self.lasts).groupby(labels).sum() / self.lasts.sum()
        self.states = np.sort(self.shares.nlargest(MOST_COMPARED).index)

    def frame(self) -> pd.DataFrame:
        """The table of states.csv."""
        visits, unit = self.visits.groupby(level=0), "_s" * self.clock.timed
        named = ["; ".join(self.names[j] for j in self._named(i)) for i in range(len(self.states))]
        columns = {
            "share": self.shares.round(6),
            "visits": visits.size(),
            f"usual_visit{unit}": visits.median().round(6),
            f"longest_visit{unit}": visits.max().round(6),
            "channels": dict(zip(self.states, named, strict=True)),
            "description": {s: self._sentence(i) for i, s in enumerate(self.states)},
        }
        return pd.DataFrame(columns).fillna("").rename_axis("state").reset_index()

    def telling(self, most: int) -> np.ndarray:
        """All of a few channels. Of many, those in which the states differ, or else the first."""
        contrast = self._contrasts.max(axis=(0, 1))
        count = most if len(self.names) <= most else np.sum(contrast >= 1) or most
        return np.sort(np.argsort(-contrast, kind="stable")[: min(count, most)])

    def longest_visit(self, state: int, steps: int) -> slice:
        """Up to so many steps from the middle of the state's longest stretch without a gap."""
        edges = np.union1d(self.edges, self.gaps + 1)
        index = (np.diff(edges) * (self.labels[edges[:-1]] == state)).argmax()
        start = max(edges[index], (edges[index] + edges[index + 1] - steps) // 2)
        return slice(start, min(edges[index + 1], start + steps))

    @cached_property
    def deciles(self) -> np.ndarray:
        """(states, channels, 3): the values under which 10%, 50% and 90% of the time is spent."""
        found = np.full((len(self.states), len(self.values), 3), np.nan)
        for i, j in np.ndindex(found.shape[:2]):
            if (own := (self.labels == self.states[i]) & ~np.isnan(self.values[j])).any():
                values, weights = self.values[j, own], self.lasts[own]
                found[i, j] = np.quantile(values, DECILES, weights=weights, method="inverted_cdf")
        return found

    @cached_property
    def periods(self) -> np.ndarray:
        """(states, channels): how often the longest visit repeats. NaN where it does not."""
        visits = (self.longest_visit(state, MOST_STEPS) for state in self.states)
        return np.array([periods(self.values[:, None, v]) * self.lasts[v].mean() for v in visits])

    @cached_property
    def _correlations(self) -> np.ndarray:
        """(states, channels, lags): autocorrelation within visits. NaN where few pairs give it."""
        found = np.full((len(self.states), len(self.values), len(LAGS)), np.nan)
        for i, state in enumerate(self.states):
            steps = np.flatnonzero(self.labels == state)
            steps = steps[:: 1 + len(steps) // MOST_STEPS]
            left = self.edges[self.edges.searchsorted(steps, "right")] - steps
            low, _, high = self.deciles[i].T[..., None]
            for k, lag in enumerate(LAGS):
                if len(own := steps[left > lag]) >= max(100, 4 * lag):
                    now, then = (self.values[:, at].clip(low, high) for at in (own, own + lag))
                    found[i, :, k] = correlation(now, then)
        return found

    @cached_property
    def _contrasts(self) -> np.ndarray:
        """(3, states, channels): the mean difference from the other states, where 1 is notable.

        The three are those of level, range and rhythm.
        """
        low, middle, high = self.deciles.transpose(2, 0, 1)
        # The floor keeps a state that never moves from differing infinitely.
        ranges = high - low + 0.02 * (np.fmax.reduce(high) - np.fmin.reduce(low))
        narrow, wide = np.minimum(ranges, ranges[:, None]), np.maximum(ranges, ranges[:, None])
        rhythms = np.abs(self._correlations - self._correlations[:, None])
        pairs = [
            ratio(np.abs(middle - middle[:, None]), (narrow + wide) / 2) / LEVEL,
            np.log(ratio(wide, narrow).clip(1)) / np.log(RANGE),
            np.fmax.reduce(rhythms, axis=3) / RHYTHM,
        ]
        # Roots are averaged, so that one far state does not set all the others apart.
        return (np.sqrt(np.nan_to_num(pairs)).sum(axis=2) / max(1, len(self.states) - 1)) ** 2

    def _named(self, i: int) -> list[int]:
        contrast = self._contrasts[:, i].max(axis=0)
        return [j for j in np.argsort(-contrast, kind="stable")[:MOST_NAMED] if contrast[j] >= 1]

    def _sentence(self, i: int) -> str:
        if self.states[i] < 0:
            return "Unlike every state that the model knows."
        if clauses := [f"{self.names[j]} {self._clause(i, j)}" for j in self._named(i)]:
            return "; ".join(clauses) + "."
        return "No one channel sets it apart." * (len(self.states) > 1)

    def _clause(self, i: int, j: int) -> str:
        (low, middle, high), period = self.deciles[:, j].T, self.periods[:, j]
        level, spread, rhythm = self._contrasts[:, i, j]
        others = np.arange(len(self.states)) != i

        def against(values: np.ndarray) -> str:
            own, *ends = numbers(values[i], np.nanmin(values[others]), np.nanmax(values[others]))
            return f"{own} (elsewhere {' to '.join(dict.fromkeys(ends))})"

        parts = [f"lies around {against(middle)}"] if level >= 1 else []
        if spread >= max(1, level):
            parts.append(f"ranges over {against(high - low)}")
        if rhythm >= 1 and period[i] > 0:
            parts.append(f"repeats every {self.clock.spelled(period[i])}")
        elif rhythm >= max(1, level, spread):
            differences = self._correlations[i, j] - self._correlations[others, j]
            pace = "slowly" if np.nansum(differences) > 0 else "quickly"
            parts.append(f"changes more {pace} than elsewhere")
        return joined(parts)
