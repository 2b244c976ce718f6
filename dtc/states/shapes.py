"""The directions among the words along which a recording may switch."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter

from dtc.features.arrays import smallest, unit
from dtc.states.blocks import run_edges

PIECES = 400  # into which a state is cut, at most
SHORTEST = 10  # pieces in a run
APART = 4  # nearer pieces share steps, so they are never linked
SMOOTHING = (1, 5, 15)  # the words of pieces are compared alone, and in runs of these lengths
WIDTHS, POINTS = (16, 64), 16  # their samples are compared in windows, averaged down to few points
SHIFTS = 12  # windows in a piece, so that one of them is in phase
NEIGHBOURS = (2, 5, 12)  # three graphs are added, so that the nearest count most
BY_LAG = 1 / 3  # the share of chance links that follow the lags of the real ones, as a drift's do
PENALTY = 0.03  # for each run
DIRECTIONS = 2  # at each width


class Halves(NamedTuple):
    """Two sets of pieces, each of which finds its nearest neighbours in itself."""

    sides: np.ndarray  # (pieces,)
    votes: np.ndarray  # (pieces,): the side that each one's neighbours are on
    direction: np.ndarray  # among the words, by ridge regression on the sides
    modularity: float  # of the runs, less the penalty for each past the second
    purity: float  # the share of links that stay on their side, beyond chance
    wander: float  # how much more often a piece is linked to those soon after it than to the rest
    crossing: float  # the links across a change, over those across the middle of the runs beside it


def main_directions(sums: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Those in which stretches of `width` blocks differ most, given the blocks' running sums."""
    starts = np.linspace(0, len(sums) - 1 - width, min(PIECES, 2 * len(sums) // width)).astype(int)
    stretches = sums[starts + width] - sums[starts]
    stretches -= stretches.mean(axis=0)
    # Subspace iteration: a full SVD would take longer than all the rest of a short fit.
    basis = stretches[np.linspace(0, len(starts) - 1, 3 * DIRECTIONS).astype(int)].T
    for _ in range(3):
        basis = np.linalg.qr(stretches.T @ (stretches @ basis))[0]
    yield from np.linalg.svd(stretches @ basis, full_matrices=False)[2][:DIRECTIONS] @ basis.T


def best_halves(pieces: np.ndarray, windows: np.ndarray, share: float, shortest: int) -> Halves:
    """From the pieces' words and windows, in a state that holds this `share` of the recording."""
    products = pieces @ pieces.T
    links = _links([*map(partial(_by_words, products), SMOOTHING), *_by_samples(windows)])
    degrees = links.sum(axis=1)
    surplus = links - _chance(links)
    edges, modularity = best_runs(surplus, degrees, PENALTY / share**0.5, shortest)
    # The runs are put in order by the leading eigenvector, and that order is cut once.
    between = np.add.reduceat(np.add.reduceat(surplus, edges[:-1]), edges[:-1], axis=1)
    volumes = np.add.reduceat(degrees, edges[:-1])
    leading = np.linalg.eigh(between / np.sqrt(np.outer(volumes, volumes)))[1][:, -1]
    ranks = (leading / np.sqrt(volumes)).argsort().argsort()
    cuts = ranks > np.arange(len(ranks) - 1)[:, None]
    centred, variances = cuts - (cuts @ volumes)[:, None], (cuts @ volumes) * (~cuts @ volumes)
    inside = np.vecdot(centred @ between, centred)
    best = (inside / np.sqrt(variances)).argmax()
    sides = cuts[best].repeat(np.diff(edges))
    votes = surplus @ (sides - sides.mean()) / degrees
    products += (products.diagonal().mean() + 1e-12) * np.eye(len(pieces))
    direction = np.linalg.solve(products, (sides - sides.mean()).astype(np.float32)) @ pieces
    modularity = modularity * share**0.5 + 2 * PENALTY
    purity = (inside / variances)[best]
    return Halves(sides, votes, direction, modularity, purity, *_against_drift(links, sides))


def best_runs(
    surplus: np.ndarray, degrees: np.ndarray, penalty: float, shortest: int
) -> tuple[np.ndarray, float]:
    """The edges of two or more runs that hold the most links beyond chance, and their score."""
    count = len(surplus)
    inside = np.pad(surplus.cumsum(axis=0).cumsum(axis=1), (1, 0))
    gain = inside.diagonal()[:, None] + inside.diagonal() - 2 * inside
    # Plain modularity overlooks short runs, so each is divided by the root of its size.
    volume = np.append(0, degrees.cumsum())
    gain = gain / np.sqrt(np.abs(volume[:, None] - volume) + 1e-12) - penalty
    gain[count, 0] = -np.inf
    best, previous = np.append(0, np.full(count, -np.inf)), np.zeros(count + 1, int)
    for stop in range(shortest, count + 1):
        totals = best[: stop - shortest + 1] + gain[stop, : stop - shortest + 1]
        previous[stop] = start = totals.argmax()
        best[stop] = totals[start]
    edges = [count]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return np.array(edges[::-1]), float(best[-1])


def _by_words(products: np.ndarray, width: int) -> np.ndarray:
    """(pieces, pieces): the cosine between the words of runs of `width` pieces."""
    likeness = uniform_filter(products, width)
    lengths = np.sqrt(np.abs(likeness.diagonal()) + 1e-12)
    return likeness / (lengths[:, None] * lengths)


def _by_samples(windows: np.ndarray) -> Iterator[np.ndarray]:
    """For each width, the best correlation of a piece's middle window with each piece's windows.

    `windows` are (shifts, pieces, channels, steps).
    """
    shifts, count, _, steps = windows.shape
    for width in WIDTHS:
        middles, hop = windows[..., (steps - width) // 2 :][..., :width], width // POINTS
        points = middles.reshape(-1, POINTS, hop) @ np.ones(hop, np.float32)
        points = unit((points - points.mean(axis=1, keepdims=True)).reshape(shifts, count, -1))
        yield (points[shifts // 2] @ points.mT).max(axis=0)


def _lags(count: int) -> np.ndarray:
    """(count, count): how many pieces apart each two are."""
    order = np.arange(count)
    return np.abs(order[:, None] - order)


def _links(likenesses: list[np.ndarray]) -> np.ndarray:
    """Each piece's links to its nearest neighbours, which sum to 1."""
    order, ranks = np.arange(len(likenesses[0])), np.arange(max(NEIGHBOURS))
    weights = sum((ranks < count) / count for count in NEIGHBOURS)
    links, near = np.zeros(likenesses[0].shape), _lags(len(order)) <= APART
    for likeness in likenesses:
        # Only a peak of likeness is a return. The pieces beside it would repeat the same match.
        padded = np.pad(likeness, ((0, 0), (1, 1)), constant_values=-1)
        likeness -= np.float32(2) * (likeness < np.maximum(padded[:, 2:], padded[:, :-2]))
        likeness[near] = -np.inf
        links[order[:, None], smallest(-likeness, len(ranks))] += weights
    return (links + links.T) / (2 * links.sum())


def _against_drift(links: np.ndarray, sides: np.ndarray) -> tuple[float, float]:
    """`wander` and `crossing`. A signal that only wanders is high in both, wherever it is cut."""
    lags = _lags(len(links))
    own = (sides[:, None] == sides) & (lags > APART)
    soon = own & (lags <= np.quantile(lags[own], 0.2))
    edges, ratios = run_edges(sides), []
    for start, cut, stop in zip(edges, edges[1:], edges[2:], strict=False):
        reach = min(cut - start, stop - cut) // 2
        places = cut - reach, cut, cut + reach
        before, at, after = (links[p - reach : p, p : p + reach].sum() + 1e-4 for p in places)
        ratios.append(2 * at / (before + after))
    return links[soon].mean() / links[own].mean(), float(np.mean(ratios))


def _chance(links: np.ndarray) -> np.ndarray:
    """The links to expect without states."""
    lags = _lags(len(links))
    anywhere = np.outer(links.sum(axis=1), links.sum(axis=1)) * (lags > APART)
    real, even = (
        uniform_filter(np.bincount(lags.ravel(), x.ravel()), 5) for x in (links, anywhere)
    )
    by_lag = anywhere * (real / (even + 1e-12))[lags]
    return anywhere * ((1 - BY_LAG) / anywhere.sum()) + by_lag * (BY_LAG / by_lag.sum())
