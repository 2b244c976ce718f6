"""Where a table starts and how it writes its numbers, judged from the first rows of its file."""

import re
from itertools import chain, zip_longest

import numpy as np

from dtc.data.series import MIN_LENGTH
from dtc.data.tables import text
from dtc.data.tables.names import hint
from dtc.data.tables.text import UNIT, Rows, is_date, is_missing, is_number, is_word
from dtc.errors import InputError, option

ENOUGH_CELLS = 4_000


def find_header(rows: Rows, said: bool | None) -> tuple[int, list[str]]:
    """The number of the header's row and its names; without one, the first row of data and []."""
    last = rows[max(rows)]
    if len(last) > 2 and is_date(last[0]) and re.match(r"\d\d?:\d\d", last[1]):
        # Where blanks separate the cells, one name may stand over both a date and its time.
        short = (n for n, row in rows.items() if len(row) == len(last) - 1 and is_word(row[-1]))
        rows = rows | {n: [rows[n][0], f"{rows[n][0]} time", *rows[n][1:]] for n in short}
    cut = _cut(rows)
    numeric = _numeric_columns(list(cut.values()))
    full = min(len(numeric) // 2 + 1, 3)
    data = [n for n, row in cut.items() if sum(map(is_number, _pick(row, numeric))) >= full]
    first = next((n for n in data if not _is_remark(cut[n])), max(cut))
    below = [row for n, row in cut.items() if n > first]
    wordy = [
        n
        for n, row in cut.items()
        if n <= first and n not in data and not _is_sample(row, below)
        if 2 * sum(map(is_word, _pick(row, numeric))) > len(numeric)
        if not _is_remark(row) or len(row) <= len(cut[first]) + 1
    ]
    if said is not False and wordy and not _has_certain_name(cut[first], below):
        first = max(wordy, key=lambda n: (*_name_likeness(cut[n]), n - 1 not in wordy, n))
    elif not ((said is None and _numbers_are_names(first, cut[first], below)) or said):
        return next(n for n in cut if n == first or not _is_title(cut[n], len(numeric))), []
    return first, _names(rows[first], [row for n, row in rows.items() if n > first])


def is_units(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row under the header holds units: words above the numbers, and nothing of data."""
    if not below or any(map(is_number, row)) or _is_sample(row, below):
        return False
    known = all(map(UNIT.fullmatch, filter(None, row)))
    above_numbers = any(map(is_word, _pick(row, _numeric_columns(below))))
    return known or (above_numbers and not (row[0] and row[0] == below[0][0]))


def find_decimal(rows: Rows, separator: str) -> str:
    """The decimal mark of the numbers in `rows`. 1,234 and 1.234 could have either."""
    cells = [(n, cell) for n, row in _cut(rows).items() for cell in row if is_number(cell)]
    marked = [(n, cell) for n, cell in cells if "," in cell or "." in cell]
    votes = [_allows(cell, ".") - _allows(cell, ",") for _, cell in marked]
    if any(votes):
        return "." if sum(votes) >= 0 else ","
    # The usual mark of such a file is trusted. So is a point, unless whole numbers stand beside it.
    usual = "," if separator == ";" else "."
    if not (doubtful := [(n, cell) for n, cell in marked if usual not in cell]):
        return usual
    if usual == "," and len(marked) > 0.9 * len(cells) - 2 * len(rows):
        return "."
    raise InputError(
        f"{doubtful[0][1]!r} in row {doubtful[0][0]} may be a fraction or over a thousand: name "
        f"the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
    )


def _allows(cell: str, decimal: str) -> bool:
    plain = cell.translate(str.maketrans(",.", ".,")) if decimal == "," else cell
    return bool(text.GROUPED.fullmatch(plain)) or ("," not in plain and plain.count(".") == 1)


def _cut(rows: Rows) -> Rows:
    """The start of each row tells as much as the whole of it."""
    return {number: cells[: max(40, ENOUGH_CELLS // len(rows))] for number, cells in rows.items()}


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """Those that mostly hold numbers or, if the values are all missing so far, nothing."""
    columns = zip_longest(*rows[len(rows) // 2 :], [""] * max(map(len, rows)), fillvalue="")
    lead = np.array([sum(is_number(cell) - is_word(cell) for cell in one) for one in columns])
    if lead.max() < 0:
        shown = ", ".join(repr(cell[:20]) for cell in rows[-1][:5])
        raise InputError(f"found no column of numbers (without units): a row reads {shown}")
    return np.flatnonzero(lead >= min(lead.max(), 1)).tolist()


def _numbers_are_names(number: int, row: list[str], below: list[list[str]]) -> bool:
    """Whether a first row of numbers is a header (0, 1, 2... or years) and not a series."""
    values, corner = _values(row), [cells[0] for cells in below]
    if _has_certain_name(row, below):
        return True
    if len(values) < 2 or not below or len(set(values)) < len(values):
        return False
    steps = np.diff(values)
    ordered, even = _is_ordered(values), np.allclose(steps, steps[0], rtol=0.01)
    integers = all(cell.isdecimal() for cell in row if is_number(cell))
    if all(map(is_date, corner)):
        return not is_date(row[0]) and (ordered or integers)
    if not is_number(row[0]) and row[0] not in corner and hint(row[0]).role and (even or integers):
        return True

    others = [_values(cells) for cells in below]
    fractions = np.mean([np.mean(other % 1 != 0) for other in others if len(other)] or [0]) > 0.5
    counts = integers and even and abs(steps[0]) == 1
    if len(values) < MIN_LENGTH:
        years = integers and even and 1800 <= values[0] < values[-1] <= 2200
        sure = (counts or years) if fractions else (years and not is_number(row[0]))
        return len(values) > 2 and bool(sure)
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
    if header[0] == "#" and below and len(below[0]) < len(names):
        return names[1:]
    # R writes no name above its row names, which are text or else count the rows.
    if 2 * sum(len(row) == len(names) + 1 for row in below) <= len(below):
        return names
    first, second = ([[*row, ""][j] for row in below] for j in (0, 1))
    named = all(map(str.isdecimal, first)) or not is_number(first[0])
    if hint(names[0]).role == "id":
        named = not all(map(is_number, second)) or all(map(str.isdecimal, second))
    return ["", *names] if named and len(set(first)) == len(first) else names


def _has_certain_name(row: list[str], below: list[list[str]]) -> bool:
    """Such as "id,0,1,2", and unlike a series of measurements that is called "Time"."""
    values = _values(row)
    counted = len(set(values)) == len(values) and (values % 1 == 0).all()
    named = [j for j, cell in enumerate(row) if any(map(str.isalpha, cell)) and hint(cell).certain]
    unique = any(all(cells[j:][:1] != [row[j]] for cells in below) for j in named)
    return unique and (counted or _is_ordered(values))


def _is_title(row: list[str], width: int) -> bool:
    """Prose, or a setting such as "Rows,200", as opposed to a short series."""
    numbers = sum(map(is_number, row))
    if not any(map(is_word, row)) or any(map(is_date, row[:1] + row[1:-1])):
        return False
    if _is_remark(row) or not numbers:
        return not any(cell and is_missing(cell) for cell in row)
    return width >= MIN_LENGTH and not is_number(row[0]) and 2 * numbers <= len(row)


def _is_remark(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _is_sample(row: list[str], below: list[list[str]]) -> bool:
    """Whether it has a date where the next row has one, as no header or row of units does."""
    return any(is_date(a) and is_date(b) for a, b in zip(row[:9], chain(*below[:1]), strict=False))


def _is_ordered(values: np.ndarray) -> bool:
    return len(values) > 1 and bool((np.diff(values) > 0).all() or (np.diff(values) < 0).all())


def _name_likeness(row: list[str]) -> tuple[bool, bool, int, int]:
    """Group names above the header and units below it repeat themselves; names do not."""
    hints = sum(hint(cell).role is not None for cell in row if cell)
    units = sum(bool(UNIT.fullmatch(cell)) for cell in row)
    return bool(hints) or 2 * units <= len(row), not _is_remark(row), len({*row, ""}), hints


def _pick(row: list[str], columns: list[int]) -> list[str]:
    return [row[j] for j in columns if j < len(row)]


def _values(row: list[str]) -> np.ndarray:
    """The finite numbers of a row, before its decimal mark is known: the last mark is taken."""
    cells = [re.sub(r"[.,](?=.*[.,])", "", cell) for cell in row if is_number(cell)]
    values = text.parse_numbers([cell.replace(",", ".") for cell in cells], ".")
    return values[np.isfinite(values)]
