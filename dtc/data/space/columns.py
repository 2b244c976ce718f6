"""Which columns of a table hold the field, which the position, and in which frames."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dtc.data.space.vectors import earth_frame, frame_rank
from dtc.errors import InputError, option

# An axis letter stands alone, or follows a B or an R: bx, Bx_GSM, b_gsm_x, pos_x, X (Re).
_AXIS = r"(?:(?<![a-z])|(?<=(?<![a-z])[br])|(?<=pos|mag|gsm|gse)){}(?=gs|[^a-z]|$)"
_FIELD = re.compile(r"(?<![a-z])(b(?=gs|[^a-z]|$)|nt(?![a-z]))")
_INSTRUMENT = re.compile(r"(?<![a-z])(fg[a-z]|mag|field)")  # which may also name its position
_POSITION = re.compile(r"pos|(?<![a-z])(re?|km|sc)(?![a-z])")
_BARE = re.compile(r"[\W_]*(gs[em])?[\W_]*")  # x or X_GSM: a position, if there is a field besides
_OTHER_QUANTITY = re.compile(r"(?<![a-z])(v[iep]?|vel[a-z]*|speed|kms|s|sec|e|mv|j)(?![a-z])")
# Any other word in a name may be a frame that we do not know, as in Bx_ISR2 or X_MSO_km.
_PLAIN_WORDS = re.compile(
    r"b|nt|fg[a-z]|mag(netic)?|field|imf|pos(ition)?|re?|km|sc|component|vec|xyz|"
    r"th[a-e]|(mms|c)?\d*"
)


class Vector(NamedTuple):
    columns: list[int]
    frame: str  # empty if the names give none


def find_vectors(
    names: tuple[str, ...], values: np.ndarray, chosen: bool = False
) -> tuple[Vector, Vector | None]:
    """The field, and any position. `values` are (columns, steps).

    Without telling names, the field is the only three columns. Unless the user has `chosen` them,
    those must not be named as something else.
    """
    kinds: dict[str, list[Vector]] = defaultdict(list)
    for stem, vector in _named_vectors(names):
        kinds[_kind(stem)].append(vector)
    fields = _in_best_frame(kinds["field"] or kinds["unknown"] or kinds["bare"])
    places = _in_best_frame([v for v in kinds["position"] + kinds["bare"] if v not in fields])
    if len(fields) == 1 and (fields != kinds["bare"] or len(values) <= 4):
        return fields[0], places[0] if len(places) == 1 else None
    columns = _without_magnitude(values)
    if len(columns) == 3 and (chosen or not any(kinds.values())):
        return Vector(columns, earth_frame(" ".join(names))), None
    listed = f" ({', '.join(names[:12])})" if names else ""
    example = ",".join(names[j] for one in fields and fields[:1] + places[:1] for j in one.columns)
    raise InputError(
        f"expected the field's three components, but found {len(values)} column(s) of numbers"
        f"{listed}: name them, as in {option('value_columns', example or 'bx,by,bz')}"
    )


def _kind(stem: str) -> str:
    """What a name tells once its axis is taken out. The first pattern that fits decides."""
    patterns = (_FIELD, "field"), (_OTHER_QUANTITY, "other"), (_POSITION, "position")
    fitting = (
        kind for pattern, kind in (*patterns, (_INSTRUMENT, "field")) if pattern.search(stem)
    )
    return next(fitting, "bare" if _BARE.fullmatch(stem) else "unknown")


def frame_in(name: str) -> str:
    """GSE or GSM if the name says so. Otherwise its words that may be a frame, if it has any."""
    words = [word for word in re.split(r"[\W_]+", name.lower()) if not _PLAIN_WORDS.fullmatch(word)]
    return earth_frame(name) or "_".join(words).upper()


def _named_vectors(names: tuple[str, ...]) -> list[tuple[str, Vector]]:
    """Sets of three columns whose names differ only in the axis, with the rest of the name."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        for axis in "xyzlmn":
            stem, count = re.subn(_AXIS.format(axis), " ", name.lower())
            groups[stem] |= {axis: column} if count else {}
    return [
        (stem, Vector([group[axis] for axis in axes], "LMN" if axes == "lmn" else frame_in(stem)))
        for stem, group in groups.items()
        for axes in ("xyz", "lmn")
        if group.keys() >= set(axes)
    ]


def _in_best_frame(vectors: list[Vector]) -> list[Vector]:
    best = min((frame_rank(vector.frame) for vector in vectors), default=0)
    return [vector for vector in vectors if frame_rank(vector.frame) == best]


def _without_magnitude(values: np.ndarray) -> list[int]:
    """All columns, but for a last or first of four that is the length of the other three."""
    columns = list(range(len(values)))
    known = values[:, np.isfinite(values).all(axis=0)][:, :10_000]
    if len(values) == 4 and known.size:
        for column in (3, 0):
            length = np.linalg.norm(np.delete(known, column, axis=0), axis=0)
            if np.median(np.abs(length - known[column])) <= 0.05 * np.median(known[column]):
                return [other for other in columns if other != column]
    return columns
