"""Long recordings with labelled states."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Recording(NamedTuple):
    name: str
    x: np.ndarray  # (steps, channels)
    states: np.ndarray  # (steps,)
    held_out: bool  # every third by name, on which no choice of design or constant was made


def read_collection(path: str | Path) -> Iterator[Recording]:
    """From an archive of the arrays `<recording>/x` and `<recording>/state`."""
    with np.load(path) as archive:
        for index, name in enumerate(sorted({key.rpartition("/")[0] for key in archive})):
            yield Recording(name, archive[f"{name}/x"], archive[f"{name}/state"], index % 3 == 2)
