"""What a result was made from: software and input files."""

import platform
from importlib.metadata import version
from pathlib import Path

from dtc import __version__
from workflow.study.archives.folders import digest

PACKAGES = (
    "snakemake",
    "torch",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "aeon",
    "cdflib",
    "matplotlib",
)


def versions() -> dict[str, str]:
    own = {"dtc": __version__, "Python": platform.python_version()}
    return own | {package: version(package) for package in PACKAGES}


def input_hashes(inputs: list[Path]) -> list[tuple[str, str]]:
    """Each file's name and SHA-256. A folder of raw files already lists its own."""
    hashes = []
    for path in inputs:
        if path.is_dir():
            lines = (path / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
            hashes += [(name, value) for value, name in (line.split("  ", 1) for line in lines)]
        else:
            hashes.append((path.name, digest(path)))
    return hashes
