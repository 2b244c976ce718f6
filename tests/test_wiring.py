"""What a job's code is taken to depend on, and that no step makes up settings of its own."""

import ast

import pytest

from tests.conftest import ROOT
from workflow.wiring import imports
from workflow.wiring.fingerprints import mirrored

LAZY = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from dtc.heavy import Model\n"


@pytest.fixture
def uses(tmp_path, monkeypatch):
    """The files that `dtc/room/step.py` depends on, beyond itself and its packages."""
    monkeypatch.setattr(imports, "ROOT", tmp_path)
    files = {"__init__.py": LAZY, "heavy.py": "import dtc.light", "light.py": ""}
    files |= {"room/__init__.py": "", "room/near.py": "", "room/pages/page.html": ""}
    files |= {"other/__init__.py": "from .inner import name", "other/inner.py": ""}

    def find(source):
        for name, text in (files | {"room/step.py": source}).items():
            (tmp_path / "dtc" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "dtc" / name).write_text(text)
        found = imports.dependencies.__wrapped__("dtc.room.step")
        names = {str(path.relative_to(tmp_path / "dtc")) for path in found}
        own = {"__init__.py", "room/__init__.py", "room/step.py"}
        assert own <= names
        return names - own

    return find


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from dtc.light import name", {"light.py"}),
        ("from dtc import light", {"light.py"}),
        ("from dtc import Model", {"heavy.py", "light.py"}),
        ("import dtc", {"heavy.py", "light.py"}),
        ("from . import near", {"room/near.py"}),
        ("from ..light import name", {"light.py"}),
        ("from dtc.other import name", {"other/__init__.py", "other/inner.py"}),
        ("def late():\n    import dtc.room.near as near", {"room/near.py"}),
        (LAZY, set()),
        ("PAGES = HERE / 'pages'", {"room/pages/page.html"}),
    ],
)
def test_each_way_of_using_a_file(uses, source, expected):
    assert uses(source) == expected


def test_a_mirrored_table_is_known_by_its_contents(tmp_path):
    for name, text in (("old", "1\t0.5"), ("new", "1\t0.6"), ("copy", "1\t0.5")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "Toy_TRAIN.tsv").write_text(text)
    old, new, copy = (mirrored(str(tmp_path / name), "Toy") for name in ("old", "new", "copy"))
    assert old == copy != new


def test_every_estimator_in_the_workflow_takes_the_rules_settings():
    """One made with settings of its own would ignore `normalize` and `gpu`."""
    calls = [
        (path.name, node)
        for path in ROOT.glob("workflow/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("DTC", "DTC.load")
    ]
    assert calls and [name for name, call in calls if "estimator" not in ast.unparse(call)] == []
