"""How well a partition agrees with the true classes."""

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score


def agreement(truth: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    return {
        "ari": float(adjusted_rand_score(truth, labels)),
        "nmi": float(normalized_mutual_info_score(truth, labels)),
    }
