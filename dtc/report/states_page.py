"""The page of `dtc states`: the recording coloured by state, and what sets each state apart."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data import clock
from dtc.report.pages import write_chart_page
from dtc.report.palette import cluster_colour
from dtc.report.sketches import band_edges, sketch
from dtc.report.states_table import StateTable

MOST_CHANNELS, MOST_STATES, MOST_SEGMENTS = 10, 12, 20_000  # shown
POINTS = 200_000  # of the recording, over all channels
REACH = 300  # samples kept whole on each side of a change, if the points allow
EXCERPT, EXCERPT_CYCLES = 300, 4  # the length of a state's excerpt: whichever is more


def write_report(path: Path, table: StateTable, segments: pd.DataFrame, summary: list[str]) -> None:
    """`segments` has its times as text."""
    drawn, about = table.telling(MOST_CHANNELS), table.frame().set_index("state")
    shown = np.flatnonzero(np.isin(table.states, table.shares.nlargest(MOST_STATES).index))
    # The longest segments, if there are too many to list.
    listed = np.sort(np.argsort(-table.visits.to_numpy(), kind="stable")[:MOST_SEGMENTS])
    data = drawing(table, drawn, POINTS) | {
        "channels": [table.names[j] for j in drawn],
        "colours": {str(state): cluster_colour(state) for state in about.index},
        "segments": {name: segments[name].to_numpy()[listed] for name in segments},
        "lasted": table.visits.to_numpy()[listed],
        "lastedName": "seconds" if table.in_seconds else "length",
        "spans": [*places(table, np.stack([table.edges[listed], table.edges[listed + 1] - 1]))],
        "marks": places(table, band_edges(len(table.labels), 100)[:-1]),
        "excerpts": [_excerpt(table, i, drawn) for i in shown],
    }
    rows = [(i, table.states[i], *about.loc[table.states[i]]) for i in shown]
    write_chart_page("states.html", path, data, table=table, said=summary, drawn=drawn, rows=rows)


def places(table: StateTable, steps: np.ndarray) -> np.ndarray:
    """Where steps lie on the axis: at the file's own clock, or at their numbers."""
    times = table.recording.times
    if times is None:
        return steps
    if times.dtype.kind == "m":
        return np.datetime64(0, "ns") + times[steps]
    return clock.wall_clock(times[steps].ravel(), table.recording.zone).reshape(steps.shape)


def drawing(table: StateTable, channels: np.ndarray, points: int) -> dict[str, Any]:
    """The recording in about so many points, in pieces that end at each change and gap."""
    length, each, times = len(table.labels), points // len(channels), table.recording.times
    breaks = np.union1d(table.edges, table.gaps + 1)
    blended = len(breaks) > each // 8  # too many pieces to draw them all
    breaks = band_edges(length, each // 8) if blended else breaks
    reach = min(REACH, each // (6 * len(breaks)))
    edges = band_edges(length, length if length <= each else each // 6, breaks, reach)
    drawn = sketch(np.arange(length), table.values[channels], edges)
    waits = np.diff(table.elapsed)[table.gaps]
    # On an unbroken axis, bursts on different days would be slivers.
    closed = table.gaps[np.argsort(-waits)[:100] if waits.sum() > 0.75 * table.elapsed[-1] else []]
    closed = closed[: len(closed) * (times is not None and times.dtype.kind != "f")]
    return {
        "x": places(table, drawn["x"]),
        "y": drawn["y"],
        "thinned": drawn["thinned"],
        "reach": reach,
        "blended": blended,
        "firsts": drawn["x"].searchsorted(breaks),
        "states": table.labels[breaks[:-1]],
        "joins": ~np.isin(breaks[1:] - 1, [*table.gaps, length - 1]),
        "closed": [places(table, closed), places(table, closed + 1)],
        "undated": bool(times is not None and times.dtype.kind == "m"),
    }


def _excerpt(table: StateTable, i: int, channels: np.ndarray) -> dict[str, Any]:
    cycle = np.nan_to_num(table.periods[i, channels]).max() / np.median(table.lasts)
    own = table.longest_visit(table.states[i], max(EXCERPT, int(EXCERPT_CYCLES * cycle)))
    steps = np.arange(own.start, own.stop)
    drawn = sketch(places(table, steps), table.values[channels, own], band_edges(len(steps), 1000))
    return drawn | {"state": table.states[i]}
