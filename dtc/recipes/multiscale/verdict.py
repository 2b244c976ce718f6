"""The verdict on a partition, from the gaps between its clusters."""

import numpy as np

from dtc.features.graph import Graph
from dtc.features.parallel import own_threads
from dtc.features.sampling import even_sample, own_order
from dtc.recipes.multiscale.gaps import MOST, cluster_gaps
from dtc.recipes.multiscale.partition import holds_groups
from dtc.recipes.multiscale.survey import survey
from dtc.verdict import FEWEST_PER_CLUSTER, STABLE, WEAK, WORDS, Kind, Stability

SAMPLE = 4096

VERDICTS = {
    "gap": "The clusters are stable: gaps lie between them.",
    "continuum": "The clusters differ in a real and repeatable way, but no gap lies between them.",
    "noise": "The clusters may be noise: the series hold groups, but most of these are not.",
}
NO_GROUPS = "No groups were found. The clusters may be noise: they are slices of one cloud."


@own_threads()
def judge_series(series: np.ndarray, labels: np.ndarray, k: int, by: str) -> Stability:
    """Judge any recipe's `labels` in these views, which no clustering has pulled apart."""
    order, sizes = own_order(series), np.bincount(labels, minlength=k)
    counts = np.maximum(sizes * SAMPLE // len(series), min(MOST, SAMPLE // k))
    chosen = [even_sample(series, order[labels[order] == c], counts[c], 0) for c in range(k)]
    sample = order[np.isin(order, np.concatenate(chosen))]
    return judge(survey(series, sample, "cpu", by).graphs, labels[sample], k)


def _kind(score: float) -> Kind:
    return "gap" if score >= STABLE else "continuum" if score >= WEAK else "noise"


def judge(graphs: list[Graph], labels: np.ndarray, k: int) -> Stability:
    if k == 1 or len(labels) < FEWEST_PER_CLUSTER * k:
        why = f"Too few series to tell {k} clusters from noise."
        why = "One cluster makes no claim of structure." if k == 1 else why
        return Stability(None, why, 0.0, (0.0,) * k, (WORDS["noise"],) * k, None)
    gaps = cluster_gaps(graphs, labels, k)
    score, has_groups = float(gaps[labels].mean()), holds_groups(graphs, labels)
    verdict = VERDICTS[_kind(score)] if has_groups else NO_GROUPS
    words = tuple(WORDS[_kind(gap)] for gap in gaps)
    return Stability(_kind(score), verdict, score, tuple(gaps.tolist()), words, has_groups)
