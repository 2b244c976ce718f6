"""Which proposed changes are real, and which segments are the same state.

A segment's noise is measured on itself, as the difference between its halves.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans

from dtc.states.blocks import Means, distances, squared

MOST_STATES = 1000
NOISES = 1.5  # two segments differ if their squared distance is this many times their noise,
FLOOR = 0.002  # plus this much; segments with no word in common are about 1 apart
SIGMAS, PARTS = 4, 8  # standard errors, judged from this many parts, for any change at all
SUDDEN = 0.6  # the share of a change that must happen within a quarter of each segment
VARIETY = 0.1  # a state's visits may differ by this share of the changes that bound them


def pruned(means: Means, edges: np.ndarray, floor: float = FLOOR, fewest: int = 1) -> np.ndarray:
    """`edges` without the weakest, until all are real or only `fewest` segments are left."""
    while (spare := len(edges) - 1 - fewest) > 0:
        centres, noise = _describe(means, edges)
        change = np.diff(centres, axis=0)
        size = squared(change)
        cuts, quarters = edges[1:-1], np.maximum(1, np.diff(edges) // 4)
        nearby = means.of(cuts, cuts + quarters[1:]) - means.of(cuts - quarters[:-1], cuts)
        sudden = (nearby * change).sum(axis=1) / (size + 1e-12)
        strength = np.minimum(size / (NOISES * (noise[1:] + noise[:-1]) + floor), sudden / SUDDEN)
        # Removing a cut changes its neighbours' strength, so those wait for the next round.
        beside = np.r_[np.inf, strength, np.inf]
        weak = np.flatnonzero((strength <= np.minimum(1, beside[2:])) & (strength < beside[:-2]))
        if not len(weak):
            break
        edges = np.delete(edges, 1 + weak[strength[weak].argsort()][:spare])
    return edges


def grouped(means: Means, edges: np.ndarray, floor: float = FLOOR) -> np.ndarray:
    """The state of each block: segments are joined while they differ by no more than they may."""
    if len(edges) == 2:
        return np.zeros(len(means), int)
    centres, noise = _describe(means, edges)
    apart, noises = distances(centres), noise[:, None] + noise
    changes = np.r_[1, np.diagonal(apart - noises, 1).clip(0, 1), 1]
    contrast = np.minimum(changes[1:], changes[:-1])
    apart /= NOISES * noises + floor + VARIETY * np.minimum(contrast[:, None], contrast)
    tree = linkage(squareform(apart, checks=False), "average")
    height = max(1, tree[-MOST_STATES, 2]) if len(tree) >= MOST_STATES else 1
    return (fcluster(tree, height, "distance") - 1).repeat(np.diff(edges))


def divided(means: Means, edges: np.ndarray, n_states: int, seed: int) -> np.ndarray:
    """The state of each block, when their number is given."""
    lengths = np.diff(edges)
    centres = means.between(edges)
    distinct = len(np.unique(centres.round(6), axis=0))
    kmeans = KMeans(min(n_states, distinct), n_init=10, random_state=seed)
    return kmeans.fit_predict(centres, sample_weight=lengths).repeat(lengths)


def any_is_beyond_chance(means: Means, edges: np.ndarray) -> bool:
    """Whether some change stands out from how its own two segments vary in its direction.

    Noise with few ways to vary, such as sparse counts, passes the test of `pruned` by luck.
    """
    centres, noise = _describe(means, edges)
    starts, lengths, change = edges[:-1], np.diff(edges), np.diff(centres, axis=0)
    variance = np.zeros(len(change))
    for part in range(PARTS):
        first, last = (starts + lengths * index // PARTS for index in (part, part + 1))
        off = means.of(first, np.maximum(last, first + 1)) - centres
        variance += (off[:-1] * change).sum(axis=1) ** 2 + (off[1:] * change).sum(axis=1) ** 2
    error = np.sqrt(variance / (PARTS * (PARTS - 1)))
    return bool((squared(change) - noise[1:] - noise[:-1] > SIGMAS * error).any())


def _describe(means: Means, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's mean, and the squared error to expect of it."""
    starts, stops = edges[:-1], edges[1:]
    first, second = (starts + stops + 1) // 2, (starts + stops) // 2
    return means.between(edges), squared(means.of(starts, first) - means.of(second, stops)) / 4
