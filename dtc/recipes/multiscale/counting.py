"""The evidence for each number of clusters."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from dtc.features.arrays import softmax, squared_distances
from dtc.features.graph import Graph, adjusted_rand, mutual_walk, subgraphs
from dtc.features.parallel import in_parallel
from dtc.recipes.multiscale.gaps import cluster_gaps
from dtc.recipes.multiscale.proposals import diffused, judge, reach, sources, support
from dtc.verdict import FEWEST_PER_CLUSTER, STABLE

COUNTS = (*range(2, 21), 23, 26, 30, 35, 40, 45, 52, 60, 70)
SAMPLE = 1000
DEPTH = 10
TEMPERATURE = 0.025
# The three powers in a number's merit.
SECONDED = 0.4  # of the agreement with the nearest other view
FINER = 0.08  # of the number, since any merger of true groups is as well supported as they are
STEP = 0.1  # of the ratio between the heights of the merges on either side of the cut


def count_evidence(graphs: list[Graph], distinct: int) -> dict[int, float]:
    """For each number of clusters, how well its partition agrees with all the plausible ones.

    Ward's hierarchy of each view gives a partition for every number at once. Where several numbers
    are nearly as plausible, the one that agrees best with the others is the safest answer.
    """
    n = len(graphs[0].rows)
    if n > SAMPLE:
        graphs, n = subgraphs(graphs, np.linspace(0, n - 1, SAMPLE).astype(int)), SAMPLE
    counts = [k for k in COUNTS if k <= min(n // FEWEST_PER_CLUSTER, distinct)]
    if not counts:
        return {}
    width = max(4, reach(n, 10))
    walks = [mutual_walk(graph.neighbours[:, : 2 * width]) for graph in graphs]
    latents = [diffused(*source, (DEPTH,))[0] for source in sources(graphs, walks)]
    if len(graphs) == 1:  # joined with itself, a lone view would second its every cut
        latents[1] = graphs[0].offsets[:, :-1]
    trees = in_parallel(_ward, latents)
    partitions, merits = zip(*(_best_cut(graphs, trees, k) for k in counts), strict=True)
    labels = np.stack(partitions)
    plausible = softmax(np.log(np.maximum(merits, 1e-9)) / TEMPERATURE)
    evidence = [plausible @ adjusted_rand(labels, own, counts[-1]) for own in labels]
    found = dict(zip(counts, np.clip(evidence, 0, 1).tolist(), strict=True))
    if max(found, key=found.__getitem__) == 3:
        # One cluster that stands apart, beside two with no dip between them, makes two groups.
        _, middle, widest = np.sort(cluster_gaps(graphs, labels[1], 3))
        found[2] = 1.0 if middle == 0 and widest >= STABLE else found[2]
    return found


def _ward(latents: np.ndarray) -> np.ndarray:
    return linkage(
        np.sqrt(squared_distances(latents, latents)[~np.tri(len(latents), dtype=bool)]), "ward"
    )


def _best_cut(graphs: list[Graph], trees: list[np.ndarray], k: int) -> tuple[np.ndarray, float]:
    """The best of the trees' partitions into k, and its merit against those into other numbers."""
    labels = np.stack([fcluster(tree, k, "maxclust") - 1 for tree in trees])
    chosen = labels[judge(graphs, labels, k).argmax()]
    supported, agreement = support(graphs, chosen[None], k).max(), adjusted_rand(labels, chosen, k)
    seconded = max(np.sort(agreement)[-2], 0.01)
    steps = np.array([tree[1 - k, 2] / max(tree[-k, 2], 1e-9) for tree in trees])
    drop = steps[agreement >= 0.9 * agreement.max()].clip(1, 5).mean()
    return chosen, float(supported * seconded**SECONDED * k**FINER * drop**STEP)
