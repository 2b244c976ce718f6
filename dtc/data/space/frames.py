"""From GSE to GSM, which differ by a turn about their shared X axis (Hapgood 1992)."""

import numpy as np

from dtc.data.space.tt2000 import MINUTE, SECOND

# The Earth's dipole in IGRF-14, in nT. For 2030, it is that model's forecast.
_YEARS = 1970, 1980, 1990, 2000, 2010, 2020, 2030
_G10 = -30220, -29992, -29775, -29619, -29497, -29403, -29287
_G11 = -2068, -1956, -1848, -1728, -1586, -1451, -1360
_H11 = 5737, 5604, 5406, 5186, 4944, 4653, 4438


def to_gsm(time: np.ndarray, vectors: np.ndarray, frame: str) -> np.ndarray:
    """`vectors` (n, 3) at the rising TT2000 `time`, which are in GSE or already in GSM."""
    if frame == "GSM" or not len(time):
        return vectors
    minutes = time[np.append(True, np.diff(time // MINUTE) > 0)] // MINUTE
    knots = np.union1d(minutes, minutes + 1) * MINUTE
    angle = _dipole_angle(knots / SECOND / 86_400)
    sine, cosine = (np.interp(time, knots, part(angle)) for part in (np.sin, np.cos))
    x, y, z = vectors.T
    return np.column_stack([x, cosine * y - sine * z, sine * y + cosine * z])


def _dipole_angle(days: np.ndarray) -> np.ndarray:
    """From GSE's Z towards its Y, of the northern dipole axis, so many days after J2000."""
    # The axis in geographic coordinates, with x + iy as one number, so that a product turns it.
    g10, g11, h11 = (np.interp(2000 + days / 365.25, _YEARS, row) for row in (_G10, _G11, _H11))
    sidereal = np.radians(280.19 + 360.9856474 * days)  # 280.46° at J2000, but TT is 65 s ahead
    equatorial, north = -(g11 + 1j * h11) * np.exp(1j * sidereal), -g10
    ecliptic = (equatorial.imag + 1j * north) * np.exp(-1j * np.radians(23.439))  # y + iz
    anomaly = np.radians(357.528 + 0.9856003 * days)
    sun = 280.46 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)
    from_sun = (equatorial.real + 1j * ecliptic.real) * np.exp(-1j * np.radians(sun))
    return np.arctan2(from_sun.imag, ecliptic.imag)
