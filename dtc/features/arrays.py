"""Small operations on arrays that NumPy lacks."""

import numpy as np


def one_hot(labels: np.ndarray, k: int) -> np.ndarray:
    return np.eye(k, dtype=np.float32)[labels]


def norms(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows))


def unit(rows: np.ndarray, least: float = 1e-12) -> np.ndarray:
    """Each row divided by its length."""
    return rows / np.maximum(norms(rows), least)[..., None]


def as_shares(weights: np.ndarray, axis: int = -1) -> np.ndarray:
    """Weights that sum to 1, or to 0 if they all are."""
    return weights / np.maximum(weights.sum(axis=axis, keepdims=True), 1e-30)


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    return as_shares(np.exp(scores - scores.max(axis=axis, keepdims=True)), axis)


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(..., n, m), between rows (..., n, size) and others (..., m, size)."""
    squares = rows @ (-2 * others.mT)
    squares += np.vecdot(rows, rows)[..., None]
    squares += np.vecdot(others, others)[..., None, :]
    return np.maximum(squares, 0, out=squares)


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` least values along the last axis, least first."""
    places = np.argpartition(values, count - 1)[..., :count]
    return np.take_along_axis(places, np.take_along_axis(values, places, -1).argsort(), -1)
