"""Each view proposes partitions, all views' graphs weigh them, and they vote."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional as F

from dtc.recipes.multiscale.graph import (
    Graph,
    assortativity,
    diffuse,
    explained,
    mutual_walk,
    plain_walk,
    shares,
)
from dtc.recipes.multiscale.kmeans import k_means
from dtc.recipes.multiscale.parallel import spread

DEPTHS = (3, 10, 40)  # steps of diffusion: compact clusters need few, and winding ones many
PLAIN_DEPTH = 10
OWN_SHARE = 0.02  # of a row, kept through diffusion so that distinct series stay distinct
JUDGING_NEIGHBOURS = 3
TEMPERATURE = 0.03  # a proposal that scores 3% less has 1/e of the weight
STARTS = 6
VOTING_ROUNDS = 5


class Proposals(NamedTuple):
    n_clusters: int
    labels: Tensor  # (p, n)
    scores: Tensor  # (p,), from 0 to about 1

    def weights(self, temperature: float = TEMPERATURE) -> Tensor:
        return (self.scores.log() / temperature).softmax(dim=0)


def propose(graphs: list[Graph], k: int) -> Proposals:
    """Diffuse each view over its graph, and all views over all graphs, and run k-means on each."""
    width = reach(len(graphs[0].rows), k)
    mutual = sources(graphs, [mutual_walk(g.neighbours[:, : 2 * width]) for g in graphs])
    plain = sources(graphs, [plain_walk(g.neighbours[:, :width]) for g in graphs])

    def from_source(index: int) -> Tensor:
        latents = torch.stack(
            [*diffused(*mutual[index], DEPTHS), *diffused(*plain[index], (PLAIN_DEPTH,))]
        )
        return k_means(latents, k, torch.Generator().manual_seed(index))[1]

    labels = torch.cat(spread(from_source, range(len(mutual))))
    return Proposals(k, labels, judge(graphs, labels, k))


def reach(n: int, k: int) -> int:
    """A series and its neighbours: a tenth of a cluster, since more would reach into the next."""
    return min(1 + int(np.clip(0.1 * n / k, 3, 10)), n // k)


def sources(graphs: list[Graph], walks: list[csr_array]) -> list[tuple[Tensor, csr_array]]:
    """Each view's rows with its walk, and last all views joined, with the mean of the walks."""
    joined = principal(torch.cat([g.rows for g in graphs], dim=1), graphs[0].rows.shape[1])
    own = [(graph.rows, walk) for graph, walk in zip(graphs, walks, strict=True)]
    return [*own, (joined, sum(walks) / len(walks))]


def principal(rows: Tensor, count: int) -> Tensor:
    """The scores of `rows` on their first `count` principal components."""
    centred = rows - rows.mean(dim=0)
    return centred @ torch.linalg.eigh((centred.T @ centred).double())[1][:, -count:].float()


def diffused(rows: Tensor, walk: csr_array, depths: tuple[int, ...]) -> list[Tensor]:
    """For each depth, the direction in which diffusion leaves each row from the mean."""
    moved, latents = rows, []
    for steps in np.diff(depths, prepend=0):
        moved = diffuse(moved, walk, steps)
        directions = F.normalize(moved - moved.mean(dim=0), dim=1, eps=1e-3)
        latents.append(directions + OWN_SHARE * rows)
    return latents


def support(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(p, graphs): the assortativity of each partition (p, n) among the very nearest neighbours."""
    n = labels.shape[1]
    others = slice(min(1, n - 1), 1 + int(np.clip(n // k - 1, 1, JUDGING_NEIGHBOURS)))
    return torch.stack([assortativity(labels, g.neighbours[:, others], k) for g in graphs], dim=1)


def judge(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(p,): how well the graphs support each partition (p, n)."""
    sizes = shares(labels, k)
    evenness = torch.special.entr(sizes).sum(dim=1) / np.log(max(k, 2))
    # In a mean of fourth powers, one view that is sure outweighs several that are not.
    scores = (support(graphs, labels, k).clamp_min(1e-3).pow(4).mean(dim=1) * evenness) ** (1 / 4)
    # Cutting across the widest axis of any cloud severs few edges, so such a cut proves less.
    variance = torch.stack([explained(graph.rows, labels, k) for graph in graphs]).mean(dim=0)
    scores *= variance.clamp_min(1e-3) ** -0.1
    # A view that sees too few groups makes up the number by shaving off single series.
    scores *= (sizes * labels.shape[1] > 1.5).float().mean(dim=1).clamp_min(0.1)
    return (scores * torch.where((sizes > 0).all(dim=1), 1, 1e-3)).clamp_min(1e-9)


def vote(labels: Tensor, weights: Tensor, k: int) -> Tensor:
    """(n,): the partition nearest to the weighted partitions (p, n).

    This is k-means on their joined indicator vectors (Topchy et al. 2005), started from each of the
    weightiest. A near tie then gives a blend, where picking a winner would flip with the sample.
    """
    order = weights.argsort(descending=True, stable=True)
    order = order[weights[order] > 1e-3]
    ballots = F.one_hot(labels[order].T, k).mul(weights[order, None].sqrt()).flatten(1)
    current = labels[order[:STARTS]]
    for _ in range(VOTING_ROUNDS):
        members = F.one_hot(current, k).float()
        centres = members.mT @ ballots / members.sum(dim=1).clamp_min(1)[..., None]
        fits = ballots @ centres.mT - centres.square().sum(dim=2)[:, None] / 2
        closeness, current = fits.max(dim=2)
    return current[closeness.sum(dim=1).argmax()]
