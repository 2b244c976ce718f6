"""What a day's scan leaves for the later steps, and the days taken together."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from dtc.data.mms.grid import RATE, STEP
from dtc.data.mms.times import SECOND
from dtc.files import write_arrays
from dtc.scan.candidates import strongest_apart

SHORTEST = 10 * RATE  # a shorter run has no background to judge a pulse by
OVERVIEW_STEPS = 2 * RATE
SNIPPET_POINTS = 90 * RATE
OVERVIEW = np.dtype(
    [("start", "i8"), ("end", "i8"), ("low", "f4"), ("high", "f4"), ("strength", "f4")]
)


@dataclass(frozen=True)
class Summary:
    """The small part of a day's file."""

    probe: str
    simulated: bool
    start: int  # TT2000
    end: int
    scanned: float  # seconds
    too_short: float
    min_score: float
    min_peak_to_peak: float
    candidates: np.ndarray  # with those just outside the day, which `Scan` merges or drops

    @property
    def skipped(self) -> float:
        return max((self.end - self.start) / SECOND - self.scanned, 0)


def write_day(path: Path, summary: Summary, overview: np.ndarray, snippets: np.ndarray) -> None:
    write_arrays(path, **asdict(summary), overview=overview, snippets=snippets)


def format_seconds(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def snippet_stride(duration: float) -> int:
    """The steps between a snippet's points, so that it spans three durations or more."""
    return int(np.ceil(3 * duration * RATE / SNIPPET_POINTS))


class Scan:
    """The days' files. Each candidate appears once, best first; large arrays stay on disk."""

    def __init__(self, paths: list[Path]) -> None:
        pairs = sorted(((_read_summary(path), path) for path in paths), key=lambda p: p[0].start)
        self.days = [day for day, _ in pairs]
        self._paths = [path for _, path in pairs]
        found = np.concatenate([day.candidates for day in self.days])
        origins = [(p, row) for day, p in pairs for row in range(len(day.candidates))]
        kept = strongest_apart(found)
        edges = [edge for day in self.days for edge in (day.start, day.end)]
        kept = kept[np.searchsorted(edges, found["time"][kept], side="right") % 2 == 1]
        self.candidates = found[kept]
        self._origins = [origins[index] for index in kept]

    @property
    def source(self) -> str:
        simulated = any(day.simulated for day in self.days)
        return self.days[0].probe + (" (simulated)" if simulated else "")

    @property
    def coverage(self) -> str:
        """A sentence on how much was scanned and how much skipped."""
        scanned = sum(day.scanned for day in self.days)
        skipped = sum(day.skipped for day in self.days)
        short = sum(day.too_short for day in self.days)
        cause = "gaps, missing files and flagged data"
        if short:
            cause += f", and {format_seconds(short)} in runs shorter than {SHORTEST // RATE} s"
        share = skipped / (scanned + skipped)
        return (
            f"Scanned {format_seconds(scanned)} and skipped {format_seconds(skipped)} "
            f"({share:.1%}: {cause})."
        )

    def snippet(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Seconds from a candidate's centre, and B in LMN (points, 3); NaN in a gap."""
        path, row = self._origins[index]
        steps = np.arange(SNIPPET_POINTS) - SNIPPET_POINTS // 2
        seconds = steps * snippet_stride(self.candidates[index]["duration"]) / RATE
        return seconds, _read_array(path, "snippets")[row]

    def overview(self, bins: int) -> np.ndarray:
        """All scanned data in about this many bins, none of which spans two days."""
        scanned = sum(day.scanned for day in self.days) * SECOND
        factor = int(scanned / (OVERVIEW_STEPS * STEP) / bins) + 1
        return np.concatenate([_coarsen(_read_array(p, "overview"), factor) for p in self._paths])


def overview_bins(time: np.ndarray, b_lmn: np.ndarray) -> np.ndarray:
    """The range of B_N and the mean of |B| in each stretch of an unbroken run."""
    first = np.arange(0, len(time), OVERVIEW_STEPS)
    counts = np.diff(first, append=len(time))
    bins = np.empty(len(first), OVERVIEW)
    bins["start"], bins["end"] = time[first], time[first] + counts * STEP
    bins["low"] = np.minimum.reduceat(b_lmn[:, 2], first)
    bins["high"] = np.maximum.reduceat(b_lmn[:, 2], first)
    bins["strength"] = np.add.reduceat(np.linalg.norm(b_lmn, axis=1), first) / counts
    return bins


def _coarsen(bins: np.ndarray, factor: int) -> np.ndarray:
    """Join `factor` bins into one, starting afresh after any gap that is longer than that."""
    if not len(bins):
        return bins
    gaps = bins["start"][1:] - bins["end"][:-1] > factor * OVERVIEW_STEPS * STEP
    first = np.union1d(np.arange(0, len(bins), factor), np.flatnonzero(gaps) + 1)
    joined = bins[first]
    joined["end"] = np.maximum.reduceat(bins["end"], first)
    joined["low"] = np.minimum.reduceat(bins["low"], first)
    joined["high"] = np.maximum.reduceat(bins["high"], first)
    joined["strength"] = np.add.reduceat(bins["strength"], first) / np.diff(first, append=len(bins))
    return joined


def _read_summary(path: Path) -> Summary:
    with np.load(path) as stored:
        arrays = {field.name: stored[field.name] for field in fields(Summary)}
    return Summary(**{name: a if a.ndim else a.item() for name, a in arrays.items()})


def _read_array(path: Path, name: str) -> np.ndarray:
    with np.load(path) as stored:
        return stored[name]
