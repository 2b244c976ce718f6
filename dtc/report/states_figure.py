"""A recording coloured by state, as a matplotlib figure."""

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dtc.report.figure import ShownFigure
from dtc.report.palette import cluster_colour
from dtc.report.states_page import MOST_STATES, drawing
from dtc.report.states_table import StateTable
from dtc.report.style import RC, keep_text_plain

MOST_CHANNELS, POINTS = 6, 20_000  # the points of one channel


def states_figure(table: StateTable) -> Figure:
    channels = table.telling(MOST_CHANNELS)
    drawn = drawing(table, channels, POINTS * len(channels))
    states = drawn["states"].repeat(np.diff(drawn["firsts"]))
    resumes = drawn["firsts"][1:-1][~drawn["joins"][:-1]].repeat(2)
    x, states = np.insert(drawn["x"], resumes, drawn["x"][resumes]), np.insert(states, resumes, -2)
    with rc_context(RC | {"date.converter": "concise"}):
        figure = ShownFigure(figsize=(10, 1 + 1.3 * len(channels)), layout="constrained")
        axes = figure.subplots(len(channels), sharex=True, squeeze=False)[:, 0]
        for axis, channel, y in zip(
            axes,
            channels,
            np.insert(drawn["y"].astype(float), resumes, np.nan, axis=1),
            strict=True,
        ):
            low, high = (y[start::2].repeat(2) for start in (0, 1)) if drawn["thinned"] else (y, y)
            for state in table.shares.index:
                axis.fill_between(
                    x, low, high, states == state, color=cluster_colour(state), linewidth=0.7
                )
            axis.set(ylabel=table.names[channel][:30], xmargin=0)
        axes[-1].set_xlabel(table.recording.zone)
        figure.suptitle(
            table.recording.title[:80] + " (as a band: lowest to highest)" * drawn["thinned"]
        )
        shown = table.shares.nlargest(MOST_STATES).sort_index().index
        keys = [Patch(color=cluster_colour(state), label=f"State {state}") for state in shown]
        figure.legend(handles=keys, loc="outside lower center", ncols=6, frameon=False)
    keep_text_plain(figure)
    return figure
