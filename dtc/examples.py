"""Series that a user has named, as `fit` takes them."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from dtc.data.dataset import listed
from dtc.errors import InputError

MOST_EXAMPLES = 2000
CANDIDATES = 2000  # suggestions come from about this many series
FROM_EACH_CLUSTER = 10


def checked(examples: Mapping[Any, Any] | None, count: int) -> dict[int, str]:
    """Names as text, by row number among `count` series."""
    if examples is not None and not hasattr(examples, "items"):
        raise InputError('examples must map row numbers to names, as in {4: "walk", 17: "run"}')
    given = {} if examples is None else dict(examples.items())
    if len(given) > MOST_EXAMPLES:
        raise InputError(f"{len(given):,} examples exceed the limit of {MOST_EXAMPLES:,}")
    if wrong := [row for row in given if not (isinstance(row, Integral) and 0 <= int(row) < count)]:
        raise InputError(f"examples are row numbers from 0 to {count - 1}, not {listed(wrong)}")
    if blank := [row for row, name in given.items() if name is None or name != name or name == ""]:
        raise InputError(f"the example in row {listed(blank)} has no name")
    return {int(row): str(name) for row, name in given.items()}


def names(examples: Mapping[int, str]) -> list[str]:
    """In the order of their clusters: that in which they first appear."""
    return list(dict.fromkeys(examples.values()))


def numbered_among(examples: Mapping[int, str], kept: np.ndarray) -> dict[int, int]:
    """Each example's cluster, by its place among the rows that were `kept` for the fit."""
    if lost := sorted(set(examples) - set(kept.tolist())):
        raise InputError(
            f"row {listed(lost)} is an example, but has too few values to be clustered"
        )
    clusters = {name: cluster for cluster, name in enumerate(names(examples))}
    return {int(kept.searchsorted(row)): clusters[name] for row, name in examples.items()}


def candidates(
    total: int, labels: np.ndarray, examples: Mapping[int, str], count: int
) -> np.ndarray:
    """Sorted rows to choose suggestions from, with the examples and some of each cluster."""
    rows: list[Any] = [
        np.linspace(0, total - 1, min(total, max(CANDIDATES, 2 * count))).round(),
        [*examples],
    ]
    if len(labels) == total:
        rows += [np.flatnonzero(labels == own)[:FROM_EACH_CLUSTER] for own in np.unique(labels)]
    return np.unique(np.concatenate(rows)).astype(int)


def cluster_names(examples: Mapping[int, str], n_clusters: int) -> list[str]:
    """The examples' names, and then "unnamed 1" and so on."""
    given = names(examples)
    spare = (f"unnamed {number + 1}" for number in range(n_clusters))
    return [*given, *(name for name in spare if name not in given)][:n_clusters]
