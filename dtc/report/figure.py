"""The clusters as a matplotlib figure: all on one plot, then each one's typical members."""

import io
import textwrap
from typing import Any

import numpy as np
from matplotlib import dates, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from dtc.report.palette import GREY, cluster_colour
from dtc.report.sketches import band_edges, sketch
from dtc.report.style import RC, keep_text_plain
from dtc.report.summary import Profile, Summary
from dtc.report.wording import percent

MOST_PANELS = 12  # clusters with a panel of their own
MOST_BANDS = 8
STRETCHES = 2500  # a series of over twice as many steps is drawn as a band
WIDTH = 10  # inches
LETTERS = 140  # of a sentence, across the whole width


class ShownFigure(Figure):
    """A notebook shows a plain `Figure` only once pyplot has been used. This one shows itself."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def cluster_figure(summary: Summary) -> Figure:
    largest = sorted(summary.profiles, key=lambda one: -one.size)[:MOST_PANELS]
    profiles = sorted(largest, key=lambda one: one.cluster)
    channels = len(summary.channels)
    columns = 1 if channels > 1 else 2 if len(profiles) == 4 else min(len(profiles), 3)
    rows, across = -(-len(profiles) // columns), min(channels, 3)
    down = -(-channels // across)
    heights = [1.0 + 2.2 * down, rows * (1.2 + 1.5 * down)]
    with rc_context(RC):
        figure = ShownFigure(figsize=(WIDTH, sum(heights)), layout="constrained")
        top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=heights).flat
        top.suptitle(_title(summary, len(profiles)), size=11)
        _draw_all(summary, _axes(summary, top, down, across))
        if len(summary.profiles) <= 2 * MOST_PANELS:
            keys = [
                Line2D([], [], color=cluster_colour(one.cluster), linewidth=2)
                for one in summary.profiles
            ]
            names = [one.name[:30] for one in summary.profiles]
            top.legend(keys, names, loc="outside lower center", ncols=6, frameon=False)
        cells = bottom.subfigures(rows, columns, squeeze=False).flat
        for profile, cell in zip(profiles, cells, strict=False):
            share = percent(profile.size / len(summary.dataset))
            words = f"{profile.name[:60]}, {profile.size:,} series ({share}). "
            words += f"{profile.sentence} {profile.matches}"
            cell.suptitle(textwrap.fill(words, LETTERS // columns), x=0.03, ha="left", size=8.5)
            _draw_typical(summary, profile, _axes(summary, cell, down, across))
    keep_text_plain(figure)
    return figure


def _title(summary: Summary, panels: int) -> str:
    count, title = len(summary.names), summary.dataset.title
    text = f"{count} cluster{'s' * (count > 1)}" + f" in {title[:60]}" * bool(title)
    if summary.follows or summary.matched:
        text += f", {summary.title[0].lower()}{summary.title[1:]}"
    text += ": medians" if summary.in_step else ": a typical member of each"
    text += f" ({summary.view.name.lower()})" * (summary.view is not summary.measures.views[0])
    text += ", as bands from lowest to highest" * (len(summary.view.clock.values) > 2 * STRETCHES)
    return text + f" (below, the {panels} largest)" * (panels < len(summary.profiles))


def _axes(summary: Summary, part: SubFigure, down: int, across: int) -> list[Axes]:
    """A labelled plot for each channel."""
    clock, shapes, axes = summary.view.clock, summary.shapes, []
    for place, channel in enumerate(summary.channels):
        axis, name = part.add_subplot(down, across, place + 1), summary.channel_name(channel)
        axis.set(xlabel=clock.title, ylabel=name[:30] + ", % of range" * shapes, xmargin=0)
        axis.tick_params(labelsize=8, width=0.6)
        if summary.measures.in_ratios[channel] and not shapes:
            axis.set_yscale("log")
        if clock.values.dtype.kind == "M":
            locator = dates.AutoDateLocator(minticks=3, maxticks=7)
            concise, repeating = dates.ConciseDateFormatter(locator), clock.repeating
            axis.xaxis.set_major_locator(locator)
            axis.xaxis.set_major_formatter(dates.DateFormatter(repeating) if repeating else concise)
        axes.append(axis)
    return axes


def _draw_all(summary: Summary, axes: list[Axes]) -> None:
    for profile in summary.profiles:
        colour, width = cluster_colour(profile.cluster), 2 if summary.in_step else 1.2
        _draw(summary, axes, summary.outline(profile)[None], color=colour, linewidth=width)
        if summary.in_step and len(summary.profiles) <= MOST_BANDS:
            _draw_middle_half(summary, profile, axes, colour)


def _draw_typical(summary: Summary, profile: Profile, axes: list[Axes]) -> None:
    _draw_middle_half(summary, profile, axes, GREY)
    for rank, member in enumerate(summary.series(summary.view, profile.typical, summary.shapes)):
        look = {"linewidth": 0.7, "alpha": 0.5} if rank else {"linewidth": 1.5}
        _draw(summary, axes, member[None], color=cluster_colour(profile.cluster), **look)
    ids = ", ".join(str(name)[:24] for name in summary.dataset.ids[profile.typical])
    axes[0].set_title(f"typical: {ids}", loc="left", size=7.5)


def _draw_middle_half(summary: Summary, profile: Profile, axes: list[Axes], colour: str) -> None:
    quartiles = summary.quartiles(summary.view, profile.cluster, summary.shapes)
    _draw(summary, axes, quartiles, color=colour, alpha=0.17)


def _draw(summary: Summary, axes: list[Axes], curves: np.ndarray, **look: Any) -> None:
    """Of curves (any, channels, places), one is a line, and several or a thinned one a band."""
    drawn = sketch(summary.view.clock.values, curves, band_edges(curves.shape[2], STRETCHES))
    lows, highs = drawn["y"][[0, -1]]
    if drawn["thinned"]:
        lows, highs = lows[:, ::2].repeat(2, axis=1), highs[:, 1::2].repeat(2, axis=1)
    for axis, low, high in zip(axes, lows, highs, strict=True):
        x, low, high = (part[~np.isnan(low)] for part in (drawn["x"], low, high))
        if drawn["thinned"] or len(curves) > 1:
            axis.fill_between(x, low, high, color=look["color"], alpha=look.get("alpha", 0.7), lw=0)
        else:
            axis.plot(x, low, **look)
