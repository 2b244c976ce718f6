"""Arrays, and lists of them, as series."""

from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import MIN_LENGTH, check_cells, slices
from dtc.errors import InputError, option


def as_array(X: Any, layout: str | None = None, channels: int = 0) -> np.ndarray:
    """(n, channels, length), with shorter series padded by NaN. A plain array is not copied.

    `channels`, the number that a model expects, tells which axis holds them.
    """
    if hasattr(X, "toarray"):
        raise TypeError("sparse input is not supported: pass a dense array")
    if not isinstance(X, list | tuple):
        X = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
        if X.dtype == object and X.ndim == 1:
            X = list(X)
    if isinstance(X, list | tuple):
        if any(isinstance(row, np.ma.MaskedArray) for row in X):
            X = [numeric(row) for row in X]
        if len({np.shape(row) for row in X}) > 1:
            return padded(_unequal_rows(X))
    array = numeric(X)
    if array.ndim not in (2, 3):
        raise InputError(
            f"expected shape (n, length) or (n, channels, length), not {array.shape}. "
            "Reshape your data: one series is X[None], and dtc.windows cuts it into many"
        )
    if array.size == 0:
        what = "feature(s)" if len(array) else "sample(s)"
        raise InputError(f"found 0 {what} (shape={array.shape}) while a minimum of 1 is required.")
    if array.ndim == 2:
        return (array.T if layout == "columns" else array)[:, None]
    last = layout == "columns" if layout else _channels_come_last(array, channels)
    return array.swapaxes(1, 2) if last else array


def numeric(values: Any) -> np.ndarray:
    """Real numbers, with NaN for whatever is masked."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, numeric(values.data))
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported: pass real and imaginary parts as channels")
    try:
        return array if array.dtype.kind in "fiu" else array.astype(np.float64)
    except ValueError as error:
        raise InputError(f"series must hold numbers: {error}") from error


def padded(series: list[np.ndarray]) -> np.ndarray:
    """Series (channels, length) of unequal lengths, as one array."""
    channels, length = len(series[0]), max(one.shape[1] for one in series)
    check_cells(len(series) * channels * length)
    values = np.full((len(series), channels, length), np.nan)
    for row, one in zip(values, series, strict=True):
        row[:, : one.shape[1]] = one
    return values


def refuse_infinities(dataset: Dataset) -> None:
    values = dataset.values
    for part in slices(len(values), values[0].size) if values.dtype.kind == "f" else ():
        if (infinite := np.isinf(values[part])).any():
            row, _, step = np.argwhere(infinite)[0]
            name = str(dataset.ids[part][row])
            raise InputError(f"series {name!r} holds an infinity at step {step}")


def smoothness(block: np.ndarray) -> float:
    """How much more values change in a few steps down the columns than in one.

    It is about 1 in a direction whose order means nothing, and 2 for a random walk.
    """
    block = np.where(np.isfinite(block), block, np.nan)
    changes = [np.abs(block[lag:] - block[:-lag]) for lag in (1, 2, 4)]
    sizes = [np.median(one[one > 0]) if np.sum(one > 0) > 20 else np.nan for one in changes]
    return float(np.nan_to_num(np.fmax(sizes[1], sizes[2]) / sizes[0], nan=1.0))


def _channels_come_last(array: np.ndarray, channels: int) -> bool:
    """tslearn and Keras put the channels last. Too few steps give that order away."""
    _, middle, last = array.shape
    if (channels == middle) != (channels == last):
        return channels == last
    if last < MIN_LENGTH <= middle or last == 1:
        return True
    if middle > last >= MIN_LENGTH:
        few = array[:8, :300, :100].astype(float)
        along_middle, along_last = (smoothness(np.hstack([*a])) for a in (few, few.swapaxes(1, 2)))
        if along_last < max(1.1, along_middle):
            raise InputError(
                f"an array of shape {array.shape} may have {middle} channels or {last}: pass "
                f"{option('layout', 'wide')} if the steps come last, or "
                f"{option('layout', 'columns')} if the channels do"
            )
    return False


def _unequal_rows(X: Any) -> list[np.ndarray]:
    rows = [numeric(row) for row in X]
    if all(row.ndim == 2 for row in rows) and len({row.shape[1] for row in rows}) == 1:
        return [row.T for row in rows]  # only their first axes differ, so those hold the steps
    rows = [np.atleast_2d(row) for row in rows]
    for index, row in enumerate(rows):
        if row.shape[:-1] != rows[0].shape[:1]:
            raise InputError(
                f"series {index} has shape {row.shape} and series 0 has {rows[0].shape}: "
                "each must be (length,) or (channels, length), with the same channels"
            )
    return rows
