"""The evidence for each number of clusters."""

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from torch import Tensor

from dtc.recipes.multiscale.graph import Graph, adjusted_rand, mutual_walk, shares, subgraphs
from dtc.recipes.multiscale.parallel import spread
from dtc.recipes.multiscale.proposals import diffused, judge, reach, sources, support
from dtc.selection import FEWEST_PER_CLUSTER

COUNTS = (*range(2, 21), 23, 26, 30, 35, 40, 45, 52, 60, 70)
SAMPLE = 1300
DEPTH = 10
TEMPERATURE = 0.025


def count_evidence(graphs: list[Graph], distinct: int) -> dict[int, float]:
    """For each number of clusters, how well its partition agrees with all the plausible ones.

    Ward's hierarchy of each view gives a partition for every number at once. Where several numbers
    are nearly as plausible, the one that agrees best with the others is the safest answer.
    """
    n = len(graphs[0].rows)
    if n > SAMPLE:
        graphs, n = subgraphs(graphs, torch.linspace(0, n - 1, SAMPLE).long()), SAMPLE
    counts = [k for k in COUNTS if k <= min(n // FEWEST_PER_CLUSTER, distinct)]
    if not counts:
        return {}
    width = max(4, reach(n, 10))
    walks = [mutual_walk(graph.neighbours[:, : 2 * width]) for graph in graphs]
    trees = spread(lambda source: _ward(diffused(*source, (DEPTH,))[0]), sources(graphs, walks))
    partitions, merits = zip(*(_best_cut(graphs, trees, k) for k in counts), strict=True)
    labels = torch.stack(partitions)
    plausible = (torch.tensor(merits).clamp_min(1e-9).log() / TEMPERATURE).softmax(dim=0)
    evidence = [plausible @ adjusted_rand(labels, own, counts[-1]) for own in labels]
    return {k: float(value.clamp(0, 1)) for k, value in zip(counts, evidence, strict=True)}


def _ward(latents: Tensor) -> np.ndarray:
    return linkage(torch.pdist(latents).numpy(), "ward")


def _best_cut(graphs: list[Graph], trees: list[np.ndarray], k: int) -> tuple[Tensor, float]:
    """The best of the trees' partitions into k, and its merit against those into other numbers."""
    cuts = np.stack([fcluster(tree, k, "maxclust") - 1 for tree in trees])
    labels = torch.from_numpy(cuts).long()
    best = int(judge(graphs, labels, k).argmax())
    chosen = labels[best][None]
    supported = support(graphs, chosen, k).max()
    seconded = adjusted_rand(labels, chosen[0], k).topk(2).values[1].clamp_min(0.01)
    # True groups and any merger of them are equally well supported: these favour the finer.
    fineness = (1 - shares(chosen, k).square().sum()) ** 0.12 * k**0.03
    heights = trees[best][::-1, 2]
    drop = np.clip(heights[k - 2] / max(heights[k - 1], 1e-9), 1, 5)
    return chosen[0], float(supported * seconded**0.3 * fineness * drop**0.1)
