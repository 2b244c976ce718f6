"""The page that shows why series were clustered as they were, and the table of their clusters."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.tables.names import in_order
from dtc.files import atomic
from dtc.report import sketches
from dtc.report.explanation import Explanation
from dtc.report.pages import write_page
from dtc.report.palette import cluster_colour

MOST_CLUSTERS = 60
MOST_PLOTS = 72  # clusters × channels
MOST_CHANNELS = 6
MOST_CLASSES = 12
LEAST_CERTAIN = 10
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)


def write_labels(path: Path, ids: np.ndarray, probabilities: np.ndarray) -> None:
    """CSV: id, cluster, and the probability of each cluster, in the order of the input."""
    clusters = range(probabilities.shape[1])
    line = "%s,%d" + ",%.8f" * len(clusters) + "\n"
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["id", "cluster", *(f"p{cluster}" for cluster in clusters)]) + "\n")
        for name, cluster, row in zip(
            ids, probabilities.argmax(axis=1), probabilities, strict=True
        ):
            file.write(line % (_as_cell(str(name)), cluster, *row.tolist()))


def write_unusual(path: Path, ids: np.ndarray, scores: np.ndarray) -> None:
    """CSV: id and score, the lowest and most unusual first."""
    lines = (f"{_as_cell(str(ids[i]))},{scores[i]:.4f}\n" for i in scores.argsort(kind="stable"))
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write("id,score\n")
        file.writelines(lines)


def _as_cell(text: str) -> str:
    """Text that no spreadsheet runs as a formula, even one that splits cells at ";" or tabs."""
    if re.match(r"\s*[-+=@]", text) and not re.fullmatch(r"[-+]?[\d.]+", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def scores(labels: np.ndarray | None, clusters: np.ndarray) -> dict[str, float] | None:
    """Agreement with the labels of the series that have one, if there are classes to agree with."""
    if labels is None or len(np.unique(labels[labels != ""])) < 2:
        return None
    from workflow.study.scoring.scores import agreement

    return agreement(labels[labels != ""], clusters[labels != ""])


def write_report(path: Path, dataset: Dataset, explanation: Explanation) -> None:
    """One self-contained page, whose size does not grow with the number or length of series."""
    clusters = explanation.probabilities.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=explanation.probabilities.shape[1])
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLUSTERS])
    certainty = np.bincount(clusters, explanation.probabilities.max(axis=1), len(sizes))
    channels = min(dataset.values.shape[1], MOST_CHANNELS, MOST_PLOTS // len(shown))
    write_page(
        "clusters.html",
        path,
        dataset=dataset,
        facts=explanation.facts,
        colour=cluster_colour,
        sizes=sizes.tolist(),
        shown=shown.tolist(),
        certainty=certainty / np.maximum(sizes, 1),
        channels=channels,
        ragged=np.isnan(explanation.heat).any(),
        profiles=_profiles(dataset, explanation, shown[sizes[shown] > 0], channels),
        map=_map(dataset, explanation),
        doubtful=_doubtful(dataset, explanation),
        scores=scores(dataset.labels, clusters),
        classes=_classes(dataset.labels, clusters, shown),
        value_scale=sketches.gradient(sketches.VALUE_COLOURS),
        heat_scale=sketches.gradient(sketches.HEAT_COLOURS),
    )


def _series(dataset: Dataset, explanation: Explanation, rows: np.ndarray) -> np.ndarray:
    """Rows of the data in the units that were clustered, each at its own length."""
    values = dataset.values[rows, :MOST_CHANNELS].astype(np.float64)
    if explanation.facts["normalize"]:
        values -= np.nanmean(values, axis=2, keepdims=True)
        deviation = np.nanstd(values, axis=2, keepdims=True)
        values /= np.where(deviation > 0, deviation, 1)
    return values


def _profiles(
    dataset: Dataset, explanation: Explanation, shown: np.ndarray, channels: int
) -> list[dict[str, Any]]:
    clusters = explanation.probabilities.argmax(axis=1)
    members = [explanation.sample[clusters[explanation.sample] == cluster] for cluster in shown]
    curves = []  # by cluster and channel: the typical series, then the quantiles
    for rows in members:
        tracks = _series(dataset, explanation, rows).swapaxes(0, 1)[:channels]
        curves.append([np.vstack([one[:1], sketches.quantiles(one, SHARES)]) for one in tracks])
    common = [sketches.extent(*channel) for channel in zip(*curves, strict=True)]
    # For events, a quiet cluster should look quiet. Otherwise each gets the full contrast.
    events = explanation.facts["recipe"] == "transient"

    profiles = []
    for cluster, rows, own in zip(shown, members, curves, strict=True):
        heated = clusters[explanation.heat_rows] == cluster
        values = _series(dataset, explanation, explanation.heat_rows[heated])[:, 0]
        values -= np.nanmedian(values, axis=1, keepdims=True)
        reach = np.nanmax(np.abs(values), axis=1, keepdims=True)
        shapes = values / np.where(reach > 0, reach, 1)
        heat_span = sketches.extent(explanation.heat if events else explanation.heat[heated])
        profiles.append(
            {
                "cluster": cluster,
                "typical": dataset.ids[rows[0]],
                "plots": [_plot(*pair) for pair in zip(own, common, strict=True)],
                "rows": len(values),
                "members": sketches.image(shapes, (-1, 1), sketches.VALUE_COLOURS),
                "heat": sketches.image(explanation.heat[heated], heat_span, sketches.HEAT_COLOURS),
            }
        )
    return profiles


def _plot(curves: np.ndarray, common: sketches.Range) -> dict[str, Any]:
    """Clusters share an axis, unless that would flatten this one."""
    own = sketches.extent(curves)
    span = own if own[1] - own[0] < (common[1] - common[0]) / 8 else common
    typical, lowest, low, median, high, highest = curves
    digits = 3 + max(0, int(np.log10(max(map(abs, span)) / (span[1] - span[0]))))
    return {
        "axis": [f"{float(f'{end:.{digits}g}'):,.{max(digits, 6)}g}" for end in span],
        "own_axis": span != common,
        "typical": sketches.line(typical, span),
        "median": sketches.line(median, span),
        "inner": sketches.band(low, high, span),
        "outer": sketches.band(lowest, highest, span),
    }


def _map(dataset: Dataset, explanation: Explanation) -> dict[str, Any]:
    """Places in per cent of the drawing."""
    points, rows = explanation.points.copy(), explanation.sample
    flat = np.ptp(points[:, 1]) <= 1e-4 * np.ptp(points[:, 0])
    if flat:  # on one line, the dots would hide each other
        points[:, 1] = np.random.default_rng(0).random(len(points))
    reach = np.ptp(points, axis=0)
    places = 50 + 92 * (points - points.min(axis=0) - reach / 2) / np.where(reach > 0, reach, 1)
    clusters = explanation.probabilities[rows].argmax(axis=1)
    return {
        "flat": flat,
        "dots": list(zip(*places.round(1).T, clusters, dataset.ids[rows], strict=True)),
        "centres": [
            (*np.median(places[clusters == cluster], axis=0).round(1), cluster)
            for cluster in np.unique(clusters)[:MOST_CLUSTERS]
        ],
    }


def _doubtful(dataset: Dataset, explanation: Explanation) -> list[dict[str, Any]]:
    probabilities = explanation.probabilities
    if probabilities.shape[1] < 2:
        return []
    rows = np.argsort(probabilities.max(axis=1), kind="stable")[:LEAST_CERTAIN]
    return [
        {
            "id": dataset.ids[row],
            "label": None if dataset.labels is None else dataset.labels[row],
            "choices": [
                (cluster, probabilities[row, cluster])
                for cluster in np.argsort(-probabilities[row], kind="stable")[:2]
            ],
            "line": sketches.line(values[0], sketches.extent(values[0])),
        }
        for row, values in zip(rows, _series(dataset, explanation, rows), strict=True)
    ]


def _classes(
    labels: np.ndarray | None, clusters: np.ndarray, shown: np.ndarray
) -> dict[str, Any] | None:
    """How many series of each of the commonest labels each cluster holds."""
    if labels is None:
        return None
    names, codes, totals = np.unique(labels, return_inverse=True, return_counts=True)
    commonest = np.argsort(-totals, kind="stable")[:MOST_CLASSES]
    common = sorted(commonest, key=lambda code: in_order(names[code]))
    counts = [np.bincount(codes[clusters == c], minlength=len(names))[common] for c in shown]
    return {"names": names[common], "counts": counts, "more": len(names) - len(common)}
