"""Folders, zip files and lists of files, with a series in each file."""

import io
import os
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dtc.data.tables import formats, names
from dtc.data.tables.delimited import Dialect, NoRows, find_dialect, parse, without_footer
from dtc.data.tables.frames import Part, joined
from dtc.data.tables.layout import Layout
from dtc.data.tables.sources import open_file
from dtc.data.tables.table import Table
from dtc.data.tables.text import is_number, naming, split
from dtc.errors import InputError

TEXT = (".csv", ".tsv", ".txt", ".dat")
TABLES = (*TEXT, ".xlsx", ".parquet", ".pq", ".feather", ".npy")
SKIPPED = ("labels", "unusual", "groupings", "suggestions", "readme", "license")
SMALL_BYTES, PARSED_TOGETHER = 2**18, 500


def paths_in(source: Any) -> list[Path]:
    """The files or folders that `source` names; none if it is data."""
    parts = source if isinstance(source, list | tuple) else [source]
    named = all(isinstance(part, str | os.PathLike) for part in parts)
    return [Path(part).expanduser() for part in parts] if named else []


def tables_in(folder: Path) -> list[Path]:
    """Its tables, at any depth, less hidden files, notes and the outputs of a run."""
    found, depth = [], len(folder.parts)
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "__", "~$")) for part in path.parts[depth:])
        output = path.stem.lower() in SKIPPED
        if path.suffix.lower() in TABLES and not (hidden or output or path.is_dir()):
            found.append(path)
    if not found:
        raise InputError(f"holds no {', '.join(TABLES[:-1])} or {TABLES[-1]} file")
    return sorted(found, key=lambda path: names.in_order(str(path)))


@contextmanager
def named_files(paths: list[Path]) -> Iterator[dict[str, Path]]:
    """Each file, by its path below the folder that they share. A zip file counts as a folder."""
    with ExitStack() as stack:
        files: dict[tuple[str, ...], Path] = {}
        for path in paths:
            place = Path(os.path.abspath(path))  # noqa: PTH100 - links keep their own names
            if path.suffix.lower() == ".zip":
                scratch, place = stack.enter_context(TemporaryDirectory()), place.with_suffix("")
                path = formats.unzip(path, Path(scratch))
            found = tables_in(path) if path.is_dir() else [path]
            files |= {place.parts + file.parts[len(path.parts) :]: file for file in found}
        depth = len(Path(os.path.commonpath([Path(*up) for up in {p[:-1] for p in files}])).parts)
        full = {"/".join(parts[depth:]): file for parts, file in files.items()}
        short = {name.removesuffix(file.suffix): file for name, file in full.items()}
        yield short if len(short) == len(full) else full


def open_recordings(files: dict[str, Path], said: Layout) -> Table:
    """The files as one long table. Small text files of one dialect are parsed in one go."""
    if sum(sizes := [path.stat().st_size for path in files.values()]) > formats.MAX_BYTES:
        raise InputError(f"together, the files exceed the limit of {formats.MAX_BYTES / 1e9:g} GB")
    parts: list[Any] = []
    alike: dict[tuple[Dialect, int], dict[int, str]] = defaultdict(dict)
    recent: deque[tuple[Dialect, object]] = deque(maxlen=8)
    for place, (name, path) in enumerate(files.items()):
        with naming(name.removesuffix(path.suffix) + path.suffix), suppress(NoRows):
            small = path.suffix.lower() in TEXT and sizes[place] < SMALL_BYTES
            if small and (found := _body(path, said, recent)):
                alike[found[0], place // PARSED_TOGETHER][place] = found[1]
            else:
                parts.append((table := open_file(path, said), np.full(len(table), place)))
    parts += [_parsed_together(dialect, bodies) for (dialect, _), bodies in alike.items()]
    for table, owners in parts:
        if not isinstance(table, Table) or len(table.columns) > max(np.bincount(owners).max(), 50):
            raise InputError("each of several files must hold one series, in rows of samples")
    return joined(sorted(parts, key=lambda part: part[1][0]), list(files))


def _body(path: Path, said: Layout, recent: deque) -> tuple[Dialect, str] | None:
    """A file's dialect and rows of data; None if it needs reading on its own."""
    try:
        text = path.read_text(said.encoding)
    except UnicodeError:
        return None
    if "\0" in text or ('"' in text and any(line.count('"') % 2 for line in text.split("\n"))):
        return None  # its lines are not its rows
    dialect = next((one for one, form in recent if form == _form(text, one)), None)
    if dialect is None:
        dialect = find_dialect(io.StringIO(text), said)
        recent.appendleft((dialect, _form(text, dialect)))
    return dialect, without_footer(text.split("\n", dialect.start - 1)[-1], dialect)[0].rstrip("\n")


def _form(text: str, dialect: Dialect) -> object:
    """What files of one dialect share: the header, where numbers start, and the decimal mark."""
    *lines, rest = text.split("\n", dialect.start)
    rows = split(lines, dialect.separator)
    numbers = {number: list(map(is_number, row)) for number, row in rows.items()}
    return rows.get(dialect.header), numbers, "." in rest, "," in rest


def _parsed_together(dialect: Dialect, bodies: dict[int, str]) -> Part:
    table = parse("\n".join(bodies.values()), dialect, 0)
    starts = np.cumsum([0, *(body.count("\n") + 1 for body in bodies.values())])
    owners = np.searchsorted(starts, table.frame.index, side="right") - 1
    frame = table.frame.set_axis(table.frame.index - starts[owners] + dialect.start)
    return replace(table, frame=frame), np.array(list(bodies))[owners]
