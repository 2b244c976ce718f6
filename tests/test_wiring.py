"""What a job's code is taken to depend on."""

import pytest

from tests.conftest import ROOT
from workflow.wiring import imports
from workflow.wiring.fingerprints import mirrored
from workflow.wiring.jobs import recipe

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


def reached_by(file):
    """The steps of `all` that an edit to this file reruns, with the recipes that they load."""
    steps = {
        f"{path.parent.name}.{path.stem}": []
        for room in ("fetch", "prepare", "fit", "score", "report")
        for path in ROOT.glob(f"workflow/steps/{room}/*.py")
    }
    del steps["score.events"], steps["score.scans"]
    steps |= {"fit.recipe": recipe("multiscale"), "fit.map_transient": recipe("transient")}
    return {
        step
        for step, loads in steps.items()
        if ROOT / file in imports.dependencies(f"workflow.steps.{step}", *loads)
    }


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("dtc/report/style.py", "report.figure3 report.figure4"),
        ("workflow/steps/report/templates/results.html", "report.results"),
        ("workflow/steps/score/dataset.py", "score.dataset"),
        ("dtc/recipes/paper/__init__.py", "fit.pretrain fit.paper fit.linkage fit.map_paper"),
        ("dtc/recipes/paper/training.py", "fit.paper"),
        ("dtc/recipes/multiscale/recipe.py", "fit.recipe"),
        ("dtc/recipes/transient/recipe.py", "fit.map_transient"),
    ],
)
def test_the_steps_that_an_edit_reaches(file, steps):
    assert reached_by(file) == set(steps.split())


def test_a_metric_reaches_linkage_and_the_papers_fits_but_not_their_pretraining():
    (file,) = ROOT.glob("dtc/**/metrics.py")
    assert {"fit.linkage", "fit.paper"} <= reached_by(file)
    assert not {"fit.pretrain", "fit.kshape"} & reached_by(file)


def test_no_ucr_fit_depends_on_the_table_reader():
    reader = set(ROOT.glob("dtc/data/tables/*.py")) - {ROOT / "dtc/data/tables/layout.py"}
    reached = {step for file in reader if file.stem != "__init__" for step in reached_by(file)}
    assert "prepare.file" in reached
    assert not {step for step in reached if step.startswith("fit.") or step.endswith(".ucr")}


def test_no_step_depends_on_the_command():
    for path in ROOT.glob("workflow/steps/*/*.py"):
        used = imports.dependencies(f"workflow.steps.{path.parent.name}.{path.stem}")
        assert not [file for file in used if file.is_relative_to(ROOT / "dtc/cli")], path
