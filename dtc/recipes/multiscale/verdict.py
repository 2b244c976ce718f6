"""The verdict on a partition, from the gaps between its clusters."""

import numpy as np
import torch
from torch import Tensor

from dtc.recipes.multiscale.gaps import MOST, cluster_gaps
from dtc.recipes.multiscale.graph import Graph
from dtc.recipes.multiscale.parallel import own_threads
from dtc.recipes.multiscale.partition import holds_groups
from dtc.recipes.multiscale.survey import survey
from dtc.recipes.sampling import even_sample, own_order
from dtc.selection import FEWEST_PER_CLUSTER, Stability, grade

SAMPLE = 4096

VERDICTS = {
    "stable": "The clusters are stable: gaps lie between them.",
    "weak": "The clusters are weak: they overlap, or only some of them stand apart.",
    "may be noise": "The clusters may be noise: the series hold groups, but most of these are not.",
}
NO_GROUPS = "No groups were found. The clusters may be noise: they are slices of one cloud."


@torch.no_grad()
@own_threads()
def judge_series(series: np.ndarray, labels: np.ndarray, k: int, device: str, by: str) -> Stability:
    """Judge any recipe's `labels` in these views, which no clustering has pulled apart."""
    order, sizes = own_order(series), np.bincount(labels, minlength=k)
    counts = np.maximum(sizes * SAMPLE // len(series), min(MOST, SAMPLE // k))
    chosen = [even_sample(series, order[labels[order] == c], counts[c], 0) for c in range(k)]
    sample = order[np.isin(order, np.concatenate(chosen))]
    return judge(survey(series, sample, device, by).graphs, torch.from_numpy(labels[sample]), sizes)


def judge(graphs: list[Graph], labels: Tensor, sizes: np.ndarray) -> Stability:
    """`labels` are those of the sample in `graphs`, and `sizes` the clusters' in all the data."""
    k = len(sizes)
    if k == 1:
        return Stability(0.0, "One cluster makes no claim of structure.", (0.0,), None)
    if len(labels) < FEWEST_PER_CLUSTER * k:
        return Stability(0.0, f"Too few series to tell {k} clusters from noise.", (0.0,) * k, None)
    gaps = tuple(cluster_gaps(graphs, labels, k).tolist())
    score, has_groups = float(np.average(gaps, weights=sizes)), holds_groups(graphs, labels)
    return Stability(score, VERDICTS[grade(score)] if has_groups else NO_GROUPS, gaps, has_groups)
