"""The project's files that a module uses, found by reading it. `run_step` checks the result."""

import ast
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("dtc", "workflow")
# The steps that fit prepared series read no table and draw no page. So for them it does not count
# that some function imports one of these; the audit checks that they never call it.
FITTING = "workflow.steps.fit."
UNUSED_IN_FITTING = ("dtc.data.tables.", "dtc.data.cdfs.", "dtc.report.")


class Source(NamedTuple):
    syntax: str  # the syntax tree, without docstrings
    imports: list[str]  # at the top level
    late_imports: list[str]  # within functions
    type_imports: list[str]  # under `if TYPE_CHECKING:`
    data: list[Path]  # what lies beside the module and is named by a string in it, as templates are


@cache
def dependencies(*modules: str) -> list[Path]:
    """These modules' files, those of all that they import, and the data files that they name."""
    found: set[Path] = set()
    seen, pending = set(), list(modules)
    unused = UNUSED_IN_FITTING if modules[0].startswith(FITTING) else ()
    while pending:
        name = pending.pop()
        if name in seen or name.split(".")[0] not in PACKAGES:
            continue
        seen.add(name)
        package, _, last = name.rpartition(".")
        pending.append(package)
        if path := _file(name):
            found |= {path, *source(path).data}
            pending += source(path).imports
            pending += [each for each in source(path).late_imports if not each.startswith(unused)]
        elif (path := _file(package)) and path.stem == "__init__":
            # `from dtc import DTC` loads that one name's module, and `import dtc` may load any.
            pending += [n for n in source(path).type_imports if last in ("*", n.split(".")[-1])]
    return sorted(found)


@cache
def source(path: Path) -> Source:
    tree, package = ast.parse(path.read_bytes(), path), ".".join(path.relative_to(ROOT).parts[:-1])
    top, late, for_types = list[str](), list[str](), list[str]()

    def visit(node: ast.AST, imports: list[str]) -> None:
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body if ast.get_docstring(node) is None else node.body[1:]
            imports = late if isinstance(node, ast.FunctionDef) else imports
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            imports = for_types
        elif isinstance(node, ast.Import):
            for alias in node.names:
                bound = alias.name if alias.asname else alias.name.split(".")[0]
                imports += [alias.name, f"{bound}.*"]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            imports += [f"{module}.{alias.name}" for alias in node.names]
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                visit(child, imports)

    visit(tree, top)
    syntax = ast.dump(tree)
    named = [each for each in path.parent.iterdir() if f"value={each.name!r}" in syntax]
    files = (file for each in named for file in [each, *each.rglob("*")] if file.is_file())
    data = [file for file in files if file.suffix not in (".py", ".pyc")]
    return Source(syntax, top, late, for_types, data)


def _file(module: str) -> Path | None:
    base = ROOT.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)
