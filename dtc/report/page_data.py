"""What the cluster page's script draws from, kept within the size that a page may have."""

from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import slices
from dtc.report.charts import DATA_BYTES, packed
from dtc.report.clock import DAY
from dtc.report.explanation import Explanation
from dtc.report.measures import bin_starts, ratio
from dtc.report.palette import cluster_colour
from dtc.report.sketches import coded, thinned, thinned_steps
from dtc.report.summary import Summary

UNUSUAL = 10
MOST_POINTS = 1200  # in a curve: about one for each pixel
FEWEST_POINTS = 16
FEATURED_POINTS = 200_000  # in all the curves that the page draws unasked
HEAT_POINTS = 200
SCALE_BYTES = 16  # of each curve, beside its points
MOST_STRETCHES = 5000  # in a timeline
MOST_CELLS, MOST_IN_A_DAY = 30_000, 144  # in a calendar


def most_unusual(explanation: Explanation) -> np.ndarray:
    order = np.argsort(explanation.scores, kind="stable")
    return order[: int(np.clip(len(order) // 8, 2, UNUSUAL))]


def ignores_scale(explanation: Explanation) -> bool:
    """Whether the model was told that a series' level and size mean nothing."""
    facts = explanation.facts
    return facts["normalize"] or facts["by"] in ("curve", "pattern", "changes")


def page_data(summary: Summary, explanation: Explanation) -> dict[str, Any]:
    dataset, clock = summary.dataset, summary.clock
    unusual = most_unusual(explanation)
    featured = np.unique(np.concatenate([unusual, *(one.typical for one in summary.profiles)]))
    curves = (len(featured) + 6 * len(summary.shown)) * len(summary.channels)
    points = min(MOST_POINTS, FEATURED_POINTS // curves)
    quartiles = [
        [thinned(summary.quartiles(cluster, shapes), points) for cluster in summary.shown]
        for shapes in (False, True)
    ]
    data = {
        "ids": np.asarray(dataset.ids).astype(str),
        "labels": None if dataset.labels is None else dataset.labels.astype(str),
        "clusters": summary.clusters.astype(np.min_scalar_type(len(summary.names))),
        "percent": np.rint(100 * summary.certainty).astype(np.uint8),
        "unusualness": _unusualness(explanation.scores),
        "names": summary.names,
        "colours": [cluster_colour(cluster) for cluster in range(len(summary.names))],
        "shown": summary.shown.tolist(),
        "typical": [profile.typical.tolist() for profile in summary.profiles],
        "unusual": unusual.tolist(),
        "channels": summary.channel_names,
        "logarithmic": summary.logarithmic,
        "clock": {"title": clock.title, "format": clock.repeating},
        "length": len(clock.values),
        "quartiles": coded(np.array(quartiles), np.uint16) | _x(summary, points),
        "featured": _sketches(summary, featured, points, np.uint16),
        "scaleFree": ignores_scale(explanation),
        "events": explanation.facts["recipe"] == "transient",
        "heat": _heat(summary, explanation),
        "map": _map(explanation),
        "evidence": explanation.facts["k_evidence"],
        "windows": _windows(dataset, summary.clusters),
    }
    room = (DATA_BYTES - len(packed(data))) * 3 // 4  # base64 makes four bytes of three
    return data | {"members": _members(summary, room)}


def _unusualness(scores: np.ndarray) -> dict[str, Any]:
    """The first rows in exact order, and for every row the per cent that are more usual."""
    order = np.argsort(scores, kind="stable")
    more_usual = len(scores) - np.searchsorted(scores[order], scores, side="right")
    return {"first": order[:1000], "percent": (100 * more_usual // len(scores)).astype(np.uint8)}


def _map(explanation: Explanation) -> dict[str, Any]:
    x, y = ratio(explanation.points, np.abs(explanation.points).max()).T
    flat = bool(np.ptp(y) <= 1e-3 * np.ptp(x))
    if flat:  # on one line, the dots would hide each other
        y = np.random.default_rng(0).random(len(y))
    return {"rows": explanation.sample, "points": np.array([x, y], np.float32), "flat": flat}


def _members(summary: Summary, room: int) -> dict[str, Any]:
    """Every series, as finely as `room` bytes allow. Past that, fewer channels, then fewer rows."""
    count, length = len(summary.dataset), len(summary.clock.values)
    channels, points = len(summary.channels), min(length, MOST_POINTS)
    if count * channels * (2 * points + SCALE_BYTES) <= room:
        return _sketches(summary, np.arange(count), points, np.uint16)
    least = min(length, FEWEST_POINTS)
    channels = int(np.clip(room // (count * (least + SCALE_BYTES)), 1, channels))
    points = int(np.clip(room // (count * channels) - SCALE_BYTES, least, points))
    count = int(np.clip(room // (channels * (points + SCALE_BYTES)), 1, count))
    return _sketches(summary, np.arange(count), points, np.uint8, channels)


def _sketches(
    summary: Summary,
    rows: np.ndarray,
    points: int,
    kind: type[np.unsignedinteger],
    channels: int | None = None,
) -> dict[str, Any]:
    parts = slices(len(rows), summary.dataset.values[0].size)
    curves = np.concatenate([thinned(summary.series(rows[p])[:, :channels], points) for p in parts])
    in_order = rows[-1] == len(rows) - 1
    about = {"rows": None if in_order else rows, "count": len(rows), "channels": curves.shape[1]}
    return coded(curves, kind) | _x(summary, points) | about


def _x(summary: Summary, points: int) -> dict[str, np.ndarray]:
    return {"x": summary.clock.values[thinned_steps(len(summary.clock.values), points)]}


def _heat(summary: Summary, explanation: Explanation) -> dict[str, Any]:
    """Shades from 0 to 254, and 255 for no data."""
    length = explanation.heat.shape[1]
    starts = bin_starts(length, HEAT_POINTS)
    drawn = np.isin(summary.clusters[explanation.heat_rows], summary.shown)
    rows, heat = explanation.heat_rows[drawn], np.fmax.reduceat(explanation.heat[drawn], starts, 1)
    # For events, a quiet cluster should look quiet. Otherwise each gets the full contrast.
    scales = summary.clusters[rows] * (explanation.facts["recipe"] != "transient")
    for scale in np.unique(scales):
        own = heat[scales == scale] - np.nanmin(heat[scales == scale])
        heat[scales == scale] = ratio(own, np.nanmax(own))
    middles = (starts + np.append(starts[1:], length) - 1) // 2
    shades = np.nan_to_num(254 * heat, nan=255).astype(np.uint8)
    return {"rows": rows, "shades": shades, "x": summary.clock.values[middles]}


def _windows(dataset: Dataset, clusters: np.ndarray) -> dict[str, Any] | None:
    """When each window lies, if they all follow one another, as those of one recording do."""
    starts = dataset.starts
    if starts is None or len(starts) < 2 or not (starts[1:] > starts[:-1]).all():
        return None
    if starts.dtype.kind == "m":
        starts = starts / np.timedelta64(1, "s")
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
