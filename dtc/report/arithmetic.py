"""Arithmetic on series with missing values, which stay NaN."""

import numpy as np

from dtc.data.series import slices


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero where `bottom` is."""
    return top / np.where(bottom > 0, bottom, np.inf)


def nonzero(values: np.ndarray) -> np.ndarray:
    """NaN in place of zero, for a divisor."""
    return np.where(values != 0, values, np.nan)


def in_range(values: np.ndarray) -> np.ndarray:
    """Along the last axis, from 0 at the lowest to 1 at the highest. NaN stays."""
    raised = values - np.fmin.reduce(values, axis=-1, keepdims=True)
    return ratio(raised, np.fmax.reduce(raised, axis=-1, keepdims=True))


def mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """Of the known values. NaN, with no warning, where there are none."""
    return np.nansum(values, axis=axis) / nonzero(np.sum(~np.isnan(values), axis=axis))


def means_at(values: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """Of series (n, ..., length), the mean of the known values at each phase."""
    order, means = np.argsort(phases, kind="stable"), []
    firsts = np.unique(phases[order], return_index=True)[1]
    for block in (values[part][..., order] for part in slices(len(values), values[0].size)):
        sums = np.add.reduceat(np.nan_to_num(block), firsts, -1, float)
        means.append(sums / nonzero(np.add.reduceat(~np.isnan(block), firsts, -1, float)))
    return np.concatenate(means)


def z_scored(values: np.ndarray) -> np.ndarray:
    """Along the last axis. NaN stays, and a constant becomes zero."""
    unit = in_range(values)  # whose squares cannot overflow
    centred = unit - mean(unit)[..., None]
    return ratio(centred, np.sqrt(mean(np.square(centred)))[..., None])


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis, over the places that both have. NaN if either is constant there."""
    pair = [z_scored(np.where(np.isnan(first + second), np.nan, one)) for one in (first, second)]
    return mean(pair[0] * pair[1]) / nonzero(mean(pair[0] ** 2) * mean(pair[1] ** 2))
