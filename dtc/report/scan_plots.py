"""The scan page's plots, as SVG coordinates. Matplotlib would take longer than the scan itself."""

from dataclasses import dataclass, field

import numpy as np

from dtc.data.mms.times import SECOND, dates_between, day_span, format_utc
from dtc.report.palette import PALETTE
from dtc.scan.candidates import SNIPPET_OFFSETS, variance_axes
from dtc.scan.overview import coarsen
from dtc.scan.probes import Sighting
from dtc.scan.results import Scan

# The first four are the black, red, green and blue by which MMS papers tell the probes apart.
PROBE_COLOURS = tuple(PALETTE[i] for i in (6, 1, 2, 0, 3, 4, 5, 7))
CLOCK_STEPS = (2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
TIMELINE_WIDTH = 920
LABEL_WIDTH = 80
MOST_B_N = 100  # nT: the timeline is not scaled to the field near perigee

Range = tuple[float, float]


@dataclass
class Plot:
    """A box of pixels that shows the ranges `x` and `y`."""

    width: int
    height: int
    x: Range
    y: Range
    y_label: str
    lines: list[tuple[str, str]] = field(default_factory=list)  # a path and its colour

    def across(self, x: np.ndarray | float) -> np.ndarray:
        return np.round((x - self.x[0]) / (self.x[1] - self.x[0]) * self.width, 1)

    def down(self, y: np.ndarray | float) -> np.ndarray:
        return np.round(np.interp(y, self.y, (self.height, 0)), 1)

    def draw(self, x: np.ndarray, y: np.ndarray, colour: str) -> None:
        """A line, which NaN breaks."""
        known = ~np.isnan(y)
        pens = np.where(np.append(False, known[:-1]), "L", "M")[known]
        points = zip(
            pens, self.across(x[known]).tolist(), self.down(y[known]).tolist(), strict=True
        )
        self.lines.append(("".join(f"{pen}{a},{b}" for pen, a, b in points), colour))

    @property
    def x_ticks(self) -> list[tuple[np.ndarray, str]]:
        return [(self.across(x), _number(x)) for x in round_ticks(self.x, self.width // 40)]

    @property
    def y_ticks(self) -> list[tuple[np.ndarray, str]]:
        most = max(self.height // 40, 4)
        return [(self.down(y), _number(y)) for y in round_ticks(self.y, most)]


def round_ticks(span: Range, most: int) -> np.ndarray:
    """Multiples of 1, 2 or 5 times a power of ten."""
    least = (span[1] - span[0]) / most
    step = next(s for s in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if s >= least)
    return np.arange(np.ceil(span[0] / step), np.floor(span[1] / step) + 1) * step + 0.0


def probe_colour(scan: Scan, probe: str) -> str:
    return PROBE_COLOURS[scan.probes.index(probe) % len(PROBE_COLOURS)]


def field_plots(scan: Scan, event: list[Sighting]) -> list[Plot]:
    """B_L, B_M, B_N and |B| at each probe that saw the event, against seconds from its centre."""
    best = scan.candidates[event[0].candidate]
    seconds = SNIPPET_OFFSETS * best["duration"]
    traces = {}
    for index, _ in event:
        own, values = scan.candidates[index], scan.snippet(index)
        times = SNIPPET_OFFSETS * own["duration"] + (own["time"] - best["time"]) / SECOND
        shown = np.abs(times) <= seconds[-1]
        traces[probe_colour(scan, scan.probe_of[index])] = times[shown], values[shown]
    everything = np.concatenate([values for _, values in traces.values()])
    plots = []
    for column, name in enumerate(("B_L", "B_M", "B_N", "|B|")):
        plots.append(Plot(640, 80, (seconds[0], seconds[-1]), _span(everything[:, column]), name))
        for colour, (times, values) in traces.items():
            plots[-1].draw(times, values[:, column], colour)
    return plots


def hodograms(scan: Scan, event: list[Sighting]) -> list[tuple[Plot, np.ndarray, np.ndarray]]:
    """The field from start to end along its axes of variance, on one scale; and where it begins."""
    b_lmn = scan.snippet(event[0].candidate)[np.abs(SNIPPET_OFFSETS) <= 0.5, :3]
    b_lmn = b_lmn[~np.isnan(b_lmn[:, 0])]
    most, middle, least = variance_axes(b_lmn)[1] @ b_lmn.T
    half = 0.58 * max(np.ptp(most), np.ptp(middle), np.ptp(least))

    def centred(values: np.ndarray) -> Range:
        centre = float(values.min() + values.max()) / 2
        return centre - half, centre + half

    plots = []
    for other in (middle, least):
        plot = Plot(150, 150, centred(other), centred(most), "B_max")
        plot.draw(other, most, probe_colour(scan, scan.probe_of[event[0].candidate]))
        plots.append((plot, plot.across(other[0]), plot.down(most[0])))
    return plots


class Timeline:
    """All scanned time on one axis. Gaps are cut out, because bursts may be years apart."""

    def __init__(self, scan: Scan) -> None:
        runs = np.concatenate([day.runs for day in scan.days])
        starts, ends = np.sort(runs, axis=0).T
        apart = starts[1:] - ends[:-1] > (ends - starts).sum() / TIMELINE_WIDTH / len(scan.probes)
        self._runs = np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])
        self._seconds = np.append(0, np.diff(self._runs).cumsum()) / SECOND
        self.cuts = self.place(self._runs[1:, 0])
        bins = {probe: self._bins(scan, probe) for probe in scan.probes}
        every = np.concatenate(list(bins.values()))
        b_n = np.append(every["low"], every["high"]).clip(-MOST_B_N, MOST_B_N)
        strongest = min(every["strength"].max(), 3 * max(MOST_B_N, np.median(every["strength"])))
        best = scan.candidates["score"].max(initial=1)
        ranges = {"|B|": (0, 1.05 * strongest + 0.1), "B_N": _span(b_n), "score": (0, 1.25 * best)}
        self.plots = [
            Plot(TIMELINE_WIDTH, 90, (0, TIMELINE_WIDTH), y, n) for n, y in ranges.items()
        ]
        for probe, own in bins.items():
            # Each bin is drawn as two points, and a third that is NaN if a gap follows.
            x = self.place((own["start"] + (own["end"] - own["start"]) // 2).repeat(3))
            gap = np.append(
                own["start"][1:] - own["end"][:-1] > own["end"][:-1] - own["start"][:-1], 0
            )
            for plot, names in (
                (self.plots[0], ["strength"] * 2),
                (self.plots[1], ["low", "high"]),
            ):
                first, second = (own[name] for name in names)
                y = np.column_stack([first, second, np.where(gap, np.nan, second)])
                plot.draw(x, y.ravel(), probe_colour(scan, probe))

    def place(self, times: np.ndarray) -> np.ndarray:
        """In pixels."""
        seconds = np.interp(times, self._runs.ravel(), self._seconds.repeat(2)[1:-1])
        return (seconds / self._seconds[-1] * TIMELINE_WIDTH).round(1)

    @property
    def ticks(self) -> list[tuple[float, str, str]]:
        """The place, time and date of round times, and of the start of a run that has none."""
        least = self._seconds[-1] * LABEL_WIDTH / TIMELINE_WIDTH
        step = next((s for s in CLOCK_STEPS if s >= least), CLOCK_STEPS[-1]) * SECOND
        ticks: list[tuple[float, str, str]] = []
        for start, end in self._runs:
            for time in _round_times(start, end, step) or [start]:
                place, text = float(self.place(np.array(time))), format_utc(time)
                if not ticks or place - ticks[-1][0] >= 0.95 * LABEL_WIDTH:
                    ticks.append((place, text[11 : 16 if step >= 60 * SECOND else 19], text[:10]))
        return ticks

    @staticmethod
    def _bins(scan: Scan, probe: str) -> np.ndarray:
        bins = np.concatenate([day.overview for day in scan.days if day.probe == probe])
        return coarsen(bins[np.argsort(bins["start"])])


def _round_times(start: int, end: int, step: int) -> list[int]:
    """Counted from each midnight, so that a leap second shifts none."""
    times = (t for day in dates_between(start, end) for t in range(*day_span(day), step))
    return [time for time in times if start <= time < end]


def _span(values: np.ndarray) -> Range:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = max(0.06 * (high - low), 0.1)
    return low - margin, high + margin


def _number(value: float) -> str:
    return f"{value:g}".replace("-", "−")
