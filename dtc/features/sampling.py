"""Samples of a large collection."""

import numpy as np

from dtc.data.series import slices, value_hash


def sample_rows(
    series: np.ndarray, size: int, distinct: int, random: np.random.Generator
) -> np.ndarray:
    """Sorted indices of about `size` random series, of which `distinct` differ if so many do."""
    return np.sort(even_sample(series, random.permutation(len(series)), size, distinct))


def even_sample(series: np.ndarray, order: np.ndarray, size: int, distinct: int) -> np.ndarray:
    """About `size` rows at even steps through `order`, of which `distinct` differ if so many do.

    Among many copies, even steps alone would miss the few series that differ.
    """
    if len(order) <= size:
        return order
    chosen = np.zeros(len(order), dtype=bool)
    chosen[np.linspace(0, len(order) - 1, size).astype(int)] = True
    seen: set[int] = set()
    for place in np.argsort(~chosen, kind="stable"):
        if len(seen) >= distinct:
            break
        key = value_hash(series[order[place]])
        chosen[place] |= key not in seen
        seen.add(key)
    return order[chosen]


def own_order(series: np.ndarray) -> np.ndarray:
    """An order that follows from the values alone, whatever the order of the rows."""
    weights = np.random.default_rng(0).standard_normal(series.shape[1:]) / series[0].size
    parts = slices(len(series), weights.size)
    keys = [np.nansum(series[part] * weights, axis=(1, 2)) for part in parts]
    return np.argsort(np.concatenate(keys), kind="stable")


def spaced_rows(series: np.ndarray, size: int) -> np.ndarray:
    """At most `size` rows for a quick look, fewer of long series, whatever the rows' order."""
    size = int(np.clip(2**21 // series[0].size, 9, size))
    return even_sample(series, own_order(series), size, 0)
