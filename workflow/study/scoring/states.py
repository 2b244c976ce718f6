"""How well the states found agree with the true ones, step by step."""

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from dtc.states.blocks import run_edges


def covering(truth: np.ndarray, labels: np.ndarray) -> float:
    """Each true segment's best Jaccard overlap with a found one, weighted by its length."""
    true, found = run_edges(truth), run_edges(labels)
    shared = np.minimum(true[1:, None], found[1:]) - np.maximum(true[:-1, None], found[:-1])
    overlap = shared / (np.diff(true)[:, None] + np.diff(found) - shared)
    return float(np.average(overlap.max(axis=1), weights=np.diff(true)))


def state_scores(truth: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    return {
        "covering": covering(truth, labels),
        "ami": adjusted_mutual_info_score(truth, labels),
        "ari": adjusted_rand_score(truth, labels),
    }
