"""From the graphs of a sample to each series' share in each cluster: the second half of a fit."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from dtc.features.arrays import as_shares, one_hot, softmax
from dtc.features.graph import Graph, subgraphs
from dtc.recipes.multiscale.counting import count_evidence
from dtc.recipes.multiscale.gaps import cluster_gaps
from dtc.recipes.multiscale.islands import seat_islands
from dtc.recipes.multiscale.proposals import Proposals, propose, reach, support, vote
from dtc.verdict import STABLE, WEAK

NEIGHBOURS_SAY = 0.25  # their share in a series' memberships
COARSE_COUNTS = (2, 3, 4)
MOST_SLICES = 8  # of data that hold no groups
PLAIN = 0.85  # a gap that shows groups even if only one of many clusters has it


def partition(
    graphs: list[Graph], k: int, islands: list[np.ndarray], add: bool = False
) -> np.ndarray:
    """Memberships (n, k), whose rows sum to 1. With `add`, islands may raise the number."""
    n = len(graphs[0].rows)
    if k == 1:
        memberships = np.ones((n, 1), np.float32)
    else:
        proposals = propose(graphs, k)
        labels = vote(proposals.labels, proposals.weights(), k)
        memberships = share_votes(graphs, proposals, labels)
    return seat_islands(graphs, memberships, islands, add)


def best_partition(
    graphs: list[Graph], islands: list[np.ndarray], distinct: int
) -> tuple[np.ndarray, dict[int, float]]:
    """Memberships for the best number of clusters, and the evidence for each number."""

    def best_up_to(most: int) -> tuple[np.ndarray, dict[int, float]]:
        evidence = count_evidence(graphs, min(most, distinct)) or {2: 0.0}
        return partition(graphs, max(evidence, key=evidence.__getitem__), islands, True), evidence

    memberships, evidence = best_up_to(distinct)
    if memberships.shape[1] > MOST_SLICES and not holds_groups(graphs, memberships.argmax(axis=1)):
        memberships, evidence = best_up_to(MOST_SLICES)
    if islands:
        rest = np.flatnonzero(~np.any(islands, axis=0))
        labels = np.unique_inverse(memberships.argmax(axis=1)[rest])[1]
        if len(rest) and not holds_groups(subgraphs(graphs, rest), labels, PLAIN):
            memberships = partition(graphs, 1, islands, add=True)
    if memberships.shape[1] != max(evidence, key=evidence.__getitem__):
        # Groups that stand plainly apart settle the question.
        evidence = dict(sorted((evidence | {memberships.shape[1]: 1.0}).items()))
    return memberships, evidence


def holds_groups(graphs: list[Graph], labels: np.ndarray, enough: float = WEAK) -> bool:
    """Whether these clusters have gaps between them, or else those of a coarser partition do."""

    def stand_apart(labels: np.ndarray, enough: float) -> bool:
        gaps = cluster_gaps(graphs, labels, int(labels.max()) + 1)
        return bool(gaps[labels].mean() >= enough or gaps.max() >= PLAIN)

    counts = (count for count in COARSE_COUNTS if count <= labels.max())
    coarser = (partition(graphs, count, []).argmax(axis=1) for count in counts)
    return stand_apart(labels, enough) or any(
        stand_apart(own, max(enough, STABLE)) for own in coarser
    )


def share_votes(graphs: list[Graph], proposals: Proposals, labels: np.ndarray) -> np.ndarray:
    """(n, k): the share of the vote that each series gets for each cluster.

    Another sample would reorder proposals whose scores are close, and move series that lie among
    another cluster's. So this estimates how often a series would keep its cluster.
    """
    k = proposals.n_clusters
    ballots, members = one_hot(proposals.labels, k), one_hot(labels, k)
    names = [linear_sum_assignment(table, maximize=True)[1] for table in ballots.mT @ members]
    renamed = np.take_along_axis(np.stack(names), proposals.labels, 1)
    # A score varies from sample to sample as a share of cut edges does: by its standard error.
    doubt = 1 - support(graphs, labels[None], k).max()
    weights = proposals.weights(0.02 + 1.5 * float(doubt.clip(0, 1) / len(labels)) ** 0.5)
    votes = np.einsum("p,pnk->nk", weights, one_hot(renamed, k))
    width = max(2, reach(len(labels), k))
    around = [votes[graph.neighbours[:, :width]].mean(axis=1) for graph in graphs]
    nearby = np.einsum("v,vnk->nk", emphasis(graphs, labels, k), np.stack(around))
    votes = votes + NEIGHBOURS_SAY * (nearby - votes)
    own_first = members * (votes.max(axis=1, keepdims=True) + 1e-3)
    return as_shares(np.maximum(votes, own_first))


def emphasis(graphs: list[Graph], labels: np.ndarray, k: int) -> np.ndarray:
    """(views,): weights that sum to about 1, and favour the views that show the clusters."""
    supports = support(graphs, labels[None], k)[0].clip(1e-3)
    return softmax(np.log(supports) / 0.1).clip(1e-4).astype(np.float32)
