"""The project's files that a module uses, found by reading it. `run_step` checks the result."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("dtc", "workflow")
# The steps that fit prepared series read no table and draw no page. So for them, it does not count
# that a function somewhere imports one of these; the audit checks that they never call it.
FITTING = "workflow.steps.fit."
UNUSED_IN_FITTING = ("dtc.data.tables.", "dtc.data.cdfs.", "dtc.report.")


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
            found |= {path, *_data_files(path)}
            pending += _imports(path, lazy=False, unused=unused)
        elif (path := _file(package)) and path.stem == "__init__":
            # `from dtc import DTC` loads that one name's module, and `import dtc` may load any.
            pending += [each for each in _imports(path, lazy=True) if _provides(each, last)]
    return sorted(found)


def syntax(path: Path) -> str:
    return ast.dump(_tree(path))


def _file(module: str) -> Path | None:
    base = ROOT.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _provides(imported: str, name: str) -> bool:
    return name == "*" or imported.endswith(f".{name}")


@cache
def _tree(path: Path) -> ast.Module:
    """The syntax tree, without docstrings."""
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body if ast.get_docstring(node) is None else node.body[1:]
    return tree


@cache
def _imports(path: Path, lazy: bool, unused: tuple[str, ...] = ()) -> list[str]:
    """The names imported under `if TYPE_CHECKING:` if `lazy`, and otherwise all the others."""
    package = ".".join(path.parent.relative_to(ROOT).parts)
    statements = (s for s in _tree(path).body if _is_type_checking(s) == lazy)
    names = []
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                bound = alias.name if alias.asname else alias.name.split(".")[0]
                names += [alias.name, f"{bound}.*"]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            if node in _tree(path).body or not f"{module}.".startswith(unused):
                names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def _is_type_checking(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"


@cache
def _data_files(path: Path) -> list[Path]:
    """What lies beside the module and is named by a string in it, such as its templates."""
    strings = {node.value for node in ast.walk(_tree(path)) if isinstance(node, ast.Constant)}
    named = (each for each in path.parent.iterdir() if each.name in strings)
    return [file for each in named for file in _below(each) if file.suffix not in (".py", ".pyc")]


def _below(path: Path) -> Iterator[Path]:
    return (each for each in [path, *path.rglob("*")] if each.is_file())
