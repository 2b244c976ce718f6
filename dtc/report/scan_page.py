"""The page of a scan: an overview, and the field around each of the best candidates."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dtc.data.mms.times import MINUTE, SECOND, format_utc, to_datetime
from dtc.report.pages import write_page
from dtc.report.palette import PALETTE
from dtc.report.style import data_uri, new_figure
from dtc.scan.results import Scan, format_seconds

OVERVIEW_BINS = 1500
LABELLED = 10
TICKS = 7


def write_scan_page(scan: Scan, rows: list[dict[str, str]], path: Path) -> None:
    """`rows` are the lines of candidates.csv to draw."""
    times = np.sort(scan.candidates["time"])
    days = [
        {
            "name": to_datetime(day.start).date(),
            "scanned": format_seconds(day.scanned),
            "skipped": format_seconds(day.skipped),
            "count": int(np.diff(np.searchsorted(times, [day.start, day.end]))[0]),
        }
        for day in scan.days
    ]
    write_page(
        "scan.html",
        path,
        scan=scan,
        start=format_utc(scan.days[0].start),
        end=format_utc(scan.days[-1].end),
        days=days,
        overview=data_uri(overview_figure(scan, min(len(rows), LABELLED))),
        top=[
            row | {"image": data_uri(candidate_figure(scan, int(row["rank"]) - 1), dpi=110)}
            for row in rows
        ],
    )


def overview_figure(scan: Scan, labelled: int) -> Figure:
    """|B|, B_N and the scores. Gaps are cut out: bursts may be minutes long and years apart."""
    bins = scan.overview(OVERVIEW_BINS)
    origin = int(bins["start"][0])
    lengths = (bins["end"] - bins["start"]) / SECOND
    ends = np.cumsum(lengths)
    # Each bin's two edges, as seconds on the clock and as a place along the axis.
    clock = (np.column_stack([bins["start"], bins["end"]]).ravel() - origin) / SECOND
    place = np.column_stack([ends - lengths, ends]).ravel()
    figure, grid = new_figure(9.5, 4.6, rows=3, sharex=True)
    strength, normal, score = grid[:, 0]
    strength.plot(ends - lengths / 2, bins["strength"], color="black", linewidth=0.7)
    strength.set(ylabel="|B| (nT)", yscale="log" if bins["strength"].max() > 300 else "linear")
    low, high = bins["low"].repeat(2), bins["high"].repeat(2)
    normal.fill_between(place, low, high, color=PALETTE[1], linewidth=0.5)
    normal.set_ylabel("B_N (nT)")
    normal.set_ylim(*np.clip(normal.get_ylim(), -100, 100) + np.array([-1, 1]))  # not perigee
    at = np.interp((scan.candidates["time"] - origin) / SECOND, clock, place)
    heights = scan.candidates["score"]
    score.vlines(at, 0, heights, color=PALETTE[0], linewidth=0.8)
    score.plot(at, heights, ".", color=PALETTE[0])
    for rank in range(labelled):
        point = at[rank], heights[rank]
        score.annotate(
            str(rank + 1), point, (0, 3), textcoords="offset points", ha="center", size=8
        )
    score.set(ylabel="score", ylim=(0, 1.2 * heights.max(initial=1)), xlim=(0, ends[-1]))
    cuts = ends[:-1][bins["start"][1:] > bins["end"][:-1]]
    for axis in grid.flat:
        axis.vlines(cuts, 0, 1, transform=axis.get_xaxis_transform(), color="0.7", lw=0.6, zorder=0)
    ticks = np.linspace(0, ends[-1], TICKS)
    times = [format_utc(origin + round(s) * SECOND) for s in np.interp(ticks, place, clock)]
    digits = 16 if ends[-1] * SECOND > 60 * MINUTE else 19
    score.set_xticks(ticks, [f"{time[11:digits]}\n{time[:10]}" for time in times])
    score.set_xlabel("UTC" + (", with gaps cut out at the grey lines" if len(cuts) else ""))
    return figure


def candidate_figure(scan: Scan, index: int) -> Figure:
    candidate = scan.candidates[index]
    seconds, field = scan.snippet(index)
    figure, grid = new_figure(8.5, 4.2, rows=4, sharex=True)
    traces = [*field.T, np.linalg.norm(field, axis=1)]
    colours = PALETTE[0], PALETTE[2], PALETTE[1], "black"
    reach = candidate["duration"] / 2
    for axis, trace, name, colour in zip(
        grid[:, 0], traces, ("B_L", "B_M", "B_N", "|B|"), colours, strict=True
    ):
        axis.axvspan(-reach, reach, color="0.92", linewidth=0)
        axis.plot(seconds, trace, color=colour, linewidth=0.8)
        axis.set(ylabel=f"{name} (nT)", xlim=(seconds[0], -seconds[0]))
    grid[-1, 0].set_xlabel(f"seconds from {format_utc(candidate['time'])}, {scan.source}")
    figure.align_ylabels()
    return figure
