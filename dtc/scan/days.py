"""The days of a scan, taken together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.clock import in_words
from dtc.data.probe import Used
from dtc.data.space.tt2000 import utc_texts
from dtc.errors import InputError
from dtc.scan.day import FEWEST_SAMPLES, SHORTEST_SECONDS, Day
from dtc.scan.limits import Limits
from dtc.scan.probes import link_sightings


class Scan:
    """The candidates of all days and probes. The snippets of days in files stay on disk."""

    def __init__(self, days: Sequence[Day | Path]) -> None:
        def load(number: int) -> Day:
            day = days[number]
            return Day.read(day) if isinstance(day, Path) else day

        self._load = lru_cache(maxsize=8)(load)
        self.days = [replace(self._load(n), snippets=np.empty(0)) for n in range(len(days))]
        self.probes = sorted({day.probe for day in self.days if day.scanned})
        span = utc_texts([min(d.start for d in self.days), max(d.end for d in self.days)])
        self.span = " to ".join(text[:19].replace("T", " ") for text in span) + " UTC"
        if not self.probes:  # an empty list would read as "no events"
            names = " or ".join(sorted({day.probe for day in self.days}))
            raise InputError(
                f"no valid {names} data to scan were found from {self.span}: a stretch with no "
                f"gap must last {SHORTEST_SECONDS} s and hold {FEWEST_SAMPLES} samples"
            )
        self.limits = Limits(*self.days[0].limits)
        self._origins = [(n, i) for n, d in enumerate(self.days) for i in range(len(d.candidates))]
        self.candidates = np.concatenate([day.candidates for day in self.days])
        self.probe_of = np.array([self.days[n].probe for n, _ in self._origins], str)
        passed = self.limits.passed(self.candidates)
        self.events = link_sightings(self.candidates, self.probe_of, passed, self.snippet)
        self.best = np.array([event[0][0] for event in self.events], int)

    def snippet(self, index: int) -> np.ndarray:
        """B_L, B_M, B_N and |B| around a candidate, at the `SNIPPET_OFFSETS`."""
        day, row = self._origins[index]
        return self._load(day).snippets[row]

    @property
    def titles(self) -> dict[str, str]:
        """The name of each probe, marked if its files are simulated."""
        simulated = {day.probe for day in self.days if day.simulated}
        return {probe: probe + " (simulated)" * (probe in simulated) for probe in self.probes}

    def covers(self, times: np.ndarray, probe: str) -> np.ndarray:
        """Whether this probe was scanned at each time."""
        days = [day for day in self.days if day.probe == probe]
        starts, ends = np.sort(np.concatenate([day.runs for day in days]), axis=0).T
        return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right")

    @property
    def used(self) -> pd.DataFrame:
        """A row for each way in which a probe was read, with the list of its files."""
        rows = [(day.probe, *row) for day in self.days if day.scanned for row in day.used.tolist()]
        table = pd.DataFrame(rows, columns=["probe", *Used._fields]).drop_duplicates()
        return table.groupby(["probe", *Used._fields[1:]])["file"].agg(sorted).reset_index()

    @property
    def coverage(self) -> str:
        """How much was scanned. The time between two bursts is not counted as lost."""
        scanned, short, bridged = (
            sum(getattr(day, name) for day in self.days)
            for name in ("scanned", "too_short", "bridged")
        )
        # A stretch that runs on past midnight is one.
        ends = {(day.probe, end) for day in self.days for end in day.runs[:, 1]}
        count = (
            sum((d.probe, start) not in ends for d in self.days for start in d.runs[:, 0]) - bridged
        )
        text = f"Scanned {in_words(scanned)} of data" + f" in {count:,} stretches" * (count > 1)
        text += f", bridging {bridged:,} hole{'s' * (bridged > 1)}" * (bridged > 0)
        text += f". Another {in_words(short)} came in pieces too short to judge" * (short > 0)
        empty = sum(not day.scanned for day in self.days)
        return text + f". {empty:,} of the {len(self.days):,} days had none" * (empty > 0) + "."
