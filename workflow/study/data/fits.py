"""What one run of one method leaves on disk for scoring."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dtc.files import write_arrays


@dataclass(frozen=True)
class Fit:
    method: str
    soft: np.ndarray  # (n, k): higher is nearer to that cluster
    labels: np.ndarray | None  # (n,); a detector has none
    metric: str = ""
    pool: int | None = None

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Fit":
        with np.load(path) as stored:
            fields = {name: array if array.ndim else array.item() for name, array in stored.items()}
        return cls(labels=fields.pop("labels", None), **fields)
