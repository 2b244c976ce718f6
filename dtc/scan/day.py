"""One probe's day: search its field, and keep what the catalogue and the page show."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from dtc.data.mms.events import Event
from dtc.data.mms.grid import PADDING, PHASE
from dtc.data.probe import Probe
from dtc.data.space.segments import Segment, cadence, holes
from dtc.data.space.tt2000 import SECOND
from dtc.errors import InputError
from dtc.files import write_arrays
from dtc.scan.candidates import CANDIDATE, SNIPPET_OFFSETS, measure, snippets
from dtc.scan.chance import chance_rates
from dtc.scan.detect import PULSE, find_pulses, grid_time, on_grid, without_spikes
from dtc.scan.fits import BRIDGED, WIDEST
from dtc.scan.limits import LONGEST_SECONDS, Limits
from dtc.scan.overview import BIN, MOST_BINS, overview_bins

SHORTEST_SECONDS = 10  # a shorter stretch has no background to judge a pulse by
FEWEST_SAMPLES = 8
SLOWEST = 60  # s between samples
# A probe counts as having seen another's event if it gives it this share of the lowest score.
FAINT = 0.5
USUAL_SECONDS = 30  # how long an event is drawn that was listed by a single time


@dataclass(frozen=True)
class Day:
    probe: str
    simulated: bool
    used: np.ndarray  # (files, 4) text: rows of `Used`
    limits: np.ndarray  # the fields of `Limits`
    start: int  # TT2000
    end: int
    runs: np.ndarray  # (n, 2): the start and the end of each stretch with no hole
    bridged: int  # holes that were interpolated across
    too_short: float  # s
    candidates: np.ndarray  # of CANDIDATE
    snippets: np.ndarray  # (candidates, points, 4)
    overview: np.ndarray  # of BIN

    @property
    def scanned(self) -> float:
        return float(np.diff(self.runs).sum()) / SECOND

    def write(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    @classmethod
    def read(cls, path: Path) -> "Day":
        with np.load(path) as stored:
            return cls(**{name: a if a.ndim else a.item() for name, a in stored.items()})


def scan_day(
    probe: Probe, start: int, end: int, limits: Limits, listed: Sequence[Event], faint: bool
) -> Day:
    """The `listed` events are measured too, so that the page can draw those that are missed.

    `faint` keeps pulses down to `FAINT`, for a scan of several probes.
    """
    candidates, bins, spans = [np.empty(0, CANDIDATE)], [np.empty(0, BIN)], [np.empty((0, 2), int)]
    fields: list[np.ndarray] = []
    too_short = 0.0
    segments = probe.segments(start - PADDING, end + PADDING, int(BRIDGED * WIDEST * SECOND))
    samples_a_bin = 1 + sum(len(segment.time) for segment in segments) // MOST_BINS
    for segment in segments:
        own, wait = slice(*np.searchsorted(segment.time, [start, end])), cadence(segment.time)
        if not len(time := segment.time[own]):
            continue
        first, last = segment.time[0], segment.time[-1] + round(wait * SECOND)
        span = max(first, start), min(last, end)
        if last - first < SHORTEST_SECONDS * SECOND or len(segment.time) < FEWEST_SAMPLES:
            too_short += (span[1] - span[0]) / SECOND
            continue
        if wait > SLOWEST:
            raise InputError(
                f"{probe.name}: samples {wait:,.0f} s apart are too slow: {SLOWEST} s is the most"
            )
        # A sample stands for one wait, which at a change of cadence may outlast a hole.
        resumes = time[(after := holes(time) + 1)]
        pauses = np.minimum(time[after - 1] + round(wait * SECOND), resumes - 1)
        spans.append(np.column_stack([np.append(span[0], resumes), np.append(pauses, span[1])]))
        shown = np.array([segment.b_lmn[own, 2], segment.strength[own]]).T
        bins.append(overview_bins(time, shown, samples_a_bin, span[1]))
        near = [event for event in listed if span[0] <= event.centre < span[1]]
        candidates.append(_candidates(without_spikes(segment), start, end, limits, near, faint))
        fields += snippets(segment, candidates[-1])
    return Day(
        probe=probe.name,
        simulated=any(segment.simulated for segment in segments),
        used=np.array(probe.used, str).reshape(-1, 4),
        limits=np.array(astuple(limits)),
        start=start,
        end=end,
        runs=np.concatenate(spans),
        bridged=sum(len(runs) - 1 for runs in spans[1:]),
        too_short=too_short,
        candidates=np.concatenate(candidates),
        snippets=np.array(fields, np.float32).reshape(-1, len(SNIPPET_OFFSETS), 4),
        overview=np.concatenate(bins),
    )


def _candidates(
    segment: Segment, start: int, end: int, limits: Limits, listed: list[Event], faint: bool
) -> np.ndarray:
    grid = on_grid(segment)
    pulses = find_pulses(grid, limits.min_score * (FAINT if faint else 1), limits)
    times = grid_time(pulses["centre"])
    pulses = pulses[(start <= times) & (times < end)]
    events = np.zeros(len(listed), PULSE)
    events["centre"] = [(event.centre - PHASE) / SECOND for event in listed]
    durations = [(event.end - event.start) / SECOND or USUAL_SECONDS for event in listed]
    events["width"] = np.clip(durations, 4 * grid.narrowest + 1, LONGEST_SECONDS) / 4
    pulses = np.concatenate([pulses, events])
    found = measure(segment, grid, pulses)
    passed = limits.passed(found)
    found["chance"][passed] = chance_rates(grid, pulses[passed], limits)
    return found[passed | faint | (found["score"] == 0)]
