"""Boundary-normal (LMN) coordinates from the magnetopause of Shue et al. 1998."""

import numpy as np

EARTH_RADIUS_KM = 6371.2
# The model's flaring for an interplanetary Bz of 0 nT and a dynamic pressure of 2 nPa. The
# stand-off distance only scales the surface, so it drops out of the normal.
FLARING = 0.58 * (1 + 0.024 * np.log(2.0))


def shue_normal(position: np.ndarray) -> np.ndarray:
    """Outward unit normals (n, 3) of the model surfaces through GSM positions (n, 3)."""
    radial = _unit(position)
    cosine = radial[:, :1]
    normal = (1 + cosine - FLARING * cosine) * radial
    normal[:, 0] += FLARING
    return _unit(normal)


def to_lmn(b_gsm: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Rotate (n, 3) vectors: N outward, M along N × z (dawnward), L = M × N (northward)."""
    normal = shue_normal(position)
    dawn = _unit(np.cross(normal, [0.0, 0.0, 1.0]))
    axes = np.cross(dawn, normal), dawn, normal
    return np.stack([np.einsum("ij,ij->i", b_gsm, axis) for axis in axes], axis=1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    # Exactly on the tail's axis, or with N along z, a direction is undefined: any will do.
    vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, [0.0, -1.0, 0.0])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
