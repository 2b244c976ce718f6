"""No module of the library imports itself by way of others, not even inside a function."""

import ast
from graphlib import TopologicalSorter

from tests.conftest import ROOT


def test_there_is_no_import_circle():
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("dtc/**/*.py")
    }
    imports = {name: set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                imports[name] |= {one if one in files else node.module for one in inner}
    order = [*TopologicalSorter(imports).static_order()]  # raises CycleError, naming the circle
    assert order.index("dtc.errors") < order.index("dtc.estimator")
