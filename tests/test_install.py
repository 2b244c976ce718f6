"""The library installs and runs apart from the checkout and from Snakemake."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest

from dtc.folders import Run
from tests.conftest import ROOT
from tests.simulated import pulsed

WORKFLOW_ONLY = ("snakemake", "aeon", "numba", "requests", "tslearn", "yaml", "jsonschema")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_dtc_cluster_runs_from_an_install(route, tmp_path):
    def call(*words, cwd=tmp_path):
        subprocess.run([str(word) for word in words], cwd=cwd, check=True)

    source = tmp_path / "source"
    shutil.copytree(ROOT / "dtc", source / "dtc", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    # With no network, the new environment borrows its dependencies from this one.
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    packages = next(tmp_path.glob("env/lib/*/site-packages"))
    blocked = f"import sys; sys.modules.update(dict.fromkeys({WORKFLOW_ONLY}))"
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib") + "\n")
    offline = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")
    if route == "wheel":
        call(sys.executable, "-m", "pip", "wheel", *offline, source)
        target = next(tmp_path.glob("*.whl"))
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Source"]):
            call("git", *words, cwd=source)
        target = f"git+{source.as_uri()}"
    call(python, "-m", "pip", "install", *offline, "--ignore-installed", target)
    shutil.rmtree(source)
    (packages / "without_workflow.pth").write_text(blocked + "\n")

    np.save(tmp_path / "series.npy", pulsed()[0])
    call(tmp_path / "env/bin/dtc", "cluster", "series.npy", "-k", 2, "--out", "out")
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == set(Run.CLUSTERS.value)
    assert Path(packages, "dtc/py.typed").exists() and not Path(packages, "workflow").exists()
