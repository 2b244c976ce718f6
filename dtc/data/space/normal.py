"""Boundary-normal (LMN) coordinates from the magnetopause of Shue et al. 1998."""

import numpy as np

EARTH_RADIUS_KM = 6371.2
# The model's flaring for an interplanetary Bz of 0 nT and a dynamic pressure of 2 nPa. The
# stand-off distance only scales the surface, so it drops out of the normal.
FLARING = 0.58 * (1 + 0.024 * np.log(2.0))
STAND_OFF = (10.22 + 1.29 * np.tanh(0.184 * 8.14)) * 2.0 ** (-1 / 6.6)  # Earth radii
_BLOCK = 2**16


def shue_normal(position: np.ndarray) -> np.ndarray:
    """Outward unit normals (n, 3) of the model surfaces through GSM positions (n, 3)."""
    radial = _unit(position)
    cosine = radial[:, :1]
    normal = (1 + cosine - FLARING * cosine) * radial
    normal[:, 0] += FLARING
    return _unit(normal)


def lmn_axes(position: np.ndarray, normal: np.ndarray | None = None) -> np.ndarray:
    """(n, 3, 3), with the rows L = M × N (northward), M along N × z (dawnward), and N outward.

    N is the model's normal at each position, unless one `normal` (3,) is given for all.
    """
    outward = shue_normal(position) if normal is None else _unit(normal[None])
    dawn = _unit(np.cross(outward, [0.0, 0.0, 1.0]))
    axes = np.stack([np.cross(dawn, outward), dawn, outward], axis=1)
    return np.broadcast_to(axes, (len(position), 3, 3))


def to_lmn(b_gsm: np.ndarray, position: np.ndarray, normal: np.ndarray | None = None) -> np.ndarray:
    """Rotate (n, 3) vectors into `lmn_axes`."""
    b_lmn = np.empty(b_gsm.shape)
    for block in (slice(i, i + _BLOCK) for i in range(0, len(b_gsm), _BLOCK)):
        b_lmn[block] = np.einsum("ikj,ij->ik", lmn_axes(position[block], normal), b_gsm[block])
    return b_lmn


def magnetopause_distance(position: np.ndarray) -> float:
    """Earth radii from a GSM position (3,) to the model's nearest point; negative inside."""
    point = complex(position[0], np.hypot(position[1], position[2]))
    beyond = abs(point) - _radius(np.minimum(np.angle(point), _ANGLES[-1]))
    return float(np.copysign(np.abs(_OUTLINE - point).min(), beyond))


def _radius(angle: np.ndarray) -> np.ndarray:
    return STAND_OFF * (2 / (1 + np.cos(angle))) ** FLARING


# The model's outline, as x + i times the distance from the x axis.
_ANGLES = np.linspace(0, np.radians(175), 4000)
_OUTLINE = _radius(_ANGLES) * np.exp(1j * _ANGLES)


def _unit(vectors: np.ndarray) -> np.ndarray:
    # Exactly on the tail's axis, or with N along z, a direction is undefined. With this one,
    # a field that is already in LMN stays as it is.
    x, y, z = vectors.T
    if not (length := np.sqrt(x * x + y * y + z * z)).all():
        return _unit(np.where(length[:, None] == 0, [0.0, 1.0, 0.0], vectors))
    return vectors / length[:, None]
