"""Removing a series' mean, for arrays and tensors alike."""

from typing import Any, TypeVar

Values = TypeVar("Values", bound=Any)


def centred(x: Values) -> Values:
    """A copy of `x` with zero mean along its last axis. A constant series becomes exactly zero."""
    shifted: Any = x - x[..., :1]  # a constant's mean is rounded, but its first value is not
    shifted -= shifted.mean(-1)[..., None]
    return shifted
