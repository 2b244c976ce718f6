"""Outputs that appear whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a hidden sibling of `path`, with its suffix, that replaces it if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_arrays(path: str | Path, **arrays: Any) -> None:
    """An .npz archive under exactly this name. Arrays that are None are left out."""
    import numpy as np  # not above: `dtc --help` and the downloads have no use for it

    kept = {name: array for name, array in arrays.items() if array is not None}
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **kept)
