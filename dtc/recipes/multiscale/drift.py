"""Take from each window of a recording the slow drift that it shares with those around it."""

import re

import numpy as np

from dtc.data.dataset import Dataset
from dtc.features.projection import Projection

AROUND = 15  # windows, whose median is the drift
COMPONENTS = 24
MOST_WINDOWS, MOST_VALUES = 4096, 2**24
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:]+)?$")
RIDGE = 1e-6


class Drift:
    """The drift is learnt as a linear function of the window itself, so a new window needs no
    neighbours, and its label cannot depend on its date."""

    def __init__(self, channels: int, length: int) -> None:
        self.projection = Projection(channels * length, COMPONENTS)
        self.units = np.ones((2, channels, 1))  # the centre and size of each
        self.response = np.zeros((COMPONENTS, COMPONENTS), np.float32)

    def fit(self, windows: np.ndarray) -> None:
        """`windows` (n, channels, length) are in order of time."""
        centre = np.median(windows, axis=(0, 2))[:, None]
        size = np.abs(windows - centre).mean(axis=(0, 2))[:, None]
        self.units = np.stack([centre, np.where(size > 0, size, 1)])
        projected = self.projection.fit(self._flat(windows), standardise=False, private=True)
        scores = projected.offsets[:, :-1].astype(float)
        products = scores.T @ scores
        products += (RIDGE * products.trace() + 1e-30) * np.eye(COMPONENTS)
        drift = np.median(around(scores), axis=1)
        self.response = np.linalg.solve(products, scores.T @ drift).astype("f4")

    def __call__(self, x: np.ndarray) -> np.ndarray:
        flat, projection = self._flat(x), self.projection
        drift = projection.restored(projection(flat).offsets[:, :-1] @ self.response)
        return (flat - projection.mean - drift).reshape(x.shape).astype(float)

    def _flat(self, x: np.ndarray) -> np.ndarray:
        return ((x - self.units[0]) / self.units[1]).reshape(len(x), -1).astype(np.float32)


def around(rows: np.ndarray) -> np.ndarray:
    """(n, neighbours, ...): the rows nearest to each."""
    width = min(AROUND, len(rows))
    starts = np.clip(np.arange(len(rows)) - width // 2, 0, len(rows) - width)
    return rows[starts[:, None] + np.arange(width)]


def starts_of(dataset: Dataset) -> np.ndarray | None:
    """When each window begins, also in a table of days whose ids are their ISO dates."""
    if dataset.window:
        return dataset.starts
    dated = dataset.ids.dtype.kind in "OU" and all(ISO_DATE.match(str(id_)) for id_ in dataset.ids)
    return dataset.ids.astype(str) if dated else None


def time_order(starts: np.ndarray | None, count: int) -> np.ndarray:
    """The rows by their starts or, if they have none, as they were given."""
    return np.arange(count) if starts is None else np.argsort(starts, stable=True)


def runs_of(order: np.ndarray, values_each: int) -> np.ndarray:
    """All of `order` or, if that is too much, eight runs from along it."""
    length = max(4 * AROUND, min(MOST_WINDOWS, MOST_VALUES // values_each)) // 8
    if len(order) <= 8 * length:
        return order
    starts = np.linspace(0, len(order) - length, 8).astype(int)
    return order[starts[:, None] + np.arange(length)].ravel()
