"""Follow a few named examples, and choose the series that are most worth naming next.

Each view, at each depth of diffusion, extends the examples to all series by kernel ridge
regression. These extensions vote. One weighs more if it predicts each example from the others, and
if the graphs support its clusters as they would a label-free proposal.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.recipes.multiscale.graph import Graph, mutual_walk
from dtc.recipes.multiscale.parallel import spread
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
    rows: Tensor
    clusters: Tensor  # numbered from 0, with none skipped

    @classmethod
    def among(cls, sample: np.ndarray, examples: dict[int, int]) -> "Examples":
        """From clusters by row of all the series, of which `sample` lists some."""
        places = {row: place for place, row in enumerate(sample.tolist())}
        pairs = torch.tensor(
            [(places[row], own) for row, own in examples.items()], dtype=torch.long
        )
        return cls(*pairs.view(-1, 2).T)


def follow(graphs: list[Graph], examples: Examples, unguided: Tensor, k: int | None) -> Tensor:
    """Memberships (n, k), with the named clusters first.

    `unguided` are label-free labels, whose clusters supply the unnamed ones. With no `k`, each of
    them that holds no example does.
    """
    if k is None:
        k = int(examples.clusters.max()) + 1
        k += len(unguided.unique()) - len(unguided[examples.rows].unique())
    latents = _latents(graphs, k)
    examples = _completed(examples, latents, unguided, k)
    memberships = _vote(graphs, latents, examples)[0]
    memberships[examples.rows] = F.one_hot(examples.clusters, memberships.shape[1]).float()
    return F.pad(memberships, (0, k - memberships.shape[1]))


def suggest(
    graphs: list[Graph], probabilities: Tensor, examples: Examples, count: int
) -> list[int]:
    """At first, the most typical series of each cluster. Then those amid the most doubt."""
    k, labels = probabilities.shape[1], probabilities.argmax(dim=1)
    latents = _latents(graphs, k)
    if len(examples.rows):
        probabilities, weights = _vote(graphs, latents, _completed(examples, latents, labels, k))
        chosen = []
    else:
        weights = torch.zeros(len(latents))
        weights[-len(DEPTHS) :] = 1
        chosen = _typical(latents[1 - len(DEPTHS)], labels).tolist()[:count]
    if len(chosen) == count:
        return chosen
    best = weights.topk(LEADERS)
    points = latents[best.indices] * F.normalize(best.values, p=1, dim=0).sqrt()[:, None, None]
    points = points.transpose(0, 1).flatten(1)
    likeness = _kernel(points, points, REACH)
    first, second = F.pad(probabilities, (0, 1)).topk(2).values.T
    doubt, taken = 1 - first + second + 1e-6, examples.rows.tolist() + chosen
    covered = likeness[:, taken].amax(dim=1)
    for _ in range(min(count - len(chosen), len(points) - len(taken))):
        gains = doubt @ (likeness - covered[:, None]).clamp_min_(0)
        gains[taken] = -1
        taken.append(int(gains.argmax()))
        covered = covered.maximum(likeness[:, taken[-1]])
    return taken[len(examples.rows) :]


def _latents(graphs: list[Graph], k: int) -> Tensor:
    """(p, n, size), of unit length. The last few are those of all views joined."""
    width = 2 * reach(len(graphs[0].rows), min(k, len(graphs[0].rows)))
    walks = [mutual_walk(graph.neighbours[:, :width]) for graph in graphs]
    found = spread(lambda source: torch.stack(diffused(*source, DEPTHS)), sources(graphs, walks))
    return F.normalize(torch.cat(found), dim=2)


def _kernel(points: Tensor, others: Tensor, steepness: float = 1) -> Tensor:
    return (points @ others.T).sub_(1).mul_(steepness).exp_()


def _typical(points: Tensor, labels: Tensor) -> Tensor:
    """The row nearest to each cluster's mean, the largest cluster first."""
    clusters, sizes = labels.unique(return_counts=True)
    members = labels[:, None] == clusters[sizes.argsort(descending=True, stable=True)]
    return (points @ (points.T @ members.float())).masked_fill(~members, -torch.inf).argmax(dim=0)


def _completed(examples: Examples, latents: Tensor, unguided: Tensor, k: int) -> Examples:
    """Start each cluster that has no example from the typical series least like any example."""
    points, (rows, clusters) = latents[-2], examples
    typical = _typical(points, unguided)
    for cluster in range(int(clusters.max()) + 1, k):
        typical = typical[~torch.isin(typical, rows)]
        if len(typical) == 0:
            break
        claimed = torch.isin(unguided[typical], unguided[rows])
        farthest = ((points[typical] @ points[rows].T).amax(dim=1) + claimed).argmin()
        rows, clusters = (
            torch.cat([rows, typical[farthest, None]]),
            F.pad(clusters, (0, 1), value=cluster),
        )
    return Examples(rows, clusters)


def _vote(graphs: list[Graph], latents: Tensor, examples: Examples) -> tuple[Tensor, Tensor]:
    """Probabilities (n, k), and the weight (p,) that each of the latents had in them."""
    rows, clusters = examples
    k = int(clusters.max()) + 1
    targets = F.one_hot(clusters, k) - 1 / k
    testable = clusters.bincount()[clusters] > 1  # a cluster's only example cannot be predicted

    def extend(points: Tensor) -> tuple[Tensor, Tensor]:
        kernel = _kernel(points, points[rows])
        inverse = torch.linalg.inv(kernel[rows] + RIDGE * torch.eye(len(rows)))
        coefficients = inverse @ targets
        left_out = targets - coefficients / inverse.diagonal()[:, None]
        own = (SHARPNESS * left_out).softmax(dim=1).gather(1, clusters[:, None])[testable]
        # The examples say little about the clusters' sizes, so an evener version stands too.
        outputs = kernel @ coefficients
        outputs = torch.stack([outputs, outputs - outputs.mean(dim=0)])
        overruled = (outputs[:, rows].argmax(dim=2) != clusters).sum(dim=1)
        likelihood = (own + MISTAKEN).log().sum() - CONTRADICTION * (overruled - 1).clamp_min(0)
        return (SHARPNESS * outputs).softmax(dim=2), likelihood

    votes, likelihoods = (torch.cat(parts) for parts in zip(*spread(extend, latents), strict=True))
    weights = (_prior(graphs, votes.argmax(dim=2), k).log() + likelihoods).softmax(dim=0)
    return torch.einsum("p,pnk->nk", weights, votes), weights.view(-1, 2).sum(dim=1)


def _prior(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(p,): how plausible each partition (p, n) is before any answer is heard."""
    agreed = Proposals(k, labels, judge(graphs, labels, k)).weights()
    alone = Proposals(k, labels, support(graphs, labels, k).amax(dim=1).clamp_min(1e-3))
    return agreed.lerp(alone.weights(ONE_VIEW_TEMPERATURE), ONE_VIEW)
