"""The clusters as a matplotlib figure: all on one plot, then each one's typical members."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dtc.report.palette import GREY, cluster_colour
from dtc.report.sketches import band_edges, bounds, sketch
from dtc.report.style import new_figure, plain_text, styled
from dtc.report.summary import Summary

MOST_PANELS = 12  # clusters with a panel of their own
MOST_BANDS = 8
STRETCHES = 2500  # a series of over twice as many steps is drawn as a band


@styled
def clusters_figure(summary: Summary) -> Figure:
    """A row for all clusters and a row for each, with a column for each channel."""
    view, shapes, columns = summary.view, summary.shapes, len(summary.channels)
    profiles = sorted(sorted(summary.profiles, key=lambda one: -one.size)[:MOST_PANELS])
    rows, width, keys = 1 + len(profiles), max(8, 3 * columns), []
    figure, axes = new_figure(width, 0.8 + 2 * rows, rows, columns)

    def draw(row: int, curves: np.ndarray, **look: Any) -> None:
        """Of curves (any, channels, places), one is a line, and several or a thinned one a band."""
        drawn = sketch(view.clock.values, curves, band_edges(curves.shape[2], STRETCHES))
        lows, highs = bounds(drawn)
        for axis, low, high in zip(axes[row], lows[0], highs[-1], strict=True):
            x, low, high = (part[~np.isnan(low)] for part in (drawn["x"], low, high))
            if drawn["thinned"] or len(curves) > 1:
                axis.fill_between(x, low, high, **{"alpha": 0.7} | look | {"lw": 0})
            else:
                axis.plot(x, low, **look)

    for one in summary.profiles:
        keys.append(Patch(color=(colour := cluster_colour(one.cluster)), label=one.name[:30]))
        draw(0, summary.outline(one)[None], color=colour, lw=2 if summary.in_step else 1.2)
        if summary.in_step and len(summary.profiles) <= MOST_BANDS:
            draw(0, summary.quartiles(view, one.cluster, shapes), color=colour, alpha=0.17)
    for row, one in enumerate(profiles, 1):
        draw(row, summary.quartiles(view, one.cluster, shapes), color=GREY, alpha=0.17)
        for rank, member in enumerate(summary.series(view, one.typical, shapes)):
            look = {"lw": 0.7, "alpha": 0.5} if rank else {"lw": 1.5}
            draw(row, member[None], color=cluster_colour(one.cluster), **look)
        ids = ", ".join(str(name)[:24] for name in summary.dataset.ids[one.typical])
        words = f"{one.name[:60]}: {one.size:,} series, such as {ids}. {one.matches} {one.sentence}"
        axes[row, columns // 2].set_title(fill(words, 14 * width), x=columns % 2 / 2, size=8)
    for (_, column), axis in np.ndenumerate(axes):
        channel = int(summary.channels[column])
        scale = "log" if summary.measures.in_ratios[channel] and not shapes else "linear"
        name = summary.channel_name(channel)[:30] + ", % of range" * shapes
        axis.set(xlabel=view.clock.title, ylabel=name, yscale=scale, xmargin=0)
        if view.clock.repeating:
            axis.xaxis.set_major_formatter(DateFormatter(view.clock.repeating))
    title = f"{summary.title}: {'medians' if summary.in_step else 'a typical member of each'}"
    title += f" ({view.name.lower()})" * (view is not summary.measures.views[0])
    title += ", as bands from lowest to highest" * (len(view.clock.values) > 2 * STRETCHES)
    figure.suptitle(title + f" (below, the {rows - 1} largest)" * (rows <= len(keys)), size=11)
    figure.legend(handles=keys[: 2 * MOST_PANELS], loc="outside lower center", ncols=6)
    return plain_text(figure)
