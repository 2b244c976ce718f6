"""A magnetic field or a position as a `Dataset`: one series whose channels are x, y and z.

Its id is the spacecraft, its description the variable or columns that it came from, and its
channels' names carry its frame. It holds valid samples alone, in order of time.
"""

import re
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.space.normal import EARTH_RADIUS_KM
from dtc.data.space.tt2000 import from_datetime64, to_datetime64
from dtc.errors import InputError

FIELD, POSITION = "nT", "km"  # the units in which they are held
SIMULATED = "simulated"  # the title of vectors that no spacecraft measured
EARTH_FRAMES = ("GSM", "GSE")  # the preferred one first
LEAST_FILL = 99_999  # nT. Archives mark missing values with 99999.9, -1e31 and the like.
SHORT_FILLS = (9999, 9999.9, 9999.99, 999.9, 999.99)
MOST_KM = 1e7
MOST_RADII = 1000  # a position with no unit that lies further out is in km
_UNITS = {
    FIELD: {"nt": 1, "nanotesla": 1, "gamma": 1, "pt": 1e-3, "ut": 1e3, "t": 1e9},
    POSITION: {"km": 1, "m": 1e-3}
    | dict.fromkeys(["re", "r_e", "earth", "earthrad"], EARTH_RADIUS_KM),
}
# A leading "a" makes a frame aberrated, and GSEQ is the solar equatorial frame.
_EARTH_FRAME = re.compile(r"(?<!a)gs[em](?![a-z])", re.IGNORECASE)


def vectors(kind: str, times: np.ndarray, values: np.ndarray, frame: str, **about: Any) -> Dataset:
    """From UTC `times` (n,) and `values` (n, 3). `about` holds fields of `Dataset`, and `probe`."""
    if len(times) != len(values):
        raise InputError(f"there are {len(times):,} times, but {len(values):,} samples")
    x, y, z = np.abs(values.T)
    largest = np.maximum(np.maximum(x, y), z)
    valid = largest < LEAST_FILL if kind == FIELD else (largest > 0) & (largest < MOST_KM)
    alike = np.flatnonzero((x == y) & (y == z))
    valid[alike] &= ~np.isin(x[alike].astype(float).round(2), SHORT_FILLS)
    rows = np.flatnonzero(valid & ~np.isnat(times))
    if (np.diff(times[rows]) <= np.timedelta64(0)).any():
        distinct, first = np.unique(times[rows], return_index=True)
        if len(rows) > 2 * len(first) + 1 and (distinct == distinct.astype("M8[m]")).all():
            raise InputError("the times repeat, and seem to have lost their seconds")
        rows = rows[first]
    ids = np.array([about.pop("probe", "")])
    about |= {"unit": kind, "channels": tuple(f"{axis} {frame}" for axis in "xyz"), "zone": "UTC"}
    return Dataset(values[rows].T[None], ids, times=times[rows], **about)


def samples(series: Dataset, *span: int) -> tuple[np.ndarray, np.ndarray]:
    """TT2000 (n,) and the vectors (n, 3): all, or those from a start up to an end."""
    times = np.asarray(series.times)
    rows = slice(*np.searchsorted(times, to_datetime64(span))) if span else slice(None)
    return from_datetime64(times[rows]), series.values[0].T[rows]


def frame_of(series: Dataset) -> str:
    """Such as "GSE", "LMN" or "ISR2". It is empty if the source named none."""
    return series.channels[0][2:]


def earth_frame(text: str) -> str:
    """GSE or GSM if a name or attribute says so, and else empty. Of gse2gsm, the last counts."""
    return ["", *_EARTH_FRAME.findall(text)][-1].upper()


def frame_rank(frame: str) -> int:
    """The lower, the better the frame serves."""
    return ("LMN", *EARTH_FRAMES, frame).index(frame)


def scale(kind: str, unit: str) -> float | None:
    """What turns a unit such as "nT GSM" or "[Re]" into nT or km; None for another quantity."""
    word = re.match(r"\W*([a-z_]+)(?!\s*/|\^|\*\*|\d|\s*s\^?-)\b", unit.lower())
    return _UNITS[kind].get(word[1]) if word else None


def in_km(position: np.ndarray) -> np.ndarray:
    """Positions (n, 3) whose unit, km or Earth radii, was not given."""
    distance = np.linalg.norm(position[:: 1 + len(position) // 1000], axis=1)
    distance = distance[(distance > 0) & (distance < MOST_KM)]
    far = len(distance) and np.median(distance) > MOST_RADII
    return position if far else position * EARTH_RADIUS_KM
