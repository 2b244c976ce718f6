"""What the cluster page's script draws from, kept within the size that a page may have."""

from typing import Any

import numpy as np

from dtc.data.clock import DAY, wall_clock
from dtc.data.series import slices
from dtc.report.arithmetic import in_range, ratio, z_scored
from dtc.report.charts import DATA_BYTES, packed
from dtc.report.clock import Clock
from dtc.report.explanation import Explanation, sample_rows
from dtc.report.known import Column
from dtc.report.palette import cluster_colour
from dtc.report.sketches import band_edges, coded, sketch
from dtc.report.summary import Summary

UNUSUAL = 10
MOST_SUGGESTED = 12  # drawn
MOST_POINTS, FEWEST_POINTS = 5000, 16  # in a curve
FEATURED_POINTS = 300_000  # in all the curves that the page draws unasked
SMALL_POINTS, HEAT_POINTS = 400, 200
SCALE_BYTES = 16  # of each curve, beside its points
MOST_STRETCHES = 5000  # in a timeline
MOST_CELLS, MOST_IN_A_DAY = 30_000, 144  # in a calendar
MOST_CORRELATED = 60  # series
MOST_COLUMNS = 3  # of those that the clusters match


def page_data(summaries: list[Summary], explanation: Explanation) -> dict[str, Any]:
    summary, facts = summaries[0], explanation.facts
    dataset, order = summary.dataset, np.argsort(explanation.scores, kind="stable")
    unusual = order[: int(np.clip(len(order) // 8, 2, UNUSUAL))].tolist()
    suggested = explanation.suggested[:MOST_SUGGESTED]
    typical = [profile.typical.tolist() for profile in summary.profiles]
    featured = np.unique([*unusual, *suggested, *(row for rows in typical for row in rows)])
    wholes = (False, True) if summary.cycle else (False,)
    curves = (len(featured) + 6 * len(summary.shown)) * len(summary.channels) * len(wholes)
    points = min(MOST_POINTS, FEATURED_POINTS // curves)
    most_clusters = max(len(one.names) for one in summaries)
    data = {
        "ids": np.asarray(dataset.ids).astype(str),
        "leftOut": np.array([*dataset.left_out], str),
        "reasons": np.array([*dataset.left_out.values()], str),
        "known": [_listed(column) for column in shown_columns(summary)],
        "percent": np.rint(100 * explanation.probabilities.max(axis=1)).astype(np.uint8),
        "ranks": np.argsort(order).astype(np.min_scalar_type(len(order))),
        "names": summary.names,
        "colours": [cluster_colour(cluster) for cluster in range(most_clusters)],
        "shown": summary.shown,
        "typical": typical,
        "unusual": unusual,
        "suggested": suggested,
        "examples": [*explanation.examples.items()],
        "skipped": facts.get("skipped", []),
        "channels": [summary.channel_name(channel) for channel in summary.channels],
        "logarithmic": summary.measures.in_ratios[summary.channels].tolist(),
        "scaleFree": "level" not in summary.aspects,
        "events": facts["recipe"] == "transient",
        "groupings": [_grouping(one) for one in summaries],
        "views": [_view(summary, whole, featured, points) for whole in wholes],
        "heat": _heat(summary, explanation),
        "map": _map(explanation),
        "evidence": facts["k_evidence"],
        "windows": _windows(summary),
    }
    room = (DATA_BYTES - len(packed(data))) * 3 // 4  # base64 makes four bytes of three
    for view, whole in zip(data["views"], wholes, strict=True):
        view["members"] = _members(summary, whole, room // len(wholes))
    return data


def shown_columns(summary: Summary) -> list[Column]:
    """The file's labels, and the columns that the clusters match best."""
    labels = [column for column in summary.columns if not column.calendar]
    columns = labels[: summary.dataset.labels is not None] + [c for c, _ in summary.matched]
    distinct: dict[bytes, Column] = {}
    for column in columns:
        if column.name != "date":
            distinct.setdefault(column.codes.tobytes(), column)
    return [*distinct.values()][:MOST_COLUMNS]


def _listed(column: Column) -> dict[str, Any]:
    if column.numbers is not None:
        return {"name": column.name, "numbers": column.numbers}
    codes = (column.codes + 1).astype(np.min_scalar_type(len(column.values)))
    return {"name": column.name, "codes": codes, "values": np.array(["", *column.values])}


def _curves(clock: Clock, values: np.ndarray, points: int, kind: Any = np.uint16) -> dict[str, Any]:
    drawn = sketch(clock.values, values, band_edges(len(clock.values), (points + 1) // 2))
    return coded(drawn.pop("y"), kind) | drawn


def _axis(clock: Clock) -> dict[str, Any]:
    return {"title": clock.title, "format": clock.repeating, "length": len(clock.values)}


def _view(summary: Summary, whole: bool, featured: np.ndarray, points: int) -> dict[str, Any]:
    """The clusters, and the series that are drawn unasked: as typical cycles, or whole."""
    clock = summary.measures.clock if whole else summary.clock
    quartiles = [
        [summary.quartiles(cluster, shapes, whole) for cluster in summary.shown]
        for shapes in (False, True)
    ]
    drawn = _curves(clock, summary.series(featured, whole=whole), points)
    return _axis(clock) | {
        "about": f"Each series is averaged into one {summary.cycle}."
        if clock.phases is not None
        else "",
        "quartiles": _curves(clock, np.array(quartiles), points),
        "featured": drawn | {"rows": featured, "channels": len(summary.channels)},
    }


def _members(summary: Summary, whole: bool, room: int) -> dict[str, Any]:
    """Every series, as finely as `room` bytes allow. Past that, fewer channels, then fewer rows."""
    clock = summary.measures.clock if whole else summary.clock
    count, channels, length = len(summary.dataset), len(summary.channels), len(clock.values)
    points, kind = min(length, MOST_POINTS), np.dtype(np.uint16)
    if count * channels * (2 * points + SCALE_BYTES) > room:
        least, kind = min(length, FEWEST_POINTS), np.dtype(np.uint8)
        channels = int(np.clip(room // (count * (least + SCALE_BYTES)), 1, channels))
        points = int(np.clip(room // (count * channels) - SCALE_BYTES, least, points))
        count = int(np.clip(room // (channels * (points + SCALE_BYTES)), 1, count))
    edges, rows = band_edges(length, (points + 1) // 2), np.arange(count)
    parts = [
        sketch(clock.values, summary.series(rows[part], whole=whole)[:, :channels], edges)
        for part in slices(count, summary.dataset.values[0].size)
    ]
    curves = np.concatenate([part.pop("y") for part in parts])
    return coded(curves, kind.type) | parts[0] | {"count": count, "channels": channels}


def _grouping(summary: Summary) -> dict[str, Any]:
    """Its clusters, and a small picture of what it compared, in the channel that tells the most."""
    best, shapes = summary.ranked_channels[0], summary.prefers_shapes
    clusters = summary.clusters.astype(np.min_scalar_type(len(summary.names)))
    about = {"by": summary.by, "clusters": clusters, "shown": summary.shown}
    if summary.aspects == ["changes"]:
        some = sample_rows(summary.measured, MOST_CORRELATED, 2)
        some = some[np.argsort(summary.measured[some], kind="stable")]
        return about | {
            "rows": summary.measures.rows[some],
            "correlations": _correlations(summary.measures.changes[some, best]),
        }
    lines = [
        summary.quartiles(one.cluster, shapes)[1]
        if summary.in_step
        else summary.series(one.typical[:1], shapes)[0]
        for one in summary.profiles
    ]
    curves = _curves(summary.clock, np.array(lines)[:, summary.channels == best], SMALL_POINTS)
    log = summary.measures.in_ratios[best] and not shapes
    name = summary.channel_name(best) + ", % of range" * shapes + ", log scale" * bool(log)
    name += ": medians" if summary.in_step else ": a member of each"
    return about | _axis(summary.clock) | {"curves": curves, "name": name, "log": log}


def _correlations(changes: np.ndarray) -> np.ndarray:
    """Pearson's, over the steps at which both series of a pair are known."""
    known, values = (~np.isnan(changes)).astype(float), np.nan_to_num(z_scored(changes))
    counts, sums = known @ known.T, values @ known.T
    spreads = counts * (values**2 @ known.T) - sums**2
    return ratio(counts * (values @ values.T) - sums * sums.T, np.sqrt(np.abs(spreads * spreads.T)))


def _map(explanation: Explanation) -> dict[str, Any]:
    x, y = ratio(explanation.points, np.abs(explanation.points).max()).T
    flat = bool(np.ptp(y) <= 1e-3 * np.ptp(x))
    if flat:  # on one line, the dots would hide each other
        y = np.random.default_rng(0).random(len(y))
    return {"rows": explanation.sample, "points": np.array([x, y], np.float32), "flat": flat}


def _heat(summary: Summary, explanation: Explanation) -> dict[str, Any]:
    """Shades from 0 to 254, and 255 for no data."""
    rows, edges = explanation.heat_rows, band_edges(explanation.heat.shape[1], HEAT_POINTS)
    heat = np.fmax.reduceat(explanation.heat, edges[:-1], 1)
    # For events, a quiet cluster should look quiet. Otherwise each gets the full contrast.
    scales = summary.clusters[rows] * (explanation.facts["recipe"] != "transient")
    for own in (scales == scale for scale in np.unique(scales)):
        heat[own] = in_range(heat[own].ravel()).reshape(own.sum(), -1)
    clock, shades = summary.measures.clock, np.nan_to_num(254 * heat, nan=255).astype(np.uint8)
    middles = clock.values[(edges[:-1] + edges[1:] - 1) // 2]
    return _axis(clock) | {"rows": rows, "shades": shades, "x": middles}


def _windows(summary: Summary) -> dict[str, Any] | None:
    """When each window lies, if they all follow one another, as those of one recording do."""
    starts, clusters = summary.dataset.starts, summary.clusters
    if starts is None or len(starts) < 2 or not (starts[1:] > starts[:-1]).all():
        return None
    if starts.dtype.kind == "m":
        starts = starts / np.timedelta64(1, "s")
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
