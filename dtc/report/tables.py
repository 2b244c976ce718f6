"""The CSV files of a clustering."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from dtc.files import atomic


def write_labels(
    path: Path, ids: np.ndarray, probabilities: np.ndarray, names: Sequence[str] | None = None
) -> None:
    """Id, cluster, and the probability of each cluster, in the order of the input."""
    clusters = [_as_cell(name) for name in names or map(str, range(probabilities.shape[1]))]
    headings = [_as_cell(f"p_{name}") for name in names] if names else [f"p{c}" for c in clusters]
    line = "%s,%s" + ",%.8f" * len(clusters)
    rows = zip(ids, probabilities.argmax(axis=1), probabilities, strict=True)
    lines = (line % (_as_cell(str(key)), clusters[own], *row.tolist()) for key, own, row in rows)
    _write(path, ",".join(["id", "cluster", *headings]), lines)


def write_unusual(path: Path, ids: np.ndarray, scores: np.ndarray) -> None:
    """Id and score, the lowest and most unusual first."""
    order = scores.argsort(kind="stable")
    _write(path, "id,score", (f"{_as_cell(str(ids[i]))},{scores[i]:.4f}" for i in order))


def write_suggestions(
    path: Path, ids: np.ndarray, examples: Mapping[int, str], suggested: Iterable[int]
) -> None:
    """The examples so far, and then the series to name next, so that one file serves each round."""
    rows = [*examples.items(), *((row, "") for row in suggested)]
    _write(path, "id,name", (f"{_as_cell(str(ids[row]))},{_as_cell(name)}" for row, name in rows))


def _write(path: Path, header: str, lines: Iterable[str]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{header}\n")
        file.writelines(f"{line}\n" for line in lines)


def _as_cell(text: str) -> str:
    """Text that no spreadsheet runs as a formula, even one that splits cells at ";" or tabs."""
    if re.match(r"\s*[-+=@]", text) and not re.fullmatch(r"[-+]?[\d.]+", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
