"""The field and the position in any mission's CDF, found by the ISTP conventions.

A vector is told by its UNITS, is timed by its DEPEND_0, and is missing where it equals its FILLVAL
or lies outside VALIDMIN and VALIDMAX. docs/mms.md lists what single missions add to that.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cdflib
import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.space import vectors as v
from dtc.data.space.tt2000 import MILLISECOND, SECOND, to_datetime64
from dtc.errors import InputError, option

SIMULATED_ATTRIBUTE = "Simulated"
_UNIX_SECONDS_OF_YEAR_0 = -62_167_219_200  # CDF_EPOCH and CDF_EPOCH16 count from then
_LATEST = 6e9  # s from 1970 or from 2000. Every fill and pad of a time lies further away.
MMS_FIELD = re.compile(r"(mms\d_fgm)_b_[a-z]+(_.+)")  # which has a flag beside it


class Variable(NamedTuple):
    """A vector that has records, with its attributes by their names in capitals."""

    name: str
    kind: str  # FIELD or POSITION
    scale: float
    frame: str
    attributes: dict[str, Any]


def read_cdf(path: Path, wanted: Sequence[str] = ()) -> list[Dataset]:
    """The field and the position, as far as the file has them.

    `wanted` are names, or parts of names, of the variables that may be the field.
    """
    with _opened(path) as cdf:
        found = sorted(_variables(cdf), key=lambda one: (v.frame_rank(one.frame), len(one.name)))
        fields = [one for one in found if one.kind == v.FIELD]
        if wanted:
            exact = [one for one in fields if one.name.lower() in wanted]
            fields = exact or [one for one in fields if any(w in one.name.lower() for w in wanted)]
        fields = [one for one in fields if v.frame_rank(one.frame) == v.frame_rank(fields[0].frame)]
        if len(fields) < 2:
            positions = [one for one in found if one.kind == v.POSITION]
            return [_read(cdf, one, path) for one in fields + positions[:1]]
    raise InputError(f"{path}: {choose_from([one.name for one in fields])}")


def field_names(path: Path) -> list[str]:
    with _opened(path) as cdf:
        return [one.name for one in _variables(cdf) if one.kind == v.FIELD]


def choose_from(names: Sequence[str]) -> str:
    """The example is the word that sets the first apart, which serves every spacecraft's files."""
    own = [word for word in names[0].split("_") if not all(word in name for name in names)]
    example = option("value_columns", (own or names)[0])
    return f"the field may be {' or '.join(names)}: choose one, as in {example}"


@contextmanager
def _opened(path: Path) -> Iterator[cdflib.CDF]:
    """A CDF whose length and built-in MD5 checksum, if it has one, were checked."""
    try:
        with path.open("rb") as file:
            header = file.read(28)
            # cdflib reads a cut-off file as zeros, so compare with the end that the file declares.
            if header.startswith(b"\xcd\xf3\x00\x01\x00\x00\xff\xff"):  # version 3, not compressed
                file.seek(struct.unpack_from(">q", header, 20)[0] + 36)
                if struct.unpack(">q", file.read(8))[0] > path.stat().st_size:
                    raise ValueError("it is cut off")
        yield cdflib.CDF(path, validate=True)
    except Exception as error:  # on damaged bytes, cdflib fails with errors of every kind
        raise InputError(f"{path} cannot be read as a CDF: {error}") from error


def _variables(cdf: cdflib.CDF) -> Iterator[Variable]:
    """Those of three components in a unit of field or distance. A fourth is the magnitude."""
    for name in _names(cdf):
        about = cdf.varinq(name)
        if list(about.Dim_Sizes) not in ([3], [4]) or about.Last_Rec < 0 or not about.Rec_Vary:
            continue
        said = {key.upper(): value for key, value in cdf.varattsget(name).items()}
        units = [said.get("UNITS", "")]
        if said.get("UNIT_PTR") in _names(cdf):
            units = list(np.ravel(cdf.varget(said["UNIT_PTR"]))[:3])
        for kind in (v.FIELD, v.POSITION):
            scale, *others = {v.scale(kind, str(unit)) for unit in units}
            if scale and not others and said.get("VAR_TYPE") != "ignore_data":
                yield Variable(name, kind, scale, _frame(name, said), said)


def _frame(name: str, said: dict[str, Any]) -> str:
    """From "GSE>Geocentric Solar Ecliptic" or "vector>gse_xyz", or else from the name or unit."""
    stated = [str(said.get(key, "")).split(">")[0] for key in ("COORDINATE_SYSTEM", "TENSOR_FRAME")]
    stated.append(str(said.get("FRAME", "")).split(">")[-1])
    system = next((one.strip() for one in stated if re.search("[A-Za-z]", one)), "")  # not a code
    return v.earth_frame(system or f"{name} {said.get('UNITS')}") or system.upper() or "unknown"


def _read(cdf: cdflib.CDF, variable: Variable, path: Path) -> Dataset:
    said = variable.attributes
    values = np.atleast_2d(cdf.varget(variable.name))[:, :3]
    times = _times(cdf, variable, len(values))

    fill, low, high = (_limit(said.get(key), values) for key in ("FILLVAL", "VALIDMIN", "VALIDMAX"))
    missing = (values == fill) | (values < low) | (values > high)
    if (flag := MMS_FIELD.sub(r"\1_flag\2", variable.name)) in {*_names(cdf)} - {variable.name}:
        missing |= np.reshape(cdf.varget(flag), (-1, 1)) != 0
    about = {key.upper(): str(entries[0]) for key, entries in cdf.globalattsget().items()}
    dataset = about.get("LOGICAL_SOURCE", "").strip() or about.get("LOGICAL_FILE_ID", "").strip()
    return v.vectors(
        variable.kind,
        times,
        np.where(missing, np.nan, values) * variable.scale,
        variable.frame,
        probe=(dataset or path.stem).split("_")[0].lower(),
        description=variable.name,
        source=str(path),
        title=v.SIMULATED * (SIMULATED_ATTRIBUTE.upper() in about),
    )


def _limit(given: Any, values: np.ndarray) -> np.ndarray | float:
    """In the values' own precision. One that is absent, or left as text, rules out nothing."""
    numbers = np.ravel(given)[:3]
    return numbers.astype(values.dtype) if numbers.dtype.kind in "iuf" else np.nan


def _times(cdf: cdflib.CDF, variable: Variable, count: int) -> np.ndarray:
    """THEMIS leaves its DEPEND_0 empty, and names a variable of Unix seconds in DEPEND_TIME."""
    for name in map(variable.attributes.get, ("DEPEND_0", "DEPEND_TIME")):
        if name in _names(cdf) and (about := cdf.varinq(name)).Last_Rec + 1 == count:
            break
    else:
        raise ValueError(f"{variable.name} has no DEPEND_0 with a time for each of its records")
    stored, kind = np.ravel(cdf.varget(name)), about.Data_Type_Description
    if kind == "CDF_TIME_TT2000":
        known = np.abs(stored / SECOND) < _LATEST
        return np.where(known, to_datetime64(stored * known), np.datetime64("NaT"))
    if kind == "CDF_EPOCH16":  # seconds, and picoseconds
        whole, rest = stored.real + _UNIX_SECONDS_OF_YEAR_0, stored.imag / 1000
    elif kind == "CDF_EPOCH":  # milliseconds
        whole, rest = stored // 1000 + _UNIX_SECONDS_OF_YEAR_0, stored % 1000 * MILLISECOND
    elif name == variable.attributes.get("DEPEND_TIME"):
        whole, rest = stored // 1, stored % 1 * SECOND
    else:
        raise ValueError(f"{name} is a {kind}, and not a CDF time")
    whole, rest = np.where(np.abs(whole) < _LATEST, [whole, rest], np.nan)
    return whole.astype("M8[s]") + rest.astype("m8[ns]")


def _names(cdf: cdflib.CDF) -> list[str]:
    info = cdf.cdf_info()
    return info.rVariables + info.zVariables
