"""The days of a scan, taken together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from dtc.data.mms.times import format_utc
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
        self.start, self.end = min(d.start for d in self.days), max(d.end for d in self.days)
        if not self.probes:  # an empty list would read as "no events"
            names = " or ".join(sorted({day.probe for day in self.days}))
            raise InputError(
                f"no valid {names} data to scan were found from {format_utc(self.start)} to "
                f"{format_utc(self.end)}: a run with no gap must last {SHORTEST_SECONDS} s "
                f"and hold {FEWEST_SAMPLES} samples"
            )
        self.limits = Limits(self.days[0].min_score, self.days[0].min_peak_to_peak)
        self.simulated = {day.probe for day in self.days if day.simulated}
        self._origins = [(n, i) for n, d in enumerate(self.days) for i in range(len(d.candidates))]
        self.candidates = np.concatenate([day.candidates for day in self.days])
        self.probe_of = np.array([self.days[n].probe for n, _ in self._origins])
        listed = self.limits.passed(self.candidates)
        self.events = link_sightings(self.candidates, self.probe_of, listed, self.snippet)

    def snippet(self, index: int) -> np.ndarray:
        """B_L, B_M, B_N and |B| around a candidate, at the `SNIPPET_OFFSETS`."""
        day, row = self._origins[index]
        return self._load(day).snippets[row]

    def title(self, probe: str) -> str:
        return probe + " (simulated)" * (probe in self.simulated)

    def covers(self, times: np.ndarray, probe: str | None = None) -> np.ndarray:
        """Whether each time was scanned, by this probe or by any."""
        days = [day for day in self.days if probe in (None, day.probe)]
        starts, ends = np.sort(np.concatenate([day.runs for day in days]), axis=0).T
        return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right")

    @property
    def coverage(self) -> str:
        """A sentence on how much was scanned and how much skipped."""
        scanned = sum(day.scanned for day in self.days)
        skipped = sum(day.skipped for day in self.days)
        short = sum(day.too_short for day in self.days)
        if skipped < 1:
            return f"Scanned {format_seconds(scanned)}."
        cause = "gaps, missing files and flagged data"
        if short:
            cause += f", and {format_seconds(short)} in runs too short to judge"
        share = skipped / (scanned + skipped)
        return (
            f"Scanned {format_seconds(scanned)} and skipped {format_seconds(skipped)} "
            f"({share:.1%}: {cause})."
        )


def format_seconds(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
