"""The page of `dtc states`: the recording coloured by state, and what sets each state apart."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.report.pages import write_chart_page
from dtc.report.palette import cluster_colour
from dtc.report.sketches import band_edges, sketch
from dtc.report.states_table import StateTable

MOST_CHANNELS, MOST_STATES, MOST_SEGMENTS, MOST_CLOSED = 10, 12, 20_000, 100
POINTS = 200_000  # of the recording, over all channels
REACH = 300  # samples kept whole on each side of a change, if the points allow
EXCERPT, EXCERPT_CYCLES = 300, 4  # the length of a state's excerpt: whichever is more


def write_report(path: Path, table: StateTable, segments: pd.DataFrame, summary: list[str]) -> None:
    """`segments` has its times as text."""
    drawn, about = table.telling(MOST_CHANNELS), table.frame().set_index("state")
    shown = np.flatnonzero(np.isin(table.states, table.shares.nlargest(MOST_STATES).index))
    # The longest segments, if there are too many to list.
    listed = np.sort(np.argsort(-table.visits.to_numpy(), kind="stable")[:MOST_SEGMENTS])
    lasted = {"seconds" if table.clock.timed else "length": table.visits.to_numpy().round(6)}
    places, waits = table.clock.values, np.diff(table.elapsed)[table.gaps]
    # On an unbroken axis, bursts on different days would be slivers.
    sparse = places.dtype.kind == "M" and waits.sum() > 0.75 * table.elapsed[-1]
    closed = table.gaps[np.argsort(-waits)[: MOST_CLOSED * sparse]]
    data = drawing(table, drawn, POINTS) | {
        "axis": table.clock.axis,
        "channels": [table.names[j] for j in drawn],
        "colours": {str(state): cluster_colour(state) for state in about.index},
        "segments": {k: own.to_numpy()[listed] for k, own in segments.assign(**lasted).items()},
        "spans": [places[table.edges[listed]], places[table.edges[listed + 1] - 1]],
        "closed": [places[closed], places[closed + 1]],
        "marks": places[band_edges(len(places), 100)[:-1]],
        "excerpts": [_excerpt(table, i, drawn) for i in shown],
    }
    rows = [(i, table.states[i], *about.loc[table.states[i]]) for i in shown]
    write_chart_page("states.html", path, data, table=table, said=summary, drawn=drawn, rows=rows)


def drawing(table: StateTable, channels: np.ndarray, points: int) -> dict[str, Any]:
    """The recording in about so many points, in pieces that end at each change and gap."""
    length, each = len(table.labels), points // len(channels)
    breaks = np.union1d(table.edges, table.gaps + 1)
    blended = len(breaks) > each // 8  # too many pieces to draw them all
    breaks = band_edges(length, each // 8) if blended else breaks
    reach = min(REACH, each // (6 * len(breaks)))
    edges = band_edges(length, length if length <= each else each // 6, breaks, reach)
    drawn = sketch(np.arange(length), table.values[channels], edges)
    pieces = {"firsts": drawn["x"].searchsorted(breaks), "states": table.labels[breaks[:-1]]}
    pieces["joins"] = ~np.isin(breaks[1:] - 1, [*table.gaps, length - 1])
    about = {"x": table.clock.values[drawn["x"]], "reach": reach, "blended": blended}
    return drawn | pieces | about


def _excerpt(table: StateTable, i: int, channels: np.ndarray) -> dict[str, Any]:
    cycle = np.nan_to_num(table.periods[i, channels]).max() / np.median(table.lasts)
    own = table.longest_visit(table.states[i], max(EXCERPT, int(EXCERPT_CYCLES * cycle)))
    edges = band_edges(own.stop - own.start, 1000)
    drawn = sketch(table.clock.values[own], table.values[channels, own], edges)
    return drawn | {"state": table.states[i]}
