"""Simulated FGM files, laid out like real ones and marked as simulated."""

from pathlib import Path

import numpy as np
from cdflib.cdfwrite import CDF

from dtc.data.mms.names import FileName
from dtc.data.space.istp import SIMULATED_ATTRIBUTE
from dtc.data.space.normal import EARTH_RADIUS_KM
from dtc.data.space.tt2000 import SECOND
from dtc.files import atomic

FILL = -1e31
TIME_FILL = -(2**63)
SUBSOLAR = (10.0, 0.0, 0.0)  # Earth radii; there L, M and N are GSM z, -y and x
_TYPES = {
    "i": ("CDF_TIME_TT2000", TIME_FILL),
    "u": ("CDF_UINT4", 2**32 - 1),
    "f": ("CDF_REAL4", FILL),
}


def write_cdf(
    folder: Path,
    time: np.ndarray,
    b_gsm: np.ndarray,
    *,
    probe: str = "mms1",
    mode: str = "srvy",
    version: tuple[int, int, int] = (5, 0, 0),
    position: np.ndarray | tuple[float, float, float] = SUBSOLAR,
    flag: np.ndarray | None = None,
    simulated: bool = True,
    compress: bool = False,
) -> Path:
    """Write a file into `folder`, named after its first time, and return its path.

    `time` is (n,) TT2000, `b_gsm` is (n, 3) in nT, and `position` is (3,) or (n, 3), GSM in Earth
    radii. NaN is written as the fill value. Real files are compressed; gzip records the clock
    time, so only uncompressed ones are the same at every run.
    """
    time = np.asarray(time, dtype=np.int64)
    known = time != TIME_FILL
    first = time[known].min()
    name = str(FileName(probe, mode, int(first), version))
    orbit_time = np.arange(first - 60 * SECOND, time.max() + 90 * SECOND, 30 * SECOND)
    track = np.broadcast_to(position, (len(time), 3))[known] * EARTH_RADIUS_KM
    orbit = np.stack([np.interp(orbit_time, time[known], axis) for axis in track.T], axis=1)
    flag = np.zeros(len(time)) if flag is None else flag
    attributes = {"Logical_source": f"{probe}_fgm_{mode}_l2"}
    if simulated:
        attributes[SIMULATED_ATTRIBUTE] = "These values are simulated. MMS did not measure them."
    variables = [
        ("Epoch", time, "ns", ""),
        (f"{probe}_fgm_b_gsm_{mode}_l2", _with_magnitude(b_gsm), "nT", "Epoch"),
        (f"{probe}_fgm_flag_{mode}_l2", np.asarray(flag, dtype=np.uint32), " ", "Epoch"),
        ("Epoch_state", orbit_time, "ns", ""),
        (f"{probe}_fgm_r_gsm_{mode}_l2", _with_magnitude(orbit), "km", "Epoch_state"),
    ]
    with atomic(folder / name) as partial, CDF(partial, cdf_spec={"Checksum": True}) as cdf:
        cdf.write_globalattrs({key: {0: value} for key, value in attributes.items()})
        for variable, values, unit, epoch in variables:
            kind, fill = _TYPES[values.dtype.kind]
            form = {"Variable": variable, "Data_Type": getattr(CDF, kind), "Num_Elements": 1}
            form |= {"Rec_Vary": True, "Dim_Sizes": list(values.shape[1:])}
            said = {"UNITS": unit, "FILLVAL": [fill, kind]} | ({"DEPEND_0": epoch} if epoch else {})
            cdf.write_var(form | {"Compress": 6 if compress and epoch else 0}, said, values)
    return folder / name


def turbulence(count: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """A magnetosheath-like field (count, 3) in nT, sampled at `rate` Hz.

    Its power is flat below 0.02 Hz, falls as f^(-5/3) up to 0.5 Hz and as f^(-2.8) beyond. Its
    strength, about 2 nT, wanders over minutes, so that some windows are quiet and others are not.
    """
    frequency = np.fft.rfftfreq(count, 1 / rate)

    def noise(power: np.ndarray, channels: int) -> np.ndarray:
        spectrum = np.fft.rfft(rng.normal(size=(channels, count))) * np.sqrt(power)
        values = np.fft.irfft(spectrum, count).T
        return (values - values.mean(axis=0)) / values.std(axis=0)

    cascade = (1 + (frequency / 0.02) ** 2) ** (-5 / 6) * (1 + (frequency / 0.5) ** 2) ** -0.567
    strength = 2 * np.exp(0.4 * noise((1 + (frequency / 0.002) ** 2) ** -3, 1))
    return np.array([0.0, -10.0, 25.0]) + strength * noise(cascade, 3)


def _with_magnitude(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, dtype=np.float64)
    full = np.column_stack([vectors, np.linalg.norm(vectors, axis=1)])
    return np.nan_to_num(full, nan=FILL).astype(np.float32)
