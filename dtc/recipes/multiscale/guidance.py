"""Follow a few named examples, and choose the series that are most worth naming next.

Each view, at each depth of diffusion, extends the examples to all series by kernel ridge
regression. These extensions vote. One weighs more if it predicts each example from the others, and
if the graphs support its clusters as they would a label-free proposal.
"""

from typing import NamedTuple

import numpy as np

from dtc.features.arrays import one_hot, softmax, unit
from dtc.features.graph import Graph, mutual_walk
from dtc.features.parallel import in_parallel
from dtc.recipes.multiscale.proposals import Proposals, diffused, judge, reach, sources, support

DEPTHS = (0, 3, 10, 40)
RIDGE = 0.1
SHARPNESS = 5  # turns the regression's outputs into probabilities
MISTAKEN = 0.05  # added to each answer's probability, which bounds the harm of a wrong one
CONTRADICTION = 4  # the log odds against each answer that an extension overrules, after the first
ONE_VIEW = 0.1  # the prior chance that the user wants a grouping which only one view shows
ONE_VIEW_TEMPERATURE = 0.1
LEADERS = 4  # the weightiest extensions, in whose latents suggestions are spread out
REACH = 4  # the higher, the fewer series one suggestion speaks for


class Examples(NamedTuple):
    rows: np.ndarray
    clusters: np.ndarray  # numbered from 0, with none skipped

    @classmethod
    def among(cls, sample: np.ndarray, examples: dict[int, int]) -> "Examples":
        """From clusters by row of all the series, of which `sample` lists some."""
        places = {row: place for place, row in enumerate(sample.tolist())}
        pairs = np.array([(places[row], own) for row, own in examples.items()], int)
        return cls(*pairs.reshape(-1, 2).T)


def follow(
    graphs: list[Graph], examples: Examples, unguided: np.ndarray, k: int | None
) -> np.ndarray:
    """Memberships (n, k), with the named clusters first.

    `unguided` are the label-free memberships, whose clusters supply the unnamed ones. With no `k`,
    each of them that holds no example does.
    """
    labels, named = unguided.argmax(axis=1), int(examples.clusters.max()) + 1
    k = k or named + len(np.setdiff1d(labels, labels[examples.rows]))
    homes = np.unique([examples.clusters, labels[examples.rows]], axis=1)[1]
    if len(homes) == len({*homes}) == named and unguided.shape[1] == k:
        # Each name belongs to one label-free cluster of its own, so the examples only name them.
        return unguided[:, [*homes, *np.setdiff1d(np.arange(k), homes)]]
    latents = _latents(graphs, k)
    examples = _completed(examples, latents, labels, k)
    memberships = _vote(graphs, np.concatenate(latents), examples)[0]
    memberships[examples.rows] = one_hot(examples.clusters, memberships.shape[1])
    return np.pad(memberships, ((0, 0), (0, k - memberships.shape[1])))


def suggest(
    graphs: list[Graph], probabilities: np.ndarray, examples: Examples, count: int
) -> list[int]:
    """At first, the most typical series of each cluster. Then those amid the most doubt.

    While a cluster has no name, a whole kind may have been missed, which no doubt would show. So
    then the suggestions lie wherever many series are far from every example, in all views alike.
    """
    k, taken = probabilities.shape[1], examples.rows.tolist()
    latents = _latents(graphs, k)
    if len({*examples.clusters}) < k:
        typical = _typical(latents[len(latents) // 3, -1], probabilities.argmax(axis=1))
        taken = taken or typical.tolist()[:count]
        points, doubt = unit(np.hstack(latents[len(latents) // 2])), np.ones(len(probabilities))
    else:
        probabilities, weights = _vote(graphs, np.concatenate(latents), examples)
        best = weights.argsort()[-LEADERS:]
        points = unit(np.hstack(np.concatenate(latents)[best] * weights[best, None, None] ** 0.5))
        second, first = np.sort(np.pad(probabilities, ((0, 0), (0, 1))))[:, -2:].T
        doubt = 1 - first + second + 1e-6
    likeness = _kernel(points, points, REACH)
    covered = likeness[:, taken].max(axis=1)
    while len(taken) < min(len(examples.rows) + count, len(points)):
        gains = doubt.astype("f") @ np.maximum(likeness - covered[:, None], 0)
        gains[taken] = -1
        taken.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[:, taken[-1]])
    return taken[len(examples.rows) :]


def _latents(graphs: list[Graph], k: int) -> np.ndarray:
    """(depths, sources, n, size), of unit length. The last source is all the views joined."""
    # With one view the user has named the distance, which diffusion would only blur.
    depths = DEPTHS if len(graphs) > 1 else (0,)
    width = 2 * reach(len(graphs[0].rows), min(k, len(graphs[0].rows)))
    walks = [mutual_walk(graph.neighbours[:, :width]) for graph in graphs]
    found = in_parallel(lambda source: diffused(*source, depths), sources(graphs, walks))
    return unit(np.stack(found, axis=1))


def _kernel(points: np.ndarray, others: np.ndarray, steepness: float = 1) -> np.ndarray:
    return np.exp(steepness * (points @ others.T - 1))


def _typical(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The row nearest to each cluster's mean, the largest cluster first."""
    clusters, sizes = np.unique(labels, return_counts=True)
    members = labels[:, None] == clusters[np.argsort(-sizes, kind="stable")]
    return np.where(members, points @ (points.T @ members), -np.inf).argmax(axis=0)


def _completed(examples: Examples, latents: np.ndarray, unguided: np.ndarray, k: int) -> Examples:
    """Start each cluster that has no example from the typical series least like any example."""
    points, (rows, clusters) = latents[len(latents) // 2, -1], examples
    typical = _typical(points, unguided)
    for cluster in range(int(clusters.max()) + 1, k):
        typical = typical[~np.isin(typical, rows)]
        if len(typical) == 0:
            break
        claimed = np.isin(unguided[typical], unguided[rows])
        farthest = ((points[typical] @ points[rows].T).max(axis=1) + claimed).argmin()
        rows, clusters = np.append(rows, typical[farthest]), np.append(clusters, cluster)
    return Examples(rows, clusters)


def _vote(
    graphs: list[Graph], latents: np.ndarray, examples: Examples
) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities (n, k), and the weight (p,) that each of the latents had in them."""
    rows, clusters = examples
    k = int(clusters.max()) + 1
    targets = one_hot(clusters, k) - 1 / k
    testable = np.bincount(clusters)[clusters] > 1  # a cluster's only example cannot be predicted

    def extend(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kernel = _kernel(points, points[rows])
        inverse = np.linalg.inv(kernel[rows] + RIDGE * np.eye(len(rows), dtype="f"))
        coefficients = inverse @ targets
        left_out = targets - coefficients / inverse.diagonal()[:, None]
        own = softmax(SHARPNESS * left_out)[testable, clusters[testable]]
        # The examples say little about the clusters' sizes, so an evener version stands too.
        outputs = kernel @ coefficients
        outputs = np.stack([outputs, outputs - outputs.mean(axis=0)])
        overruled = (outputs[:, rows].argmax(axis=2) != clusters).sum(axis=1)
        likelihood = np.log(own + MISTAKEN).sum() - CONTRADICTION * (overruled - 1).clip(0)
        return softmax(SHARPNESS * outputs), likelihood

    votes, likelihoods = map(np.concatenate, zip(*in_parallel(extend, latents), strict=True))
    weights = softmax(
        np.log(_prior(graphs, votes.argmax(axis=2), k) + 1e-300) + likelihoods
    ).astype("f")
    return np.tensordot(weights, votes, 1), weights.reshape(-1, 2).sum(axis=1)


def _prior(graphs: list[Graph], labels: np.ndarray, k: int) -> np.ndarray:
    """(p,): how plausible each partition (p, n) is before any answer is heard."""
    agreed = Proposals(k, labels, judge(graphs, labels, k)).weights()
    alone = Proposals(k, labels, support(graphs, labels, k).max(axis=1).clip(1e-3))
    return (1 - ONE_VIEW) * agreed.astype(float) + ONE_VIEW * alone.weights(ONE_VIEW_TEMPERATURE)
