"""The clustering layer of this recipe: any series is judged by the anchors nearest to it.

An anchor is the mean of a few similar series of one cluster, so a saved model holds no series. The
groups are formed by microaggregation (Domingo-Ferrer & Mateo-Sanz 2002).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from dtc.data.series import slices
from dtc.errors import InputError
from dtc.features.arrays import as_shares, norms, one_hot, squared_distances
from dtc.features.graph import Graph, spacings
from dtc.features.parallel import in_parallel
from dtc.recipes.multiscale.partition import emphasis

FEWEST_AVERAGED = 4  # distinct series in an anchor, unless its cluster has fewer
MOST_ANCHORS = 256
OUTLIER = 3  # times its cluster's usual spacing, from which a series would dominate a mean
# A series is measured against this share of the anchors, so that a small group is unusual too.
COMPARED_SHARE = 0.05
EDGE = 0.9  # the quantile of a cluster's isolation that counts as its edge
BEYOND = 1.5  # times that edge, past which probabilities fall back to even
CHECKSUMS = 4  # for each series that is pinned to its cluster: too few to rebuild it from
SAME = 5e-3  # checksums that differ by less belong to copies


@dataclass
class Anchors:
    """A latent is a series' offsets in each view, side by side, in units of each view's spacing."""

    VOTERS: ClassVar[int] = 6
    POWER: ClassVar[int] = 2  # of the squared distance, by which a vote is divided

    latents: np.ndarray  # (anchors, views × size), which say how unusual a series is
    rows: np.ndarray  # (anchors, views × size), on the spheres, which say where it belongs
    memberships: np.ndarray  # (anchors, k)
    emphasis: np.ndarray  # (views,): the weight of each in placing a series
    spacing: np.ndarray  # (views,): the typical distance between neighbours, in offsets
    usual: np.ndarray  # (): the median distance of the fitted series to their nearest anchors
    edges: np.ndarray  # (k,): the isolation that few members of each cluster exceed
    pins: np.ndarray  # (pins, CHECKSUMS + 1): the checksums of an example, then its cluster

    @classmethod
    def fit(
        cls, graphs: list[Graph], memberships: np.ndarray, examples: Iterable[int] = ()
    ) -> tuple[Self, np.ndarray]:
        """The anchors of a sample, and the labels that they give it. No label is left unused.

        `examples` are rows that must keep their cluster, wherever they lie.
        """
        k, apart = memberships.shape[1], np.stack([spacings(graph) for graph in graphs], axis=1)
        spacing = np.array([_typical(own) for own in apart.T], np.float32)
        weights = emphasis(graphs, memberships.argmax(axis=1), k)
        latents = np.hstack([g.offsets / unit for g, unit in zip(graphs, spacing, strict=True)])
        rows = np.hstack([g.rows * own**0.5 for g, own in zip(graphs, weights, strict=True)])
        checksums = _checksums(latents)
        _, distinct, copies = np.unique(
            checksums.round(2), axis=0, return_index=True, return_inverse=True
        )
        # Copies count once and share their votes, since ties among neighbours can part them.
        pooled = np.zeros(memberships.shape, np.float32)
        firsts, named = distinct[copies], [*examples]
        np.add.at(pooled, firsts, memberships)
        pooled[firsts[named]] = memberships[named]
        pooled, distinct = as_shares(pooled), np.sort(distinct)
        free = ~np.isin(distinct, firsts[named])
        pooled[distinct] = _none_empty(pooled[distinct], rows[distinct], free)
        wanted = pooled[firsts].argmax(axis=1)
        size = max(FEWEST_AVERAGED, -(-len(distinct) // MOST_ANCHORS))
        clusters = [distinct[wanted[distinct] == cluster] for cluster in range(k)]
        groups = [g for own in clusters for g in _groups(rows, _inliers(own, apart), size)]
        means = (_means(values, groups) for values in (latents, rows, pooled))
        pins = np.column_stack([checksums, wanted])
        self = cls(*means, weights, spacing, np.ones(()), np.ones(k), pins[named])  # type: ignore[call-arg, arg-type]
        labels = self._votes(latents, rows).argmax(axis=1)
        if len(np.unique(labels)) < k:  # a scattered cluster may be nearer to others' anchors
            self.pins = pins[[*named, *(own[0] for own in clusters)]]
            labels = self._votes(latents, rows).argmax(axis=1)
        distances = self.isolation(latents)
        self.usual = np.asarray(max(np.median(distances), 0.5))
        edges = [np.quantile(distances[own], EDGE) for own in clusters]
        self.edges = np.maximum(edges / self.usual, 1)
        return self, labels

    def scaled(self, offsets: np.ndarray) -> np.ndarray:
        """The latents of offsets (b, views, size)."""
        return (offsets / self.spacing[:, None]).reshape(len(offsets), -1)

    def offsets(self, latents: np.ndarray) -> np.ndarray:
        return latents.reshape(len(latents), len(self.spacing), -1) * self.spacing[:, None]

    def weighted(self, rows: np.ndarray) -> np.ndarray:
        """The views' rows (b, views, size), side by side."""
        return (rows * self.emphasis[:, None] ** 0.5).reshape(len(rows), -1)

    def assess(self, latents: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities (b, k), and scores (b,) that are lower for more unusual series."""
        votes, isolation = self._votes(latents, self.weighted(rows)), self.isolation(latents)
        trust = BEYOND * self.edges[votes.argmax(axis=1)] / np.maximum(isolation, 1e-9)
        trust = trust.clip(1e-2, 1)[:, None].astype(float) ** 3
        return as_shares(trust * votes + (1 - trust) / votes.shape[1]), -isolation

    def isolation(self, latents: np.ndarray) -> np.ndarray:
        """(b,): the mean distance to the nearest anchors, in all views alike. 1 is usual."""
        count = min(len(self.latents), max(3, int(COMPARED_SHARE * len(self.latents))))

        def distances(part: slice) -> np.ndarray:
            squares = squared_distances(latents[part], self.latents)
            return np.sqrt(np.partition(squares, count - 1)[:, :count]).mean(axis=1)

        parts = slices(len(latents), len(self.latents))
        return (np.concatenate(in_parallel(distances, parts)) / self.usual).astype(np.float32)

    def _votes(self, latents: np.ndarray, rows: np.ndarray) -> np.ndarray:
        votes = interpolate(rows, self.rows, self.memberships, self.VOTERS, self.POWER)
        if len(self.pins):
            checksums = _checksums(latents)
            for *own, cluster in self.pins:
                votes[norms(checksums - own) < SAME] = np.arange(votes.shape[1]) == cluster
        return votes


def interpolate(
    rows: np.ndarray, anchors: np.ndarray, values: np.ndarray, count: int, power: int
) -> np.ndarray:
    """Average the values of the `count` nearest anchors by inverse distance (Shepard's method).

    Weights fall to zero at the farthest, so the result does not jump where two swap places.
    """
    count = min(count, len(anchors))

    def average(part: slice) -> np.ndarray:
        near = squared_distances(rows[part], anchors).argpartition(count - 1)[:, :count]
        differences = anchors[near] - rows[part, None]  # exact, unlike the matrix product
        weights = (np.vecdot(differences, differences) + 1e-6) ** -power
        weights = as_shares(weights - 0.9999 * weights.min(axis=1, keepdims=True))
        return np.einsum("bn,bnv->bv", weights, values[near])

    parts = slices(len(rows), len(anchors) + count * rows.shape[1])
    return np.concatenate(in_parallel(average, parts))


def _typical(spacing: np.ndarray) -> float:
    """The median, leaving out the least value, which all copies of a series share."""
    apart = spacing[spacing > spacing.min()]
    return float(np.median(apart) if len(apart) else spacing[0])


def _checksums(latents: np.ndarray) -> np.ndarray:
    return latents @ np.cos(np.outer(np.arange(latents.shape[1]), np.arange(CHECKSUMS)))


def _none_empty(memberships: np.ndarray, rows: np.ndarray, free: np.ndarray) -> np.ndarray:
    """An empty cluster takes the `free` series that lies farthest from the mean of its own."""
    k = memberships.shape[1]
    for empty in np.setdiff1d(np.arange(k), memberships.argmax(axis=1)):
        labels = memberships.argmax(axis=1)
        spare = np.flatnonzero(free & (np.bincount(labels)[labels] > 1))
        if len(spare) == 0:
            raise InputError(
                f"fewer than {k} of these series are distinct to this recipe, or free of a name: "
                "ask for fewer clusters, or choose another likeness (by)"
            )
        means = as_shares(one_hot(labels, k), axis=0).T @ rows
        memberships[spare[norms(rows - means[labels])[spare].argmax()]] = one_hot(empty, k)
    return memberships


def _inliers(members: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """`spacing` (n, views) is each series' distance to its neighbours."""
    remoteness = (spacing[members] / np.median(spacing[members], axis=0)).max(axis=1)
    fewest = np.sort(remoteness)[:FEWEST_AVERAGED].max()
    return members[remoteness <= max(OUTLIER, fewest)]


def _groups(rows: np.ndarray, members: np.ndarray, size: int) -> list[np.ndarray]:
    """Groups of `size` or more: from the outside in, each free series takes its nearest."""
    points = rows[members] - rows[members].mean(axis=0)
    halves, groups = np.vecdot(points, points) / 2, list[np.ndarray]()
    for start in np.argsort(-halves, kind="stable"):
        if len(members) - size * len(groups) < 2 * size:
            break
        if halves[start] < np.inf:
            nearest = np.argpartition(halves - points @ points[start], size)[:size]
            halves[nearest] = np.inf
            groups.append(members[nearest])
    return [*groups, members[halves < np.inf]]


def _means(values: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    sizes = np.array([len(group) for group in groups])
    sums = np.add.reduceat(values[np.concatenate(groups)], sizes.cumsum() - sizes)
    return sums / sizes[:, None].astype(np.float32)
