"""A recording coloured by state, as a matplotlib figure."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dtc.report.palette import cluster_colour
from dtc.report.sketches import bounds
from dtc.report.states_page import MOST_STATES, drawing
from dtc.report.states_table import StateTable
from dtc.report.style import new_figure, plain_text, styled

MOST_CHANNELS, POINTS = 6, 20_000  # the points of one channel


@styled
def states_figure(table: StateTable) -> Figure:
    channels, title = table.telling(MOST_CHANNELS), table.recording.title[:80]
    drawn = drawing(table, channels, POINTS * len(channels))
    # A point of no state breaks the line at each gap.
    resumes = drawn["firsts"][1:-1][~drawn["joins"][:-1]]
    states = np.insert(drawn["states"].repeat(np.diff(drawn["firsts"])), resumes, -2)
    x, *edges = (np.insert(a, resumes, a[..., resumes], -1) for a in (drawn["x"], *bounds(drawn)))
    figure, axes = new_figure(10, 1 + 1.3 * len(channels), len(channels), sharex=True)
    for axis, channel, low, high in zip(axes[:, 0], channels, *edges, strict=True):
        for state in table.shares.index:
            axis.fill_between(x, low, high, states == state, color=cluster_colour(state), lw=0.7)
        axis.set(ylabel=table.names[channel][:30], xmargin=0)
    axes[-1, 0].set_xlabel(table.clock.title)
    title += f" ({len(axes)} of {len(table.names)} channels)" * (len(axes) < len(table.names))
    figure.suptitle(title + " (as a band: lowest to highest)" * drawn["thinned"])
    shown = table.shares.nlargest(MOST_STATES).sort_index().index
    keys = [Patch(color=cluster_colour(state), label=f"State {state}") for state in shown]
    figure.legend(handles=keys, loc="outside lower center", ncols=6, frameon=False)
    return plain_text(figure)
