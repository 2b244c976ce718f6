"""What the cluster page's script draws from, kept within the size that a page may have."""

from typing import Any

import numpy as np

from dtc.data.clock import DAY, SECOND, wall_clock
from dtc.data.series import slices
from dtc.report.arithmetic import in_range, ratio
from dtc.report.charts import DATA_BYTES, packed
from dtc.report.clock import Clock
from dtc.report.explanation import Explanation, sample_rows
from dtc.report.known import Column
from dtc.report.palette import cluster_colour
from dtc.report.sketches import band_edges, coded, sketch
from dtc.report.summary import Summary
from dtc.report.views import View, means_at

UNUSUAL = 10
MOST_SUGGESTED = 12  # drawn
MOST_POINTS, FEWEST_POINTS = 5000, 16  # in a curve
FEATURED_POINTS = 300_000  # in all the curves of a view that the page draws unasked
SMALL_POINTS, HEAT_POINTS = 1000, 200
SCALE_BYTES = 16  # of each curve, beside its points
MOST_STRETCHES = 5000  # in a timeline
MOST_CELLS, MOST_IN_A_DAY = 30_000, 144  # in a calendar
MOST_CORRELATED = 60  # series


def page_data(summaries: list[Summary], explanation: Explanation, columns: list[Column]) -> dict:
    summary, order = summaries[0], np.argsort(explanation.scores, kind="stable")
    dataset, views = summary.dataset, summary.measures.views
    unusual = order[: int(np.clip(len(order) // 8, 2, UNUSUAL))].tolist()
    suggested = explanation.suggested[:MOST_SUGGESTED]
    typical = [profile.typical.tolist() for profile in summary.profiles]
    featured = np.unique([*unusual, *suggested, *np.concatenate(typical)])
    data: dict[str, Any] = {
        "ids": np.array([*dataset.ids, *dataset.left_out], str),
        "reasons": np.array([*dataset.left_out.values()], str),
        "known": [_listed(column) for column in columns],
        "percent": np.rint(100 * explanation.probabilities.max(axis=1)).astype(np.uint8),
        "ranks": _whole_numbers(np.argsort(order)),
        "names": summary.names,
        "colours": [*map(cluster_colour, range(max(len(one.names) for one in summaries)))],
        "typical": typical,
        "unusual": unusual,
        "suggested": suggested,
        "examples": [*explanation.examples.items()],
        "skipped": explanation.facts.get("skipped", []),
        "channels": [*map(summary.channel_name, summary.channels)],
        "logarithmic": summary.measures.in_ratios[summary.channels],
        "scaleFree": "level" not in summary.aspects,
        "events": explanation.facts["recipe"] == "transient",
        "groupings": [*map(_grouping, summaries)],
        "views": [_view(summary, view, featured) for view in views],
        "heat": _heat(summary, explanation),
        "map": _map(explanation),
        "evidence": explanation.facts["k_evidence"],
        "windows": _windows(summary),
    }
    room = (DATA_BYTES - len(packed(data))) * 3 // 4  # base64 makes four bytes of three
    for drawn, view in zip(data["views"], views, strict=True):
        drawn["members"] = _members(summary, view, room // len(views))
    return data


def _whole_numbers(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max()))


def _listed(column: Column) -> dict[str, Any]:
    if column.numbers is not None:
        return {"name": column.name, "numbers": column.numbers}
    codes, values = _whole_numbers(column.codes + 1), np.array(["", *column.values])
    return {"name": column.name, "codes": codes, "values": values}


def _curves(clock: Clock, values: np.ndarray, points: int) -> dict[str, Any]:
    drawn = sketch(clock.values, values, band_edges(len(clock.values), (points + 1) // 2))
    return coded(drawn.pop("y"), np.uint16) | drawn


def _axis(clock: Clock) -> dict[str, Any]:
    return {"title": clock.title, "format": clock.repeating, "length": len(clock.values)}


def _view(summary: Summary, view: View, featured: np.ndarray) -> dict[str, Any]:
    """The clusters' quartiles, as measured and on their own scales, and the featured series."""
    count = (len(featured) + 6 * len(summary.shown)) * len(summary.channels)
    points = min(MOST_POINTS, FEATURED_POINTS // count)
    quartiles = [summary.quartiles(view, c, own) for own in (False, True) for c in summary.shown]
    drawn = _curves(view.clock, summary.series(view, featured), points)
    drawn |= {"rows": featured, "channels": len(summary.channels)}
    middles = _curves(view.clock, np.array(quartiles), points)
    return _axis(view.clock) | {"quartiles": middles, "featured": drawn}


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
    codes = coded(curves, np.uint8 if tight else np.uint16)
    return codes | parts[0] | {"count": count, "channels": channels}


def _grouping(summary: Summary) -> dict[str, Any]:
    """Its clusters, and a small picture of what it compared, in the channel that tells the most."""
    best, measures, clock = summary.best_channel, summary.measures, summary.view.clock
    about = {"by": summary.by, "clusters": _whole_numbers(summary.clusters), "shown": summary.shown}
    if summary.by == "changes":
        from pandas import DataFrame  # which an array's page does without

        some = sample_rows(summary.measured, MOST_CORRELATED, 2)
        some = some[np.argsort(summary.measured[some], kind="stable")]
        correlations = DataFrame(measures.changes[some, best].T).corr().to_numpy(np.float32)
        return about | {"rows": measures.rows[some], "correlations": correlations}
    lines = np.array([*map(summary.outline, summary.profiles)])[:, summary.channels == best]
    log = bool(measures.in_ratios[best]) and not summary.shapes
    name = summary.channel_name(best) + ", % of range" * summary.shapes + ", log scale" * log
    name += ": medians" if summary.in_step else ": a member of each"
    curves = _curves(clock, lines, SMALL_POINTS)
    return about | _axis(clock) | {"curves": curves, "name": name, "log": log}


def _map(explanation: Explanation) -> dict[str, Any]:
    x, y = ratio(explanation.points, np.abs(explanation.points).max()).T
    flat = bool(np.ptp(y) <= 1e-3 * np.ptp(x))
    if flat:  # on one line, the dots would hide each other
        y = np.random.default_rng(0).random(len(y))
    return {"rows": explanation.sample, "points": np.array([x, y], np.float32), "flat": flat}


def _heat(summary: Summary, explanation: Explanation) -> dict[str, Any]:
    """Shades from 0 to 254, and 255 for no data."""
    rows, heat, clock = explanation.heat_rows, explanation.heat, summary.measures.views[0].clock
    if summary.view.phases is not None:
        heat, clock = means_at(heat, summary.view.phases), summary.view.clock
    edges = band_edges(heat.shape[1], HEAT_POINTS)
    heat = np.fmax.reduceat(heat, edges[:-1], 1)
    # For events, a quiet cluster should look quiet. Otherwise each gets the full contrast.
    scales = summary.clusters[rows] * (explanation.facts["recipe"] != "transient")
    for own in (scales == scale for scale in np.unique(scales)):
        heat[own] = in_range(heat[own].ravel()).reshape(own.sum(), -1)
    shades = np.nan_to_num(254 * heat, nan=255).astype(np.uint8)
    middles = clock.values[(edges[:-1] + edges[1:] - 1) // 2]
    return _axis(clock) | {"rows": rows, "shades": shades, "x": middles}


def _windows(summary: Summary) -> dict[str, Any] | None:
    """When each window lies, if they all follow one another, as those of one recording do."""
    starts, clusters = summary.dataset.starts, summary.clusters
    if starts is None or len(starts) < 2 or not (starts[1:] > starts[:-1]).all():
        return None
    if starts.dtype.kind == "m":
        starts = starts / SECOND
    starts = wall_clock(starts, summary.dataset.zone) if starts.dtype.kind == "M" else starts
    gaps = np.diff(starts)
    hop = np.sort(gaps)[(len(gaps) - 1) // 2]
    ends = np.append(np.where(gaps < 1.5 * hop, starts[1:], starts[:-1] + hop), starts[-1] + hop)
    rows, per_day = np.arange(len(starts)), 0
    if starts.dtype.kind == "M" and gaps.min() == hop and not DAY % hop:
        days = np.ptp(starts) / DAY
        fits = hop == DAY or (days >= 7 and DAY / hop <= MOST_IN_A_DAY)
        per_day = int(DAY / hop) if fits and np.ptp(starts) / hop <= MOST_CELLS else 0
    if not per_day and len(rows) > MOST_STRETCHES:
        # A screen cannot show more. Each stretch takes a window of its commonest cluster.
        runs = np.array_split(rows, MOST_STRETCHES)
        starts, ends = starts[[run[0] for run in runs]], ends[[run[-1] for run in runs]]
        rows = np.array([run[np.bincount(clusters[run])[clusters[run]].argmax()] for run in runs])
    return {"rows": rows, "starts": starts, "ends": ends, "perDay": per_day}
