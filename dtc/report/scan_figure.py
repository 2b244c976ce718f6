"""The field around a scan's candidates, as a matplotlib figure."""

import pandas as pd
from matplotlib.figure import Figure

from dtc.data.space.tt2000 import SECOND
from dtc.report.palette import cluster_colour
from dtc.report.style import message_figure, new_figure, plain_text, styled
from dtc.scan.candidates import SNIPPET_OFFSETS
from dtc.scan.days import Scan

PANELS = "B_L", "B_M", "B_N", "|B|"


@styled
def scan_figure(scan: Scan, rows: pd.DataFrame) -> Figure:
    """A column for each row of the catalogue, with a line for each probe that saw the event."""
    if rows.empty:
        return message_figure(6, "No candidates")
    figure, axes = new_figure(0.6 + 2.4 * len(rows), 5, len(PANELS), len(rows), sharex="col")
    for column, row in zip(axes.T, rows.itertuples(), strict=True):
        best = scan.candidates[scan.best[row.rank - 1]]
        for index, _ in scan.events[row.rank - 1]:
            own, probe = scan.candidates[index], scan.probe_of[index]
            seconds = SNIPPET_OFFSETS * own["duration"] + (own["time"] - best["time"]) / SECOND
            colour = cluster_colour(scan.probes.index(probe))
            for axis, values in zip(column, scan.snippet(index).T, strict=True):
                axis.plot(seconds, values, color=colour, linewidth=0.8, label=scan.titles[probe])
        for axis in column:
            axis.axvspan(-row.duration_s / 2, row.duration_s / 2, color="0.92", zorder=0)
        column[0].legend(fontsize=7, frameon=False)
        title = f"{row.rank}. {row.time_utc[:19].replace('T', ' ')} UTC\nscore {row.score}"
        column[0].set_title(f"{title}, by chance {row.chance_per_hour:g} an hour", size=8)
        limits = SNIPPET_OFFSETS[[0, -1]] * best["duration"]
        column[-1].set(xlim=limits, xlabel="seconds from the centre")
    for axis, name in zip(axes[:, 0], PANELS, strict=True):
        axis.set_ylabel(f"{name} (nT)")
    return plain_text(figure)
