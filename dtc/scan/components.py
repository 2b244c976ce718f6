"""Which columns of a table hold the field, and which the position."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dtc.errors import InputError, option

OTHER_FRAME = re.compile(r"gse|dsl|ssl|dmpa|bcs|gei|rtn|(?<![a-z])(sm|geo)(?![a-z])")
# The axis letter stands alone, or follows a B or an R: bx, Bx_GSM, b_gsm_x, pos_x, X (Re).
_AXIS = re.compile(
    r"(?:(?<![a-z])|(?<=(?<![a-z])[br])|(?<=pos|mag|gsm|gse))([xyzlmn])(?=gs|[^a-z]|$)"
)
_FIELD = re.compile(r"(?<![a-z])(b|nt|fg[a-z]|mag|field)")
_POSITION = re.compile(r"pos|(?<![a-z])(re?|km|sc)(?![a-z])|^[\W_]*(gs[em])?[\W_]*$")


class Components(NamedTuple):
    field: list[int]
    position: list[int] | None  # only if both it and the field are in GSM
    in_lmn: bool = False


def find_components(names: tuple[str, ...], values: np.ndarray) -> Components:
    """`values` are (columns, steps). Without telling names, the field is the only three columns."""
    vectors = _vectors(names)
    places = [stem for stem in vectors if _POSITION.search(stem[0]) and not _FIELD.search(stem[0])]
    fields = [stem for stem in vectors if _FIELD.search(stem[0])]
    fields = fields or [stem for stem in vectors if stem not in places]
    if not fields and len(vectors) == 1 and len(values) <= 4:
        fields, places = places, []  # a bare x, y and z
    for wanted in (lambda stem: stem[1] == "lmn", lambda stem: "gsm" in stem[0]):
        fields = [stem for stem in fields if wanted(stem)] or fields
    if len(fields) == 1:
        (field,) = fields
        places = [stem for stem in places if not OTHER_FRAME.search(stem[0] + " " + field[0])]
        position = vectors[places[0]] if len(places) == 1 else None
        return Components(vectors[field], position, field[1] == "lmn")
    columns = _without_magnitude(values)
    if len(columns) != 3:
        listed = f" ({', '.join(names[:12])})" if names else ""
        raise InputError(
            f"expected the field's three components, but found {len(values)} column(s) of numbers"
            f"{listed}: name them with {option('value_columns', 'bx,by,bz')}"
        )
    return Components(columns, None)


def _vectors(names: tuple[str, ...]) -> dict[tuple[str, str], list[int]]:
    """Sets of three columns whose names differ only in the axis, by the rest and the axes."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(name.lower() for name in names):
        for found in _AXIS.finditer(name):
            groups[name[: found.start()] + " " + name[found.end() :]][found[1]] = column
    return {
        (stem, axes): [group[axis] for axis in axes]
        for stem, group in groups.items()
        for axes in ("xyz", "lmn")
        if group.keys() >= set(axes)
    }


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
