"""CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dtc.files import atomic

_FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[-+=@]")
_SEPARATOR = re.compile(r'[",;\t\r\n]')


def as_cell(value: Any) -> str:
    """Text that no spreadsheet runs as a formula, even one that splits cells at ";" or tabs."""
    text = "'" * bool(_FORMULA.match(text := str(value))) + text
    return '"' + text.replace('"', '""') + '"' if _SEPARATOR.search(text) else text


def write_rows(path: Path, header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
    write_lines(path, header, (",".join(map(as_cell, row)) for row in rows))


def write_frame(frame: Any, path: Path) -> None:
    write_rows(path, frame, frame.astype(object).where(frame.notna(), "").to_numpy())


def write_lines(path: Path, header: Iterable[Any], lines: Iterable[str]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(as_cell, header)) + "\n")
        file.writelines(f"{line}\n" for line in lines)


def label_header(count: int, names: Sequence[str] | None) -> list[str]:
    """The columns of labels.csv, for `count` clusters."""
    return ["id", "cluster", *(f"p_{names[c]}" if names else f"p{c}" for c in range(count))]


def label_lines(
    ids: np.ndarray, probabilities: np.ndarray, names: Sequence[str] | None
) -> Iterator[str]:
    clusters = [as_cell(name) for name in names or range(probabilities.shape[1])]
    line = "%s,%s" + ",%.8f" * len(clusters)
    rows = zip(ids, probabilities.argmax(axis=1), probabilities, strict=True)
    return (line % (as_cell(key), clusters[own], *row.tolist()) for key, own, row in rows)


def write_unusual(path: Path, ids: np.ndarray, scores: np.ndarray) -> None:
    """Id and score, the lowest and most unusual first."""
    order = scores.argsort(kind="stable")
    write_lines(path, ["id", "score"], (f"{as_cell(ids[i])},{scores[i]:.4f}" for i in order))
