"""Series made small enough for a page: fewer points, and whole numbers in place of values."""

from typing import Any

import numpy as np

from dtc.report.arithmetic import ratio


def band_edges(length: int, stretches: int, whole: Any = (), reach: int = 0) -> np.ndarray:
    """Bounds of about so many even stretches, from 0 to `length`.

    There is a bound at each step in `whole`, and each sample within `reach` of one stands alone.
    """
    even = np.linspace(0, length, min(length, stretches) + 1).astype(int)
    near = np.add.outer(np.asarray(whole, int), np.arange(-reach, reach + 1))
    return np.union1d(even, near.clip(0, length))


def sketch(x: np.ndarray, values: np.ndarray, edges: np.ndarray) -> dict[str, Any]:
    """Values (..., length) at the places `x`, for `signalTrace` in charts.js.

    Unless that saves nothing, each stretch between `edges` becomes two points: `x` has its first
    and last place, and `y` its lowest and highest value. They are a band, never a line.
    """
    if 2 * (len(edges) - 1) >= len(x):
        return {"x": x, "y": values, "thinned": False}
    pairs = np.stack(
        [pick.reduceat(values, edges[:-1], axis=-1) for pick in (np.fmin, np.fmax)], -1
    )
    ends = np.column_stack([edges[:-1], edges[1:] - 1]).ravel()
    return {"x": x[ends], "y": pairs.reshape(*values.shape[:-1], -1), "thinned": True}


def bounds(drawn: dict[str, Any]) -> list[np.ndarray]:
    """The lower and the upper edge of a `sketch`, which are one if it is not thinned."""
    y = drawn["y"]
    return [y[..., side::2].repeat(2, axis=-1) if drawn["thinned"] else y for side in (0, 1)]


def coded(curves: np.ndarray, kind: type[np.unsignedinteger]) -> dict[str, Any]:
    """Curves (any, channels, points) for `decoded` in charts.js, each in equal steps of its range.

    The largest code stands for NaN.
    """
    curves, missing = np.asarray(curves, float), np.iinfo(kind).max
    low = np.nan_to_num(np.fmin.reduce(curves, axis=2, keepdims=True))
    step = (np.nan_to_num(np.fmax.reduce(curves, axis=2, keepdims=True)) - low) / (missing - 1)
    codes = np.nan_to_num(np.rint(ratio(curves - low, step)), nan=missing).astype(kind)
    return {"codes": codes.ravel(), "low": low.ravel(), "step": step.ravel(), "shape": codes.shape}
