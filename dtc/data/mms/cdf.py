"""The valid samples of one FGM file."""

import logging
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import cdflib
import numpy as np

from dtc.errors import InputError

SIMULATED_ATTRIBUTE = "Simulated"
MAX_FIELD_NT = 20_000
MAX_DISTANCE_KM = 1e6
POSITION_REACH = 300 * 10**9  # ns; positions come every 30 s

_FIELD = re.compile(r"(mms[1-4])_fgm_b_gsm_((?:srvy|brst)_l2)")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Samples:
    """Field and positions in GSM, each on its own increasing TT2000 times."""

    probe: str
    time: np.ndarray  # (n,)
    field: np.ndarray  # (n, 3), nT
    orbit_time: np.ndarray  # (m,)
    orbit: np.ndarray  # (m, 3), km
    simulated: bool


def open_cdf(path: Path) -> cdflib.CDF:
    """Open a CDF, having checked its length and its built-in MD5 checksum."""
    with path.open("rb") as file:
        header = file.read(28)
        if not header.startswith((b"\xcd\xf3\x00\x01", b"\xcd\xf2\x60\x02")):
            raise ValueError("it does not start as a CDF does")
        # cdflib reads a cut-off file as zeros, so compare with the end that the file declares.
        if header.startswith(b"\xcd\xf3\x00\x01\x00\x00\xff\xff"):  # version 3, not compressed
            file.seek(struct.unpack_from(">q", header, 20)[0] + 36)
            if struct.unpack(">q", file.read(8))[0] > path.stat().st_size:
                raise ValueError("it is cut off")
    return cdflib.CDF(path, validate=True)


def read_samples(path: Path) -> Samples:
    """Drop fill values, flagged samples, repeated times and samples with no position nearby."""
    try:
        cdf = open_cdf(path)
        variables = cdf.cdf_info().zVariables
        found = next(filter(None, map(_FIELD.fullmatch, variables)), None)
        if not found:
            raise ValueError("it has no variable such as mms1_fgm_b_gsm_srvy_l2")
        probe, product = found.groups()
        time, field, good = _vectors(cdf, "Epoch", found[0], MAX_FIELD_NT)
        good &= _records(cdf, f"{probe}_fgm_flag_{product}") == 0
        orbit_time, orbit, known = _vectors(
            cdf, "Epoch_state", f"{probe}_fgm_r_gsm_{product}", MAX_DISTANCE_KM
        )
        simulated = SIMULATED_ATTRIBUTE in cdf.globalattsget()
    except Exception as error:  # on damaged bytes, cdflib fails with errors of every kind
        raise InputError(f"{path} cannot be read as an MMS FGM file: {error}") from error
    orbit_time, orbit = _in_order(orbit_time, orbit, known & orbit.any(axis=1))
    if good.any() and not len(orbit):
        raise InputError(f"{path} holds no valid position, which the boundary normal needs")
    good[good] = distance_to(orbit_time, time[good]) <= POSITION_REACH
    if not good.any():
        _log.warning("%s holds no valid sample: only fill values or flagged data", path.name)
    elif not good.all():
        _log.info("%s: dropped %d filled or flagged samples", path.name, (~good).sum())
    return Samples(probe, *_in_order(time, field, good), orbit_time, orbit, simulated)


def distance_to(known: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From each of `times` to the nearest of the increasing times `known`."""
    after = np.searchsorted(known, times)
    earlier, later = known.take(after - 1, mode="clip"), known.take(after, mode="clip")
    return np.minimum(np.abs(times - earlier), np.abs(later - times))


def _records(cdf: cdflib.CDF, variable: str) -> np.ndarray:
    empty = cdf.varinq(variable).Last_Rec < 0
    return np.empty(0, np.int64) if empty else np.ravel(cdf.varget(variable))


def _vectors(
    cdf: cdflib.CDF, epoch: str, variable: str, limit: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, x y z, and which are valid. The fill and the pad of a time are hugely negative."""
    time = _records(cdf, epoch)
    if time.dtype != np.int64:
        raise ValueError(f"{epoch} is not TT2000")
    vectors = _records(cdf, variable).reshape(len(time), 4)[:, :3]
    return time, vectors, (time > 0) & (np.abs(vectors) <= limit).all(axis=1)


def _in_order(
    time: np.ndarray, vectors: np.ndarray, keep: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    time, first = np.unique(time[keep], return_index=True)
    return time, vectors[keep][first]
