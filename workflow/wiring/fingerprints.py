"""What a job depends on beyond its input files, as values that Snakemake can compare.

Snakemake does not notice an edit to an imported module, and goes by modification times, which a
checkout changes and a `mv` does not. So code and users' files are described by their contents.
"""

import ast
import hashlib
import os
from functools import cache
from pathlib import Path

from workflow.study.archives.folders import digest
from workflow.wiring.settings import ROOT


@cache
def code(*modules: str) -> str:
    """A hash of these modules and all of ours that they import, without comments or docstrings."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found and (parsed := _parse(module)):
            found[module], imports = parsed
            pending += imports
    if "dtc.report.pages" in found:
        found |= {path.name: digest(path) for path in ROOT.glob("dtc/report/templates/*")}
    return _hash(sorted(found.items()))


@cache
def contents(path: str | Path) -> str:
    return digest(Path(path))


def mirrored(mirror: str | None, part: str) -> str:
    """The names and sizes of the mirror's files that have `part` in their name."""
    files = _listing(mirror) if mirror else []
    return _hash([(name, path.stat().st_size) for name, path in files if part.lower() in name])


@cache
def _listing(mirror: str) -> list[tuple[str, Path]]:
    walk = os.walk(Path(mirror).expanduser(), followlinks=True)
    paths = (Path(folder, name) for folder, _, names in walk for name in names)
    return sorted((path.name.lower(), path) for path in paths if path.exists())


@cache
def _parse(module: str) -> tuple[str, list[str]] | None:
    """A module's hash and imports. Packages count for nothing: they hold no logic."""
    path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if not module.startswith(("dtc.", "workflow.")) or not path.is_file():
        return None
    tree, imports = ast.parse(path.read_bytes(), path), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body if ast.get_docstring(node) is None else node.body[1:]
    return _hash(ast.dump(tree)), imports


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
