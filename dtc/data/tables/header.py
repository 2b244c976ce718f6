"""Where a table starts, judged from the first rows of its file."""

import re
from itertools import zip_longest

import numpy as np

from dtc.data.series import MIN_LENGTH
from dtc.data.tables.names import DATE, hint
from dtc.data.tables.text import GROUPED, GROUPED_WITH_COMMA, Rows, is_missing, is_number
from dtc.errors import InputError, option

ENOUGH_CELLS = 4_000
_UNIT = re.compile(r"[(\[].*[)\]]|[-%]|°\w?|[kmnµ]?[mgsVAWTN]h?|[kh]?Pa|\w{1,3}/\w{1,3}|deg\w?")


def find_header(rows: Rows, said: bool | None) -> tuple[list[str], int]:
    """The column names (none without a header), and the number of the first row of data."""
    cut = _cut(rows)
    numeric = _numeric_columns(cut)
    numbers = {n: sum(is_number(c) for c in _pick(cells, numeric)) for n, cells in cut.items()}
    full = min(len(numeric) // 2 + 1, 3)
    first = next((n for n in cut if numbers[n] >= full and not _is_comment(cut[n])), max(cut))
    below = [cells for number, cells in cut.items() if number > first]

    if said is not False:
        wordy = [
            number
            for number, cells in cut.items()
            if number <= first
            and numbers[number] < full
            and 2 * sum(_is_word(cell) for cell in _pick(cells, numeric)) > len(numeric)
            and (not _is_comment(cells) or len(cells) <= len(cut[first]) + 1)
        ]
        if wordy and not _has_certain_name(cut[first], below):
            # Group names above the header and units below it repeat themselves; names do not.
            row = max(wordy, key=lambda n: (*_name_likeness(cut[n]), n - 1 not in wordy, n))
            return _names(rows[row], [cells for n, cells in rows.items() if n > row]), row + 1
        if said or _numbers_are_names(first, cut[first], below):
            return _names(rows[first], [cells for n, cells in rows.items() if n > first]), first + 1
    return [], next(n for n in cut if n == first or not _is_title(cut[n], len(numeric)))


def is_units(row: list[str], *below: list[str]) -> bool:
    """Whether the row under a header has words, and no number, above the columns of numbers."""
    cells = _pick(row, _numeric_columns(_cut(dict(enumerate(below))))) if below else []
    return any(map(_is_word, cells)) and not any(map(is_number, row)) and not DATE.fullmatch(row[0])


def find_decimal(rows: Rows, separator: str) -> str:
    """The decimal mark of the numbers in `rows`. 1,234 and 1.234 could have either."""
    cells = [(n, c) for n, row in _cut(rows).items() for c in row if is_number(c)]
    marked = [(number, cell) for number, cell in cells if "," in cell or "." in cell]
    votes = {".": 0, ",": 0}
    for _, cell in marked:
        point = GROUPED.fullmatch(cell) or ("," not in cell and cell.count(".") == 1)
        comma = GROUPED_WITH_COMMA.fullmatch(cell) or ("." not in cell and cell.count(",") == 1)
        if bool(point) != bool(comma):
            votes["." if point else ","] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    usual = "," if separator == ";" else "."
    # The usual mark of such a file is trusted. So is a point, unless whole numbers stand beside it.
    doubtful = [(number, cell) for number, cell in marked if usual not in cell]
    if doubtful and usual == "," and len(marked) > 0.9 * len(cells) - 2 * len(rows):
        return "."
    if doubtful:
        number, cell = doubtful[0]
        raise InputError(
            f"{cell!r} in row {number} may be a fraction or over a thousand: name the decimal mark "
            f"with {option('decimal', ',')} or {option('decimal', '.')}"
        )
    return usual


def _cut(rows: Rows) -> Rows:
    """The start of each row tells as much as the whole of it."""
    return {number: cells[: max(40, ENOUGH_CELLS // len(rows))] for number, cells in rows.items()}


def _numeric_columns(rows: Rows) -> list[int]:
    lower = list(rows.values())[len(rows) // 2 :]
    columns = list(zip_longest(*lower, fillvalue=""))
    lead = [sum(is_number(cell) - _is_word(cell) for cell in column) for column in columns]
    numeric = [j for j, margin in enumerate(lead) if margin > 0]
    # The values may all be missing this early in the file.
    numeric = numeric or [
        j for j in range(max(map(len, rows.values()))) if lead[j:][:1] in ([], [0])
    ]
    if not numeric:
        shown = ", ".join(repr(cell[:20]) for cell in lower[-1][:5])
        raise InputError(
            f"found no column of numbers (without units): row {max(rows)} reads {shown}"
        )
    return numeric


def _numbers_are_names(number: int, row: list[str], below: list[list[str]]) -> bool:
    """Whether a first row of numbers is a header (0, 1, 2... or years) and not a series."""
    if _has_certain_name(row, below):
        return True
    values = _values(row)
    if len(values) < 2 or not below or len(set(values)) < len(values):
        return False
    steps = np.diff(values)
    ordered, even = _is_ordered(values), np.allclose(steps, steps[0], rtol=0.01)
    integers = all(re.fullmatch(r"\d+", cell) for cell in row if is_number(cell))
    corner = [cells[0] for cells in below]
    if all(DATE.fullmatch(cell) for cell in corner):
        return not DATE.fullmatch(row[0]) and (ordered or integers)
    if not is_number(row[0]) and row[0] not in corner and hint(row[0]).role and (even or integers):
        return True

    others = [_values(cells) for cells in below]
    fractions = np.mean([np.mean(other % 1 != 0) for other in others if len(other)] or [0]) > 0.5
    counts = integers and even and abs(steps[0]) == 1
    if len(values) < MIN_LENGTH:
        years = integers and even and values[0] >= 1800 and values[-1] <= 2200 and steps[0] > 0
        corner_word = years and not is_number(row[0])
        return bool(len(values) > 2 and (corner_word or ((counts or years) and fractions)))
    # Where other series rise or fall throughout as well, the first may be one of them.
    unusual = not any(_is_ordered(other[1:]) for other in others)
    if integers and even and (fractions or (unusual and (counts or values[0] in (0, steps[0])))):
        return True
    if counts or (ordered and unusual) or (integers and fractions):
        raise InputError(
            f"row {number} ({', '.join(row[:4])}, ...) may be a header or a series: "
            f"pass {option('header', True)} or {option('header', False)}"
        )
    return False


def _names(header: list[str], below: list[list[str]]) -> list[str]:
    names = [header[0].lstrip("# "), *header[1:]]
    if _is_comment(header) and not names[0] and below and len(below[0]) < len(names):
        return names[1:]
    # R writes no name above its row names, which are text or else count the rows.
    if 2 * sum(len(row) == len(names) + 1 for row in below) > len(below):
        first, second = ([[*row, ""][j] for row in below] for j in (0, 1))
        numbered = all(map(str.isdecimal, first))
        ids_follow = not all(map(is_number, second)) or all(map(str.isdecimal, second))
        named = ids_follow if hint(names[0]).role == "id" else numbered or not is_number(first[0])
        if named and len(set(first)) == len(first):
            return ["", *names]
    return names


def _has_certain_name(row: list[str], below: list[list[str]]) -> bool:
    """Such as "id,0,1,2", and unlike a series of measurements that is called "Time"."""
    values = _values(row)
    counted = len(set(values)) == len(values) and (values % 1 == 0).all()
    return (counted or _is_ordered(values)) and any(
        any(map(str.isalpha, cell))
        and hint(cell).certain
        and all(cells[j:][:1] != [cell] for cells in below)
        for j, cell in enumerate(row)
    )


def _is_title(row: list[str], width: int) -> bool:
    """Prose, or a setting such as "Rows,200", as opposed to a short series."""
    numbers = sum(map(is_number, row))
    if not any(map(_is_word, row)) or DATE.fullmatch(row[0]):
        return False
    if _is_comment(row) or not numbers:
        return not any(cell and is_missing(cell) for cell in row)
    return width >= MIN_LENGTH and not is_number(row[0]) and 2 * numbers <= len(row)


def _is_comment(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _is_ordered(values: np.ndarray) -> bool:
    return len(values) > 1 and bool((np.diff(values) > 0).all() or (np.diff(values) < 0).all())


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def _name_likeness(row: list[str]) -> tuple[bool, int, int]:
    hints = sum(hint(cell).role is not None for cell in row if cell)
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in row)
    return bool(hints) or 2 * units <= len(row), len({*row, ""}), hints


def _pick(row: list[str], columns: list[int]) -> list[str]:
    return [row[j] for j in columns if j < len(row)]


def _values(row: list[str]) -> np.ndarray:
    cells = [re.sub(r"['’\s]|[.,](?=.*[.,])", "", cell) for cell in row if is_number(cell)]
    numbers = [float(cell.replace(",", ".").replace("−", "-")) for cell in cells]
    return np.array([number for number in numbers if np.isfinite(number)])
