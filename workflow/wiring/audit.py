"""A job's check that it used nothing which its rule does not declare.

An edit to such a thing would not rerun the job, and its old output would pass for current.
"""

import os
import sys
from pathlib import Path
from typing import Any

from dtc.errors import DTCError
from workflow.wiring.imports import PACKAGES, ROOT, dependencies


class Audit:
    """Notes each module that is loaded, and each file that is read, from now on."""

    def __init__(self) -> None:
        self._runner = _module_files()
        self._opened: set[str] = set()
        sys.addaudithook(self._note)

    def check(self, call: dict[str, Any], files: dict[str, Any]) -> None:
        """`call` and `files` are as `jobs.step_params` writes them."""
        data = [name for name in self._opened if not name.endswith((".py", ".pyc"))]
        used = _paths(_module_files() - self._runner, data)
        inputs, reads = _paths(*files["input"].values()), _paths(files["reads"])
        mirror = _paths(call["settings"].get("mirror") or [])
        declared = {*inputs, *reads, *mirror, *_paths(*files["output"].values())}
        declared |= set(dependencies(*call["modules"]))

        outdir = Path(files["outdir"]).resolve()
        ours = {ROOT / "dtc", ROOT / "workflow", ROOT / "config.yaml", outdir}
        exempt = _paths(sys.prefix, sys.base_prefix, call["settings"].get("cache") or [])
        undeclared = {
            path
            for path in used
            if _within(path, ours) and not _within(path, declared | exempt) and path.is_file()
        }
        # Modification times can be trusted only for what a rule makes. A CDF's name has a version.
        given = {path for path in inputs - reads - mirror if not path.is_relative_to(outdir)}
        undeclared |= {path for path in given if path.suffix.lower() != ".cdf"}
        if undeclared:
            raise DTCError(
                f"{call['modules'][0]} used {', '.join(sorted(map(str, undeclared)))}, which its "
                "rule does not declare: add a module to `loads`, and a file to `input` and, if no "
                "rule makes it, to `reads`"
            )

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            if flags & os.O_ACCMODE == os.O_RDONLY:
                self._opened.add(os.fsdecode(path))


def _module_files() -> set[str]:
    ours = (module for name, module in sys.modules.items() if name.split(".")[0] in PACKAGES)
    return {file for module in ours if (file := getattr(module, "__file__", None))}


def _paths(*groups: Any) -> set[Path]:
    names = (name for group in groups for name in ([group] if isinstance(group, str) else group))
    return {Path(name).expanduser().resolve() for name in names}


def _within(path: Path, places: set[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(places)
