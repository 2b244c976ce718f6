"""The groupings that a fit offers. Each takes a fit of its own, which waits until it is wanted."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from dtc.data.series import value_hash
from dtc.errors import InputError
from dtc.features.graph import adjusted_rand

MOST = 3
ALIKE = 0.6  # the adjusted Rand index from which a grouping repeats another


class Grouping(NamedTuple):
    labels: np.ndarray
    compared: dict[str, Any]  # the likeness, and any cycle


class Groupings:
    def __init__(
        self,
        found: dict[str, Grouping],
        others: Iterable[str] = (),
        fit: Callable[[str], Grouping] | None = None,
        series: np.ndarray | None = None,
    ) -> None:
        """`found` starts with the result. `fit` reads `series`, to find any of the `others`."""
        self._found, self._others, self._fit = found, [*others], fit
        self._series, self._checksum = series, _checksum(series)

    def all(self) -> dict[str, Grouping]:
        """By likeness, the best first, and none much like an earlier one."""
        if self._fit is None:
            return self._found
        if _checksum(self._series) != self._checksum:
            raise InputError("the series were changed after the fit: fit again for the groupings")
        offered: dict[str, Grouping] = {}
        for by in dict.fromkeys([*self._found, *self._others]):
            with suppress(InputError):  # such as levels that are all the same
                grouping = self._found.get(by) or self._fit(by)
                if not any(_alike(grouping.labels, own.labels) for own in offered.values()):
                    offered[by] = grouping
            if len(offered) == MOST:
                break
        self._found, self._fit, self._series = offered, None, None
        return offered

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the groupings, and not the series."""
        self.all()
        return vars(self)


def _checksum(series: np.ndarray | None) -> int:
    return 0 if series is None else value_hash(series[:: 1 + series.size // 2**16])


def _alike(labels: np.ndarray, others: np.ndarray) -> bool:
    kept = labels >= 0
    count = 1 + max(labels.max(), others.max())
    return bool(adjusted_rand(labels[None, kept], others[kept], count)[0] >= ALIKE)
