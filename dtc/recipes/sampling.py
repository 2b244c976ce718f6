"""Samples of a large collection."""

import numpy as np

from dtc.data.series import value_hash


def sample_rows(
    series: np.ndarray, size: int, distinct: int, random: np.random.Generator
) -> np.ndarray:
    """Sorted indices of about `size` random series, of which `distinct` differ if so many do.

    Among many copies, chance alone would miss the few series that differ.
    """
    if len(series) <= size:
        return np.arange(len(series))
    order = random.permutation(len(series))
    chosen = list(order[:size])
    seen: set[int] = set()
    for place, index in enumerate(order):
        if len(seen) >= distinct:
            break
        key = value_hash(series[index])
        if key not in seen and place >= size:
            chosen.append(index)
        seen.add(key)
    return np.sort(chosen)
