"""Small groups that lie far from all else. Proposals favour even sizes, and would absorb them."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from dtc.features.arrays import as_shares, norms, squared_distances
from dtc.features.graph import Graph, plain_walk, spacings
from dtc.recipes.multiscale.gaps import gap, nearest_clusters, separation
from dtc.verdict import STABLE

SMALLEST = 5
LARGEST_SHARE = 1 / 3
WIDTHS = (3, 5, 11, 21)  # of the graphs that are searched, counting the series itself
PLAIN = 2.4  # the distance to the nearest outsider, over the spacing of all but the sparsest tenth
TIGHT = 1.5  # the same, over the spacing within the group
APART = 7  # the separation from which two clusters are not joined, even with no gap between them


def find_islands(graphs: list[Graph]) -> list[np.ndarray]:
    """Masks of disjoint groups that some view sets plainly apart, the plainest first."""
    scored = []
    for graph in graphs:
        usual = float(np.quantile(spacings(graph), 0.9))
        groups = {mask.tobytes(): mask for mask in _closed_groups(graph.neighbours)}
        scored += [(_plainness(graph, mask, usual), mask) for mask in groups.values()]
    islands: list[np.ndarray] = []
    for plainness, mask in sorted(scored, key=lambda pair: -pair[0]):
        if plainness >= 1 and not any((mask & other).any() for other in islands):
            islands.append(mask)
    return islands


def _closed_groups(neighbours: np.ndarray) -> list[np.ndarray]:
    """Masks of the groups that no edge leaves, each with the series that mostly point into it."""
    n, groups = len(neighbours), []
    for width in (width for width in WIDTHS if width <= n * LARGEST_SHARE):
        near = neighbours[:, :width]
        _, parts = connected_components(plain_walk(near), connection="strong")
        closed = np.bincount(parts, (parts[near] != parts[:, None]).any(axis=1)) == 0
        for part in np.flatnonzero(closed & (np.bincount(parts) >= SMALLEST)):
            members = parts == part
            for _ in range(2):
                members |= members[neighbours[:, 1:SMALLEST]].mean(axis=1) > 0.5
            if members.sum() <= n * LARGEST_SHARE:
                groups.append(members)
    return groups


def _plainness(graph: Graph, mask: np.ndarray, usual: float) -> float:
    """1 or more if the group is both `PLAIN` and `TIGHT`."""
    # Any outsider among the listed neighbours bounds the distance, and spares the search.
    near, members = graph.neighbours[mask], graph.offsets[mask]
    member, place = np.nonzero(~mask[near])
    if (norms(graph.offsets[near[member, place]] - members[member]) < PLAIN * usual).any():
        return 0.0
    distance = squared_distances(members, graph.offsets[~mask]).min() ** 0.5
    within = np.sort(squared_distances(members, members))[:, 1:SMALLEST] ** 0.5
    return float(distance / max(PLAIN * usual, TIGHT * np.median(within.mean(axis=1))))


def seat_islands(
    graphs: list[Graph], memberships: np.ndarray, islands: list[np.ndarray], add: bool
) -> np.ndarray:
    """Give each island a cluster of its own in `memberships` (n, k).

    To make room, two clusters with no gap between them are joined. If there are none, the island
    gets a further cluster with `add`, and otherwise stays where it is.
    """
    seated = np.zeros(len(memberships), dtype=bool)
    for island in islands:
        wanted = memberships.shape[1]
        widened = np.concatenate([memberships * ~island[:, None], island[:, None]], axis=1)
        widened = _without_empty(widened)
        if widened.shape[1] < wanted:  # the island is several clusters already
            continue
        if widened.shape[1] > wanted:
            joined = _join_closest(graphs, widened, seated | island)
            if joined is None and not add:
                continue
            widened = widened if joined is None else joined
        memberships, seated = widened, seated | island
    return memberships


def _without_empty(memberships: np.ndarray) -> np.ndarray:
    return as_shares(memberships[:, np.unique(memberships.argmax(axis=1))])


def _distinctness(graphs: list[Graph], first: np.ndarray, second: np.ndarray) -> float:
    """1 or more if two clusters are more than slices of one cloud."""
    return max(gap(graphs, first, second) / STABLE, separation(graphs, first, second) / APART)


def _join_closest(
    graphs: list[Graph], memberships: np.ndarray, seated: np.ndarray
) -> np.ndarray | None:
    labels, k = memberships.argmax(axis=1), memberships.shape[1]
    free = set(labels[~seated].tolist())
    pairs = [
        (_distinctness(graphs, labels == a, labels == b), a, b)
        for a, b in enumerate(nearest_clusters(graphs, labels, k).tolist())
        if a != b and {a, b} <= free
    ]
    if not pairs or min(pairs)[0] >= 1:
        return None
    _, kept, dropped = min(pairs)
    joined = memberships.copy()
    joined[:, kept] += joined[:, dropped]
    return joined[:, np.arange(k) != dropped]
