"""One probe's day: search its unbroken runs, and keep what the catalogue and the page show."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from dtc.data.mms.field import Segment
from dtc.data.mms.times import SECOND
from dtc.files import write_arrays
from dtc.scan.candidates import CANDIDATE, SNIPPET_OFFSETS, measure, snippet
from dtc.scan.chance import chance_rates
from dtc.scan.detect import cadence, find_pulses, grid_time, on_grid, without_spikes
from dtc.scan.limits import Limits
from dtc.scan.overview import BIN, MOST_BINS, overview_bins

SHORTEST_SECONDS = 10  # a shorter run has no background to judge a pulse by
FEWEST_SAMPLES = 8
# A probe counts as having seen another's event if it gives it this share of the lowest score.
FAINT = 0.5


@dataclass(frozen=True)
class Day:
    probe: str
    simulated: bool
    own_normal: bool  # given by the user, in place of the model's
    start: int  # TT2000
    end: int
    runs: np.ndarray  # (n, 2): the start and the end of each stretch that was scanned
    too_short: float  # s
    min_score: float
    min_peak_to_peak: float
    candidates: np.ndarray  # of CANDIDATE
    snippets: np.ndarray  # (candidates, points, 4)
    overview: np.ndarray  # of BIN

    @property
    def scanned(self) -> float:
        return float(np.diff(self.runs).sum()) / SECOND

    @property
    def skipped(self) -> float:
        return max((self.end - self.start) / SECOND - self.scanned, 0)

    def write(self, path: Path) -> None:
        write_arrays(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def read(cls, path: Path) -> "Day":
        with np.load(path) as stored:
            return cls(**{name: a if a.ndim else a.item() for name, a in stored.items()})


def scan_day(
    segments: list[Segment], probe: str, start: int, end: int, limits: Limits, faint: bool = False
) -> Day:
    """`segments` should reach `PADDING` past the day. `faint` keeps pulses down to `FAINT`."""
    candidates, snippets, runs = [np.empty(0, CANDIDATE)], [], []
    scanned, too_short = [], 0.0
    for segment in segments:
        own = slice(*np.searchsorted(segment.time, [start, end]))
        if own.start == own.stop:
            continue
        wait = round(cadence(segment.time) * SECOND) if len(segment.time) > 1 else 0
        first, last = segment.time[0], segment.time[-1] + wait
        run = max(first, start), min(last, end)
        if last - first < SHORTEST_SECONDS * SECOND or len(segment.time) < FEWEST_SAMPLES:
            too_short += (run[1] - run[0]) / SECOND
            continue
        runs.append(run)
        scanned.append((segment.time[own], segment.b_lmn[own]))
        candidates.append(_candidates(without_spikes(segment), start, end, limits, faint))
        snippets += [snippet(segment, candidate) for candidate in candidates[-1]]
    samples_a_bin = 1 + sum(len(time) for time, _ in scanned) // MOST_BINS
    bins = [
        overview_bins(time, b_lmn, samples_a_bin, run[1])
        for (time, b_lmn), run in zip(scanned, runs, strict=True)
    ]
    return Day(
        probe=probe,
        simulated=any(segment.simulated for segment in segments),
        own_normal=any(segment.normal is not None for segment in segments),
        start=start,
        end=end,
        runs=np.array(runs, np.int64).reshape(-1, 2),
        too_short=too_short,
        min_score=limits.min_score,
        min_peak_to_peak=limits.min_peak_to_peak,
        candidates=np.concatenate(candidates),
        snippets=np.array(snippets, np.float32).reshape(-1, len(SNIPPET_OFFSETS), 4),
        overview=np.concatenate([np.empty(0, BIN), *bins]),
    )


def _candidates(segment: Segment, start: int, end: int, limits: Limits, faint: bool) -> np.ndarray:
    grid = on_grid(segment)
    pulses = find_pulses(grid, limits.min_score * (FAINT if faint else 1))
    pulses = pulses[[start <= grid_time(centre) < end for centre in pulses["centre"]]]
    found = np.array([measure(segment, pulse) for pulse in pulses], CANDIDATE)
    listed = limits.passed(found)
    found["chance"][listed] = chance_rates(grid, pulses[listed])
    return found if faint else found[listed]
