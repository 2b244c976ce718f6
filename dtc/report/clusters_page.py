"""The page that shows why series were clustered as they were. docs/report.md tells its reader."""

import shlex
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.clock import DAY, SECOND, wall_clock
from dtc.data.series import slices
from dtc.report.arithmetic import in_range, means_at, ratio
from dtc.report.clock import Clock
from dtc.report.explanation import Explanation
from dtc.report.measures import sample_rows
from dtc.report.pages import DATA_BYTES, packed, write_chart_page
from dtc.report.palette import cluster_colour
from dtc.report.sketches import band_edges, coded, sketch
from dtc.report.summary import Summary, summarise
from dtc.report.views import View

UNUSUAL, MOST_SUGGESTED = 10, 12  # series that are drawn unasked
MOST_POINTS, FEWEST_POINTS = 5000, 16  # in a curve
FEATURED_POINTS = 300_000  # in all the curves of a view that the page draws unasked
SCALE_BYTES = 16  # of each curve, beside its points
MAP_SERIES, MAP_VALUES = 1500, 2**22
HEAT_ROWS, HEAT_POINTS, HEAT_VALUES = 24, 200, 2**18
MOST_STRETCHES, MOST_CELLS, MOST_IN_A_DAY = 5000, 30_000, 144  # in a timeline, and in a calendar


def write_report(path: Path, found: Explanation, command: list[str] | None = None) -> None:
    """`command` repeats the run, less --by and --examples. Without it, the page shows Python."""
    summary, *_ = summaries = summarise(found)
    dataset, views, order = found.dataset, summary.measures.views, found.scores.argsort(stable=True)
    unusual = order[: int(np.clip(len(order) // 8, 2, UNUSUAL))].tolist()
    suggested = found.suggested[:MOST_SUGGESTED]
    typical = [profile.typical.tolist() for profile in summary.profiles]
    featured = np.unique([*unusual, *suggested, *np.concatenate(typical)])
    mapped = sample_rows(found.clusters, min(MAP_SERIES, MAP_VALUES // found.latents[0].size), 10)
    data: dict[str, Any] = {
        "ids": np.array([*dataset.ids, *dataset.left_out], str),
        "reasons": np.array([*dataset.left_out.values()], str),
        "percent": np.rint(100 * found.probabilities.max(axis=1)).astype(np.uint8),
        "ranks": np.argsort(order),
        "names": summary.names,
        "colours": [*map(cluster_colour, range(max(len(one.names) for one in summaries)))],
        "typical": typical,
        "unusual": unusual,
        "suggested": suggested,
        "examples": [*found.examples.items()],
        "skipped": found.skipped,
        "channels": [*map(summary.channel_name, summary.channels)],
        "logarithmic": summary.measures.in_ratios[summary.channels],
        "scaleFree": "level" not in summary.aspects,
        "groupings": [*map(_grouping, summaries)],
        "views": [_view(summary, view, featured) for view in views],
        "heat": _heat(summary, found, mapped),
        "map": _map(found, np.union1d(mapped, unusual)),
        "evidence": sorted(found.model.k_evidence_.items()),
        "windows": _windows(summary),
    }
    room = (DATA_BYTES - len(packed(data))) * 3 // 4  # base64 makes four bytes of three
    for drawn, view in zip(data["views"], views, strict=True):
        drawn["members"] = _members(summary, view, room // len(views))

    def rerun(by: str, *more: str) -> str:
        words = [*(command or ()), *["--by", by] * (by != "auto"), *more]
        return shlex.join(words) if command else f'model.set_params(by="{by}").fit(X)'

    context = {"found": found, "summaries": summaries, "command": command, "rerun": rerun}
    write_chart_page("clusters.html", path, data, **context)


def _curves(clock: Clock, values: np.ndarray, points: int) -> dict[str, Any]:
    """Values (any, channels, places), for `curveOf` in series.js."""
    drawn = sketch(clock.values, values, band_edges(len(clock.values), (points + 1) // 2))
    return coded(drawn.pop("y"), np.uint16) | drawn


def _view(summary: Summary, view: View, rows: np.ndarray) -> dict[str, Any]:
    """The clusters' quartiles, as measured and on their own scales, and the featured series."""
    count = (len(rows) + 6 * len(summary.shown)) * len(summary.channels)
    points = min(MOST_POINTS, FEATURED_POINTS // count)
    quartiles = [summary.quartiles(view, c, own) for own in (False, True) for c in summary.shown]
    featured = _curves(view.clock, summary.series(view, rows), points) | {"rows": rows}
    middles = _curves(view.clock, np.concatenate(quartiles), points)
    return view.clock.axis | {"quartiles": middles, "featured": featured}


def _members(summary: Summary, view: View, room: int) -> dict[str, Any]:
    """Every series, as finely as `room` bytes allow. Past that, fewer channels, then fewer rows."""
    count, channels, length = len(view.values), len(summary.channels), len(view.clock.values)
    points, least = min(length, MOST_POINTS), min(length, FEWEST_POINTS)
    if tight := count * channels * (2 * points + SCALE_BYTES) > room:
        channels = int(np.clip(room // (count * (least + SCALE_BYTES)), 1, channels))
        points = int(np.clip(room // (count * channels) - SCALE_BYTES, least, points))
        count = int(np.clip(room // (channels * (points + SCALE_BYTES)), 1, count))
    edges, rows = band_edges(length, (points + 1) // 2), np.arange(count)
    blocks = (summary.series(view, rows[part]) for part in slices(count, view.values[0].size))
    parts = [sketch(view.clock.values, block[:, :channels], edges) for block in blocks]
    curves = np.concatenate([part.pop("y") for part in parts])
    return coded(curves, np.uint8 if tight else np.uint16) | parts[0]


def _grouping(summary: Summary) -> dict[str, Any]:
    """Its clusters, and a curve for each, in the channel that tells the most."""
    best, clock = summary.best_channel, summary.view.clock
    lines = np.array([*map(summary.outline, summary.profiles)])[:, summary.channels == best]
    log = bool(summary.measures.in_ratios[best]) and not summary.shapes
    name = summary.channel_name(best) + ", % of range" * summary.shapes + ", log scale" * log
    name += ": medians" if summary.in_step else ": a member of each"
    about = {"by": summary.by, "clusters": summary.clusters, "shown": summary.shown}
    return about | clock.axis | {"curves": _curves(clock, lines, 1000), "name": name, "log": log}


def _map(found: Explanation, rows: np.ndarray) -> dict[str, Any]:
    """Two principal components of the latents, and their share of the variance."""
    latents = found.latents[rows].reshape(len(rows), -1).astype(float)
    centred = np.pad(latents - latents.mean(axis=0), (0, 1))  # so that there are two
    points = centred[:-1] @ np.linalg.svd(centred, full_matrices=False).Vh[:2].T
    variance = ratio(np.square(points).sum(), np.square(centred).sum())
    x, y = ratio(points, np.abs(points).max()).T
    if flat := bool(np.ptp(y) <= 1e-3 * np.ptp(x)):  # on one line, the dots would hide each other
        y = np.random.default_rng(0).random(len(y))
    return {"rows": rows, "x": x, "y": y, "flat": flat, "variance": variance}


def _heat(summary: Summary, found: Explanation, sample: np.ndarray) -> dict[str, Any]:
    """The model's evidence in members from the most central to the least, from 0 to 1."""
    each = np.clip(HEAT_VALUES // (found.dataset.values[0].size * len(summary.shown)), 2, HEAT_ROWS)
    chosen = []
    for own in (sample[found.clusters[sample] == cluster] for cluster in summary.shown):
        latents = found.latents[own].reshape(len(own), -1).astype(float)
        order = np.linalg.norm(latents - latents.mean(axis=0), axis=1).argsort(stable=True)
        chosen.append(own[order[np.unique(np.linspace(0, len(own) - 1, each).astype(int))]])
    rows, view = np.concatenate(chosen), summary.view
    heat = found.model.heatmap(found.dataset.take(rows))
    clock = summary.measures.views[0].clock if view.phases is None else view.clock
    heat = heat if view.phases is None else means_at(heat, view.phases)
    edges = band_edges(heat.shape[1], HEAT_POINTS)
    heat = np.fmax.reduceat(heat, edges[:-1], 1)
    # For events, a quiet cluster should look quiet. Otherwise each gets the full contrast.
    scales = found.clusters[rows] * (found.model.params_["recipe"] != "transient")
    for own in (scales == scale for scale in np.unique(scales)):
        heat[own] = in_range(heat[own].ravel()).reshape(own.sum(), -1)
    middles = clock.values[(edges[:-1] + edges[1:] - 1) // 2]
    return clock.axis | {"rows": rows, "shades": heat.astype(np.float16), "x": middles}


def _windows(summary: Summary) -> dict[str, Any] | None:
    """When each window lies, if they all follow one another, as those of one recording do."""
    starts, clusters = summary.dataset.starts, summary.clusters
    if starts is None or len(starts) < 2 or not (starts[1:] > starts[:-1]).all():
        return None
    starts = (
        starts / SECOND if starts.dtype.kind == "m" else wall_clock(starts, summary.dataset.zone)
    )
    gaps, rows, per_day = np.diff(starts), np.arange(len(starts)), 0
    hop = np.sort(gaps)[(len(gaps) - 1) // 2]
    ends = np.append(np.where(gaps < 1.5 * hop, starts[1:], starts[:-1] + hop), starts[-1] + hop)
    if starts.dtype.kind == "M" and gaps.min() == hop and not DAY % hop:
        fits = hop == DAY or (np.ptp(starts) >= 7 * DAY and DAY / hop <= MOST_IN_A_DAY)
        per_day = int(DAY / hop) if fits and np.ptp(starts) / hop <= MOST_CELLS else 0
    if not per_day and len(rows) > MOST_STRETCHES:
        # A screen cannot show more. Each stretch takes a window of its commonest cluster.
        runs = np.array_split(rows, MOST_STRETCHES)
        starts, ends = starts[[run[0] for run in runs]], ends[[run[-1] for run in runs]]
        rows = np.array([run[np.bincount(clusters[run])[clusters[run]].argmax()] for run in runs])
    return {"rows": rows, "starts": starts, "ends": ends, "perDay": per_day}
