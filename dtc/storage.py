"""Saved models: a NumPy .npz archive of plain arrays, read without pickle.

`header` is JSON: the format number, the `kind` of estimator, and whatever else that
estimator needs. Its arrays lie beside it, those of a torch module under `state/`.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.alignment import Alignment
from dtc.data.dataset import Dataset, numbered
from dtc.errors import InputError
from dtc.files import write_arrays

FORMAT = 3
STATE, ALIGNMENT = "state/", "alignment/"

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]


def write(path: str | Path, kind: str, header: Header, arrays: Mapping[str, Any]) -> None:
    """Arrays that are None are left out."""
    text = json.dumps(
        {"format": FORMAT, "kind": kind} | header, default=lambda number: number.item()
    )
    write_arrays(path, header=text, **arrays)


@contextmanager
def opened(path: str | Path, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """A file's contents in today's format. If the block cannot use them, the error names the file.

    `header["format"]` stays the number of the format that the file was written in.
    """
    with _archive(path) as (header, archive):
        if header["kind"] != kind:
            raise InputError(f"it was saved by {header['kind']}, not by {kind}")
        arrays = {name: archive[name] for name in archive.files if name != "header"}
        yield header, _from_format_1(header, arrays) if header["format"] == 1 else arrays


def kind_of(path: str | Path) -> str:
    with _archive(path) as (header, _):
        return header["kind"]


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The reverse of `prefixed`."""
    return {k.removeprefix(prefix): array for k, array in arrays.items() if k.startswith(prefix)}


@contextmanager
def _archive(path: str | Path) -> Iterator[tuple[Header, np.lib.npyio.NpzFile]]:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            header = json.loads(str(archive["header"]))
            if header["format"] > FORMAT:
                raise InputError(f"it has format {header['format']}, from a newer dtc: upgrade dtc")
            yield {"kind": "DTC"} | header, archive  # format 1 knew no other kind
    except (KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: cannot be opened as a dtc model ({cause})") from error


def _from_format_1(header: Header, arrays: Arrays) -> Arrays:
    """Format 1 kept no ids, names or times, and stretched any series to the model's length."""
    nameless = Dataset(np.empty((0, header["shape"][0], 0)), numbered(0))
    alignment = prefixed(ALIGNMENT, Alignment(nameless, lengths=None).to_arrays())
    return arrays | alignment | {"ids": np.arange(len(arrays["labels"]))}
