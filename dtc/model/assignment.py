"""Eq. 1 for tensors and arrays alike, so that DTC and every baseline are scored the same way."""

from typing import Any, TypeVar

Distances = TypeVar("Distances", bound=Any)


def soft_assign(distances: Distances) -> Distances:
    """Student's kernel with alpha = 1. The distance is not squared, unlike in DEC (Xie 2016)."""
    kernel: Any = 1 / (1 + distances)
    return kernel / kernel.sum(1)[:, None]
