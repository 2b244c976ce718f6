"""Two simple, fixed event detectors to show beside the transient recipe. Higher is more likely."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import correlate1d

from dtc.data.series import slices

WIDTHS = np.geomspace(1 / 64, 1 / 10, 8)  # of the window
MOST_STEPS = 2048  # longer windows are averaged down; the narrowest kernel keeps a width of 16


def window_std(series: np.ndarray) -> np.ndarray:
    """The deviation of each window (n, channels, length), in the channel that varies most."""
    return _score(series, lambda rows: rows.std(axis=-1))


def matched_filter(series: np.ndarray) -> np.ndarray:
    """Amplitude × share of the largest response to unit-norm bipolar kernels of eight widths.

    Amplitude divides each response by the root of its width; share, by the window's norm.
    """
    return _score(series, _amplitude_times_share)


def _score(series: np.ndarray, detector: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    blocks = (np.asarray(series[p], dtype=float) for p in slices(len(series), series[0].size))
    return np.concatenate([detector(block).max(axis=1) for block in blocks])


def _amplitude_times_share(rows: np.ndarray) -> np.ndarray:
    block = -(-rows.shape[-1] // MOST_STEPS)
    length = rows.shape[-1] // block
    rows = rows[..., : length * block].reshape(*rows.shape[:2], length, block).mean(axis=-1)
    rows -= rows.mean(axis=-1, keepdims=True)
    widths = np.maximum(WIDTHS * length, 0.5)
    peaks = np.stack([_largest_response(rows, width) for width in widths], axis=-1)
    share = peaks.max(axis=-1) / np.linalg.norm(rows, axis=-1).clip(np.finfo(float).tiny)
    return (peaks / np.sqrt(widths)).max(axis=-1) * share


def _largest_response(rows: np.ndarray, width: float) -> np.ndarray:
    u = np.arange(-int(4 * width), int(4 * width) + 1) / width
    kernel = u * np.exp(-(u**2) / 2)
    response = correlate1d(rows, kernel / np.linalg.norm(kernel), axis=-1, mode="constant")
    return np.abs(response).max(axis=-1)
