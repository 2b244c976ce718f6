"""The groupings that a fit offers. Each takes a fit of its own, which waits until it is wanted."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from dtc.data.series import value_hash
from dtc.errors import InputError
from dtc.features.graph import adjusted_rand

MOST = 3
ALIKE = 0.6  # the adjusted Rand index from which a grouping repeats another


class Groupings:
    def __init__(
        self,
        found: dict[str, np.ndarray],
        others: Iterable[str] = (),
        fit: Callable[[str], np.ndarray] | None = None,
        series: np.ndarray | None = None,
    ) -> None:
        """`fit` reads `series`, and gives the labels of any of the `others`."""
        self._found, self._others, self._fit = found, [*others], fit
        self._series, self._checksum = series, _checksum(series)

    def labels(self) -> dict[str, np.ndarray]:
        """By likeness, the best first, and none much like an earlier one."""
        if self._others and _checksum(self._series) != self._checksum:
            warnings.warn("X was changed after the fit, so it has one grouping only", stacklevel=3)
            self._others = []
        while self._fit and self._others and len(self._found) < MOST:
            with suppress(InputError):  # such as levels that are all the same
                labels = self._fit(by := self._others.pop(0))
                if labels.max() > 0 and not any(alike(labels, own) for own in self._found.values()):
                    self._found[by] = labels
        self._others, self._fit, self._series = [], None, None
        return dict(self._found)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the groupings, and not the series."""
        self.labels()
        return vars(self)


def alike(labels: np.ndarray, others: np.ndarray) -> bool:
    kept, count = (labels >= 0) & (others >= 0), 1 + max(labels.max(), others.max())
    return bool(adjusted_rand(labels[None, kept], others[kept], count)[0] >= ALIKE)


def _checksum(series: np.ndarray | None) -> int:
    return 0 if series is None else value_hash(series[:: 1 + series.size // 2**16])
