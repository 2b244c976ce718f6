"""What a fitted model has to say about its clusters, as plain arrays. They need no torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from dtc.files import write_arrays


@dataclass(frozen=True)
class Explanation:
    probabilities: np.ndarray  # (n, clusters)
    scores: np.ndarray  # (n,) lower is more unusual
    sample: np.ndarray  # (m,) the rows of the data that are on the map
    points: np.ndarray  # (m, 2): the sample's latents on their first two principal axes
    heat_rows: np.ndarray  # (h,) rows of the data, the most central in their clusters first
    heat: np.ndarray  # (h, length)
    facts: dict[str, Any]  # the settings, the names, the verdict and the evidence for each k

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self) | {"facts": json.dumps(self.facts)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**dict(stored) | {"facts": json.loads(str(stored["facts"]))})


def sample_rows(clusters: np.ndarray, size: int, fewest: int) -> np.ndarray:
    """`size` random rows, and more where a cluster would have under `fewest`."""
    shuffled = np.random.default_rng(0).permutation(len(clusters))
    few = [shuffled[clusters[shuffled] == cluster][:fewest] for cluster in np.unique(clusters)]
    return np.unique(np.concatenate([shuffled[:size], *few]))
