"""What a job depends on beyond its input files, as values that Snakemake can compare.

Snakemake does not notice an edit to an imported module. It also goes by modification times, which
a checkout changes and a `mv` does not. So code and users' files are described by their contents.
"""

import hashlib
import os
from functools import cache
from pathlib import Path

from workflow.study.archives.folders import digest
from workflow.wiring.imports import dependencies, source


@cache
def code(*modules: str) -> str:
    """A hash of these modules and all that they use. Comments and docstrings do not count."""
    return _hash([_code_file(path) for path in dependencies(*modules)])


@cache
def contents(path: str | Path) -> str:
    """A hash of a file, or of the names and contents of a folder's files."""
    path = Path(path)
    if not path.is_dir():
        return digest(path)
    return _hash([(each.name, contents(each)) for each in sorted(path.iterdir())])


def stamp(path: str) -> tuple[int, int]:
    """For shards, which may be too large to read whenever a run is planned."""
    return Path(path).stat().st_size, Path(path).stat().st_mtime_ns


def mirrored(mirror: str | None, part: str) -> str:
    """A hash of the mirror's files that have `part` in their name."""
    files = _listing(mirror) if mirror else []
    return _hash([(name, _mirror_file(path)) for name, path in files if part.lower() in name])


@cache
def _code_file(path: Path) -> str:
    return _hash((path.name, source(path).syntax if path.suffix == ".py" else digest(path)))


def _mirror_file(path: Path) -> int | str:
    # There may be terabytes of CDFs, and a changed one gets a new version in its name.
    return path.stat().st_size if path.suffix.lower() == ".cdf" else contents(path)


@cache
def _listing(mirror: str) -> list[tuple[str, Path]]:
    walk = os.walk(Path(mirror).expanduser(), followlinks=True)
    paths = (Path(folder, name) for folder, _, names in walk for name in names)
    return sorted((path.name.lower(), path) for path in paths if path.exists())


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
