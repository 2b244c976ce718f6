"""From the graphs of a sample to each series' share in each cluster: the second half of a fit."""

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional as F

from dtc.recipes.multiscale.counting import count_evidence
from dtc.recipes.multiscale.gaps import cluster_gaps
from dtc.recipes.multiscale.graph import Graph, subgraphs
from dtc.recipes.multiscale.islands import seat_islands
from dtc.recipes.multiscale.proposals import Proposals, propose, reach, support, vote
from dtc.selection import STABLE, WEAK

NEIGHBOURS_SAY = 0.25  # their share in a series' memberships
COARSE_COUNTS = (2, 3, 4)
MOST_SLICES = 8  # of data that hold no groups
PLAIN = 0.85  # a gap that shows groups even if only one of many clusters has it


def partition(graphs: list[Graph], k: int, islands: list[Tensor], add: bool = False) -> Tensor:
    """Memberships (n, k), whose rows sum to 1. With `add`, islands may raise the number."""
    n = len(graphs[0].rows)
    if k == 1:
        memberships = torch.ones(n, 1)
    else:
        proposals = propose(graphs, k)
        labels = vote(proposals.labels, proposals.weights(), k)
        memberships = share_votes(graphs, proposals, labels)
    return seat_islands(graphs, memberships, islands, add)


def best_partition(
    graphs: list[Graph], islands: list[Tensor], distinct: int
) -> tuple[Tensor, dict[int, float]]:
    """Memberships for the best number of clusters, and the evidence for each number."""

    def best_up_to(most: int) -> tuple[Tensor, dict[int, float]]:
        evidence = count_evidence(graphs, min(most, distinct)) or {2: 0.0}
        return partition(graphs, max(evidence, key=evidence.__getitem__), islands, True), evidence

    memberships, evidence = best_up_to(distinct)
    if memberships.shape[1] > MOST_SLICES and not holds_groups(graphs, memberships.argmax(dim=1)):
        memberships, evidence = best_up_to(MOST_SLICES)
    if islands:
        rest = (~torch.stack(islands).any(dim=0)).nonzero()[:, 0]
        labels = memberships.argmax(dim=1)[rest].unique(return_inverse=True)[1]
        if len(rest) and not holds_groups(subgraphs(graphs, rest), labels, STABLE):
            memberships = partition(graphs, 1, islands, add=True)
    if memberships.shape[1] != max(evidence, key=evidence.__getitem__):
        # Groups that stand plainly apart settle the question.
        evidence = dict(sorted((evidence | {memberships.shape[1]: 1.0}).items()))
    return memberships, evidence


def holds_groups(graphs: list[Graph], labels: Tensor, enough: float = WEAK) -> bool:
    """Whether these clusters have gaps between them, or else those of a coarser partition do."""

    def stand_apart(labels: Tensor, enough: float) -> bool:
        gaps = cluster_gaps(graphs, labels, int(labels.max()) + 1)
        return bool(gaps[labels].mean() >= enough or gaps.max() >= PLAIN)

    counts = (count for count in COARSE_COUNTS if count <= labels.max())
    coarser = (partition(graphs, count, []).argmax(dim=1) for count in counts)
    return stand_apart(labels, enough) or any(stand_apart(own, STABLE) for own in coarser)


def share_votes(graphs: list[Graph], proposals: Proposals, labels: Tensor) -> Tensor:
    """(n, k): the share of the vote that each series gets for each cluster.

    Another sample would reorder proposals whose scores are close, and move series that lie among
    another cluster's. So this estimates how often a series would keep its cluster.
    """
    k = proposals.n_clusters
    ballots, members = F.one_hot(proposals.labels, k).float(), F.one_hot(labels, k).float()
    names = [linear_sum_assignment(table, maximize=True)[1] for table in ballots.mT @ members]
    renamed = torch.stack([*map(torch.from_numpy, names)]).gather(1, proposals.labels)
    # A score varies from sample to sample as a share of cut edges does: by its standard error.
    doubt = 1 - support(graphs, labels[None], k).max()
    weights = proposals.weights(0.02 + 1.5 * float(doubt.clamp(0, 1) / len(labels)) ** 0.5)
    votes = torch.einsum("p,pnk->nk", weights, F.one_hot(renamed, k).float())
    width = max(2, reach(len(labels), k))
    around = [votes[graph.neighbours[:, :width]].mean(dim=1) for graph in graphs]
    nearby = torch.einsum("v,vnk->nk", emphasis(graphs, labels, k), torch.stack(around))
    votes = votes.lerp(nearby, NEIGHBOURS_SAY)
    own_first = members * (votes.amax(dim=1, keepdim=True) + 1e-3)
    return F.normalize(votes.maximum(own_first), p=1, dim=1)


def emphasis(graphs: list[Graph], labels: Tensor, k: int) -> Tensor:
    """(views,): weights that sum to about 1, and favour the views that show the clusters."""
    supports = support(graphs, labels[None], k)[0].clamp_min(1e-3)
    return (supports.log() / 0.1).softmax(dim=0).clamp_min(1e-4)
