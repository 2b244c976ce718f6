"""Series made small enough for a page: fewer points, and whole numbers in place of values."""

from typing import Any

import numpy as np

from dtc.report.measures import bin_starts, ratio


def thinned(values: np.ndarray, points: int) -> np.ndarray:
    """At most so many points along the last axis.

    Each stretch keeps its lowest and its highest value, and so its spikes.
    """
    if values.shape[-1] <= points:
        return values
    first, last = thinned_steps(values.shape[-1], points).reshape(-1, 2).T
    low, high = (pick.reduceat(values, first, axis=-1) for pick in (np.fmin, np.fmax))
    falling = values[..., last] < values[..., first]
    pairs = np.stack([np.where(falling, high, low), np.where(falling, low, high)], axis=-1)
    return pairs.reshape(*values.shape[:-1], -1)


def thinned_steps(length: int, points: int) -> np.ndarray:
    """Where the points of `thinned` lie: at the two ends of each stretch."""
    if length <= points:
        return np.arange(length)
    starts = bin_starts(length, points // 2)
    return np.column_stack([starts, np.append(starts[1:], length) - 1]).ravel()


def coded(curves: np.ndarray, kind: type[np.unsignedinteger]) -> dict[str, Any]:
    """Curves (..., points) for `curveOf` in series.js, each in equal steps across its own range.

    The largest code stands for NaN.
    """
    curves, missing = curves.reshape(-1, curves.shape[-1]), np.iinfo(kind).max
    low = np.nan_to_num(np.fmin.reduce(curves, axis=1))
    step = (np.nan_to_num(np.fmax.reduce(curves, axis=1)) - low) / (missing - 1)
    codes = np.rint(ratio(curves - low[:, None], step[:, None]))
    scales = np.stack([low, step])
    with np.errstate(over="ignore"):
        short = scales.astype(np.float32)
    enough = np.abs(short - scales) <= [step + 1e-7 * np.abs(low) * (step == 0), step / missing]
    return {
        "codes": np.where(np.isnan(codes), missing, codes).astype(kind).ravel(),
        "scales": short if enough.all() else scales,
        "points": curves.shape[1],
        "missing": missing,
    }
