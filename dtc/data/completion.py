"""Blank starts and ends, filled so that being blank is not what sets a series apart.

They follow a template: the mean of a few similar series of the fit. A saved model holds its
templates, and so never holds a series.
"""

import numpy as np

from dtc.data.series import extent, fill_gaps, z_normalize

LEAST_MEMBERS = 5  # series behind each template
MOST_SERIES, MOST_VALUES = 512, 2**20  # that templates are made from


def templates_of(values: np.ndarray) -> np.ndarray:
    """(templates, channels, length), from the series that were observed for longest."""
    first, last, _ = extent(values)
    spans = last - first
    rows = np.flatnonzero(spans >= np.sort(spans)[-2 * LEAST_MEMBERS :][0])
    most = np.clip(MOST_VALUES // values[0].size, 2 * LEAST_MEMBERS, MOST_SERIES)
    series = fill_gaps(values[np.sort(np.random.default_rng(0).permutation(rows)[:most])])
    shapes, levels = z_normalize(series), series.mean(axis=2, keepdims=True)
    sizes = ((series - levels) * shapes).mean(axis=2, keepdims=True)
    # Shapes are averaged apart from sizes, or one large series would show through the mean.
    groups = _similar_groups(shapes.reshape(len(shapes), -1))
    return np.array([shapes[g].mean(0) * sizes[g].mean(0) + levels[g].mean(0) for g in groups])


def _similar_groups(points: np.ndarray) -> list[np.ndarray]:
    """Groups are split along their principal axis until a half would be too small."""
    products, waiting, groups = points @ points.T, [np.arange(len(points))], []
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * LEAST_MEMBERS:
            groups.append(rows)
            continue
        gram = products[np.ix_(rows, rows)]
        scores = 1.0 * (rows == rows[np.argmax(gram.diagonal() - 2 * gram.mean(axis=1))])
        for _ in range(3):  # power iteration, from the point that is farthest out
            scores = gram @ z_normalize(scores)
        order, sizes = np.argsort(scores), np.arange(LEAST_MEMBERS, len(rows) - LEAST_MEMBERS + 1)
        sums = np.cumsum(scores[order] - scores.mean())[sizes - 1]
        cut = sizes[np.argmax(sums**2 / (sizes * (len(rows) - sizes)))]  # as 2-means would
        waiting += np.split(rows[order], [cut])
    return groups


def completed(block: np.ndarray, templates: np.ndarray, normalize: bool) -> np.ndarray:
    """Blank ends take the course of the template that is nearest where the series was observed."""
    first, last, _ = extent(block)
    steps = np.arange(block.shape[2])
    centre, deviation = templates.mean(axis=(0, 2))[:, None], templates.std(axis=(0, 2))[:, None]
    deviation[deviation == 0] = 1
    seen = (~np.isnan(block)).astype(float)
    x, d = np.nan_to_num((block - centre) / deviation), (templates - centre) / deviation

    def total(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:  # (channels, series, templates)
        return ours.swapaxes(0, 1) @ theirs.transpose(1, 2, 0)

    own, cross, other = (x**2).sum(axis=2).T[..., None], total(x, d), total(seen, d**2)
    gains = np.ones_like(cross)
    if normalize:  # nearest in shape, and scaled to fit
        count, sums = seen.sum(axis=2).T[..., None], x.sum(axis=2).T[..., None]
        theirs = total(seen, d)
        own, other = own - sums**2 / count, other - theirs**2 / count
        cross = cross - sums * theirs / count
        gains = np.sqrt(own.clip(0) / np.where(other > 1e-12, other, np.inf))
    nearest = (own - 2 * gains * cross + gains**2 * other).sum(axis=0).argmin(axis=1)
    course = d[nearest] * gains[:, np.arange(len(block)), nearest].T[..., None]

    reach = max(3, len(steps) // 20)  # the template is moved to meet the series over these steps
    lowest = np.minimum(np.nanmin(block, axis=2), templates.min(axis=(0, 2)))[..., None]
    for inward in (steps - first[:, None, None], last[:, None, None] - steps):
        weights = seen * (inward < reach) + 1e-9 * seen
        shift = np.average(x - course, axis=2, weights=weights, keepdims=True)
        fill = (course + shift) * deviation + centre
        # Counts and prices stay above zero.
        block = np.where(inward < 0, np.where(lowest >= 0, np.maximum(fill, lowest), fill), block)
    return block
