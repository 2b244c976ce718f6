"""What a fitted model has to say about its clusters, as plain arrays."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Explanation:
    probabilities: np.ndarray  # (n, clusters)
    scores: np.ndarray  # (n,) lower is more unusual
    sample: np.ndarray  # (m,) the rows of the data that are on the map
    points: np.ndarray  # (m, 2): the sample's latents on their first two principal axes
    heat_rows: np.ndarray  # (h,) rows of the data, the most central in their clusters first
    heat: np.ndarray  # (h, length)
    facts: dict[str, Any]  # the settings, the names, the verdict and the evidence for each k
    groupings: dict[str, np.ndarray] = field(default_factory=dict)  # by `--by` value, best first
    examples: dict[int, str] = field(default_factory=dict)  # the user's names, by row
    suggested: list[int] = field(default_factory=list)  # the rows most worth naming


def sample_rows(clusters: np.ndarray, size: int, fewest: int) -> np.ndarray:
    """`size` random rows, and more where a cluster would have under `fewest`."""
    shuffled = np.random.default_rng(0).permutation(len(clusters))
    few = [shuffled[clusters[shuffled] == cluster][:fewest] for cluster in np.unique(clusters)]
    return np.unique(np.concatenate([shuffled[:size], *few]))
