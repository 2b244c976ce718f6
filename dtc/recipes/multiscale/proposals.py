"""Each view proposes partitions, all views' graphs weigh them, and they vote."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dtc.features.arrays import one_hot, softmax, unit
from dtc.features.graph import (
    Graph,
    assortativity,
    diffuse,
    explained,
    mutual_walk,
    plain_walk,
    shares,
)
from dtc.features.kmeans import k_means
from dtc.features.parallel import in_parallel

DEPTHS = (3, 10, 40)  # steps of diffusion: compact clusters need few, and winding ones many
PLAIN_DEPTH = 10
SPARE_COMPONENTS = 8  # diffusion wipes out all but about k directions, so few more are carried
OWN_SHARE = 0.02  # of a row, kept through diffusion so that distinct series stay distinct
JUDGING_NEIGHBOURS = 3
# The three powers in a proposal's score.
SURENESS = 4  # of each view's support, so that one that is sure outweighs several that are not
EVENNESS = 0.35  # of the sizes' entropy, since shaving off a few series cuts few edges
VARIANCE = -0.1  # of the explained variance, since so does a cut across any cloud's widest axis
TEMPERATURE = 0.025  # a proposal that scores 2.5% less has 1/e of the weight
STARTS = 6
VOTING_ROUNDS = 5


class Proposals(NamedTuple):
    n_clusters: int
    labels: np.ndarray  # (p, n)
    scores: np.ndarray  # (p,), from 0 to about 1

    def weights(self, temperature: float = TEMPERATURE) -> np.ndarray:
        return softmax(np.log(self.scores) / temperature).astype(np.float32)


def propose(graphs: list[Graph], k: int) -> Proposals:
    """Diffuse each view over its graph, and all views over all graphs, and run k-means on each."""
    width = reach(len(graphs[0].rows), k)
    leading = [g._replace(rows=g.rows[:, : k + 3 * SPARE_COMPONENTS]) for g in graphs]
    mutual = sources(leading, [mutual_walk(g.neighbours[:, : 2 * width]) for g in graphs])
    plain = [plain_walk(g.neighbours[:, :width]) for g in graphs]
    plain.append(sum(plain) / len(plain))

    def from_source(index: int) -> np.ndarray:
        rows, walk = mutual[index]
        rows = rows[:, : k + SPARE_COMPONENTS].copy()
        latents = np.stack(
            [*diffused(rows, walk, DEPTHS), *diffused(rows, plain[index], (PLAIN_DEPTH,))]
        )
        return k_means(latents, k, np.random.default_rng(index))[1]

    labels = np.concatenate(in_parallel(from_source, range(len(mutual))))
    return Proposals(k, labels, judge(graphs, labels, k))


def reach(n: int, k: int) -> int:
    """A series and its neighbours: a tenth of a cluster, since more would reach into the next."""
    return min(1 + int(np.clip(0.1 * n / k, 3, 10)), n // k)


def sources(graphs: list[Graph], walks: list[csr_array]) -> list[tuple[np.ndarray, csr_array]]:
    """Each view's rows with its walk, and last all views joined, with the mean of the walks."""
    joined = principal(np.concatenate([g.rows for g in graphs], axis=1), graphs[0].rows.shape[1])
    own = [(graph.rows, walk) for graph, walk in zip(graphs, walks, strict=True)]
    return [*own, (joined, sum(walks) / len(walks))]


def principal(rows: np.ndarray, count: int) -> np.ndarray:
    """The scores of `rows` on their first `count` principal components."""
    centred = rows - rows.mean(axis=0)
    axes = np.linalg.eigh((centred.T @ centred).astype(float)).eigenvectors[:, ::-1]
    return centred @ axes[:, :count].astype(rows.dtype)


def diffused(rows: np.ndarray, walk: csr_array, depths: tuple[int, ...]) -> list[np.ndarray]:
    """For each depth, the direction in which diffusion leaves each row from the mean."""
    moved, latents = rows, []
    for steps in np.diff(depths, prepend=0):
        moved = diffuse(moved, walk, steps)
        latents.append(unit(moved - moved.mean(axis=0), 1e-3) + OWN_SHARE * rows)
    return latents


def support(graphs: list[Graph], labels: np.ndarray, k: int) -> np.ndarray:
    """(p, graphs): the assortativity of each partition (p, n) among the very nearest neighbours."""
    n = labels.shape[1]
    others = slice(min(1, n - 1), 1 + int(np.clip(n // k - 1, 1, JUDGING_NEIGHBOURS)))
    return np.stack([assortativity(labels, g.neighbours[:, others], k) for g in graphs], axis=1)


def judge(graphs: list[Graph], labels: np.ndarray, k: int) -> np.ndarray:
    """(p,): how well the graphs support each partition (p, n)."""
    sizes = shares(labels, k)
    evenness = -(sizes * np.log(sizes.clip(1e-9))).sum(axis=1) / np.log(max(k, 2))
    scores = (support(graphs, labels, k).clip(1e-3) ** SURENESS).mean(axis=1) ** (1 / SURENESS)
    variance = np.stack([explained(graph.rows, labels, k) for graph in graphs]).mean(axis=0)
    scores *= evenness**EVENNESS * variance.clip(1e-3) ** VARIANCE
    return (scores * np.where((sizes > 0).all(axis=1), 1, 1e-3)).clip(1e-9)


def vote(labels: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """(n,): the partition nearest to the weighted partitions (p, n).

    This is k-means on their joined indicator vectors (Topchy et al. 2005), started from each of the
    weightiest. A near tie then gives a blend, where picking a winner would flip with the sample.
    """
    order = np.argsort(-weights, stable=True)
    order = order[weights[order] > 1e-3]
    ballots = np.hstack([one_hot(labels[p], k) * weights[p] ** 0.5 for p in order])
    current = labels[order[:STARTS]]
    for _ in range(VOTING_ROUNDS):
        members = one_hot(current, k)
        centres = members.mT @ ballots / members.sum(axis=1).clip(1)[..., None]
        fits = ballots @ centres.mT - (centres**2).sum(axis=2)[:, None] / 2
        current = fits.argmax(axis=2)
    return current[fits.max(axis=2).sum(axis=1).argmax()]
