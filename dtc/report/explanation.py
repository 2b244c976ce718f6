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
    sample: np.ndarray  # (m,) rows of the data, the most typical of their clusters first
    points: np.ndarray  # (m, 2): the sample's latents on their first two principal axes
    heat_rows: np.ndarray  # (h,) rows of the data, in the sample's order
    heat: np.ndarray  # (h, length)
    facts: dict[str, Any]  # the settings, the stability, and the variance that `points` keeps

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self) | {"facts": json.dumps(self.facts)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**dict(stored) | {"facts": json.loads(str(stored["facts"]))})
