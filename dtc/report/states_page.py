"""The page of `dtc states`: the recording coloured by state, and a typical stretch of each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.grid import spelled
from dtc.report.charts import write_chart_page
from dtc.report.clusters import scores
from dtc.report.palette import cluster_colour
from dtc.states.blocks import Proposal, even_edges, joined, run_edges
from dtc.states.segments import as_text, resumptions, segment_edges, segments, waits_of

MOST_CHANNELS, MOST_STATES, MOST_ROWS = 10, 12, 200  # shown
POINTS = 40_000  # of the recording, over all channels
TYPICAL_POINTS = 1200  # of one channel of one stretch
MOST_GAPS = 500  # the longest, at which the lines break
TICKS = 20  # at most, where gaps are closed up


def verdict(labels: np.ndarray) -> str:
    edges = run_edges(labels)
    visits = np.bincount(labels[edges[:-1]])
    if len(edges) == 2:
        return "One state: no change of shape, rhythm, spread or level was found."
    back = np.count_nonzero(visits > 1)
    return (
        f"{np.count_nonzero(visits)} states and {len(edges) - 2:,} change{'s' * (len(edges) > 3)}; "
        f"{back or 'none'} of the states {'come' if back > 1 else 'comes'} back."
    )


def agreement(recording: Dataset, labels: np.ndarray) -> dict[str, float] | None:
    return scores(None if recording.step_labels is None else recording.step_labels[0], labels)


def write_report(
    path: Path, recording: Dataset, labels: np.ndarray, typical: np.ndarray, notes: Sequence[str]
) -> None:
    """`typical` holds the first and last step of a stretch of each state."""
    values = recording.values[0]
    names = recording.channels or [f"channel {index + 1}" for index in range(len(values))]
    table, edges = segments(labels, recording.times), segment_edges(labels, recording.times)
    lengths = pd.Series(np.diff(visits := run_edges(labels))).groupby(labels[visits[:-1]])
    shown = np.sort(lengths.sum().nlargest(MOST_STATES).index)
    by_state = pd.DataFrame(values.T, copy=False).groupby(labels)
    means, deviations = by_state.mean(), by_state.std(ddof=0)
    # Of many channels, those in which the states differ most are drawn.
    contrast = ((means.std(ddof=0) + deviations.std(ddof=0)) / deviations.mean()).fillna(0)
    drawn = np.sort(contrast.nlargest(MOST_CHANNELS).index)
    times = np.arange(len(labels)) if recording.times is None else recording.times
    states = [
        {
            "number": state,
            "colour": cluster_colour(state),
            "share": lengths.sum()[state] / len(labels),
            "visits": lengths.size()[state],
            "usual": _duration(lengths.median()[state], recording.step_seconds),
            "values": [_around(means.at[state, j], deviations.at[state, j]) for j in drawn],
            "typical": " to ".join(map(spelled, times[typical[state]])),
        }
        for state in shown
    ]
    text = as_text(table)
    unit, unit_steps = _unit(np.ptp(typical, axis=1).max(), recording.step_seconds)
    data = _recording([values[j] for j in drawn], times, edges) | {
        "channels": [names[j] for j in drawn],
        "states": table["state"].to_numpy(np.int32),
        "spans": (text["start"] + " to " + text["end"]).to_numpy(),
        "colours": [cluster_colour(state) for state in range(len(typical))],
        "typical": [
            _stretch(values[drawn, first : last + 1], unit_steps) for first, last in typical[shown]
        ],
        "shown": shown,
        "unit": unit,
    }
    write_chart_page(
        "states.html",
        path,
        data,
        title=recording.title or "a recording",
        description=recording.description,
        notes=notes,
        verdict=verdict(labels),
        agreement=agreement(recording, labels),
        channels=data["channels"],
        n_channels=len(values),
        closed=data["ticks"] is not None,
        states=states,
        n_states=len(typical),
        rows=text[:MOST_ROWS].assign(steps=np.diff(edges)[:MOST_ROWS]).to_dict("records"),
        n_rows=len(table),
    )


def _recording(channels: list[np.ndarray], times: np.ndarray, edges: np.ndarray) -> dict[str, Any]:
    """The lines of the whole recording, in pieces that end at every change of state and gap."""
    waits, gaps = waits_of(times), resumptions(times) - 1
    ticks = None
    if waits[gaps].sum() > waits.sum() / 2:  # on a true time axis, the data would be slivers
        places = np.arange(len(times))
        marks = joined([Proposal(gaps + 1, len(times) // TICKS)], len(times))[:-1]
        ticks = {"at": marks, "text": [spelled(time)[:19] for time in times[marks]]}
    else:
        places = np.datetime64(0, "ns") + times if times.dtype.kind == "m" else times
    gaps = gaps[np.argsort(-waits[gaps])[:MOST_GAPS]]
    breaks = np.union1d(edges, gaps + 1)
    bins = np.union1d(
        breaks, even_edges(0, len(times), min(len(times), POINTS // len(channels) // 2))
    )
    steps, lines = zip(*(_extremes(channel, bins) for channel in channels), strict=True)
    # A piece reaches to the next one's start, unless a gap lies between them.
    ends = np.where(np.isin(breaks[1:] - 1, [*gaps, len(times) - 1]), breaks[1:] - 1, breaks[1:])
    return {
        "x": places[steps[0]],
        "lines": list(lines),
        "firsts": np.searchsorted(steps[0], breaks),
        "starts": places[breaks[:-1]],
        "ends": places[ends],
        "segments": np.searchsorted(edges, breaks[:-1], side="right") - 1,
        "ticks": ticks,
        "clock": times.dtype.kind == "m",
    }


def _extremes(values: np.ndarray, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Steps and values that draw as the whole line would: each bin's lowest and highest."""
    if 2 * (len(bins) - 1) >= len(values):
        return np.arange(len(values)), values
    starts, lasts = bins[:-1], bins[1:] - 1
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    pairs = np.where(values[starts] <= values[lasts], [low, high], [high, low])
    return np.column_stack([starts, lasts]).ravel(), pairs.T.ravel()


def _stretch(values: np.ndarray, unit_steps: float) -> dict[str, Any]:
    bins = even_edges(0, values.shape[1], min(values.shape[1], TYPICAL_POINTS // 2))
    steps, lines = zip(*(_extremes(channel, bins) for channel in values), strict=True)
    return {"x": steps[0] / unit_steps, "lines": list(lines)}


def _around(mean: float, deviation: float) -> str:
    """To two digits of the deviation."""
    if not deviation > 0:
        return "" if np.isnan(mean) else f"{mean:g}"
    places = 1 - int(np.floor(np.log10(deviation)))
    form = f",.{max(0, places)}f" if -9 < places < 9 else ".3g"
    return f"{mean:z{form}} ± {deviation:{form}}"


def _unit(steps: float, step_seconds: float | None) -> tuple[str, float]:
    """The unit that suits this many steps, and the steps in one of it."""
    if not step_seconds:
        return "steps", 1
    units = {"days": 86_400, "h": 3600, "min": 60, "s": 1}
    name = next((name for name, size in units.items() if steps * step_seconds >= 2 * size), "s")
    return name, units[name] / step_seconds


def _duration(steps: float, step_seconds: float | None) -> str:
    name, size = _unit(steps, step_seconds)
    return f"{steps / size:,.0f} {name}" if steps >= 100 * size else f"{steps / size:.3g} {name}"
