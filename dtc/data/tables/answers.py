"""A file of examples, `id,name`, as a person fills it in."""

import re
import unicodedata
from pathlib import Path

from dtc.data.dataset import Dataset, listed
from dtc.data.tables.text import naming, read_named
from dtc.errors import InputError

HEADINGS = ("id", "name", "label", "class", "cluster", "group")


def read_answers(path: Path) -> dict[str, str]:
    """The name of each id. Rows with no name yet are passed over."""
    answers: dict[str, str] = {}
    spellings: dict[str, str] = {}
    with naming(path):
        cells = read_named(path, lambda cell: cell.lower() if cell.lower() in HEADINGS else None)
        found = [heading for heading in HEADINGS if heading in cells][:2]
        if found[:1] != ["id"] or len(found) < 2:
            raise InputError("no row names the columns: start the file with the line id,name")
        for number, key, typed in cells[found].itertuples():
            name = spellings.setdefault(_loosely(typed), _unescaped(typed))
            if name and (earlier := answers.setdefault(key, name)) != name:
                raise InputError(f"row {number}: {key!r} is named both {earlier!r} and {name!r}")
    return answers


def read_examples(path: Path, dataset: Dataset) -> dict[int, str]:
    """The answers by row of `dataset`, as `DTC.fit` takes them."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for row, key in enumerate(map(str, dataset.ids)):
        exact.setdefault(key, []).append(row)
        loose.setdefault(_loosely(key), []).append(row)
    examples: dict[int, str] = {}
    with naming(path):
        for key, name in read_answers(path).items():
            rows = exact.get(key) or exact.get(_unescaped(key)) or loose.get(_loosely(key), [])
            if key in dataset.left_out:
                raise InputError(f"the series {key!r} was left out: {dataset.left_out[key]}")
            if len(rows) != 1:
                raise InputError(
                    f"{len(rows) or 'no'} series {'have' if rows else 'has'} the id {key!r}: write "
                    f"ids as labels.csv has them, such as {listed(dataset.ids[:2])}"
                )
            if examples.setdefault(rows[0], name) != name:
                raise InputError(f"{key!r} is named both {examples[rows[0]]!r} and {name!r}")
    return examples


def _unescaped(text: str) -> str:
    """Without the quote that we put before what a spreadsheet would run as a formula."""
    return re.sub(r"^'(?=\s*[-+=@])", "", text)


def _loosely(text: str) -> str:
    """What survives retyping and spreadsheets, which change case and turn 007 into 7."""
    text = unicodedata.normalize("NFKC", _unescaped(text)).strip().casefold()
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text)
