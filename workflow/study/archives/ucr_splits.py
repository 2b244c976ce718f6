"""Finding a set's TRAIN and TEST files among others."""

from collections.abc import Iterable
from pathlib import PurePosixPath

# In order of preference. The files of the 2015 archive have no suffix.
SUFFIXES = (".tsv", ".ts", ".txt", ".arff", ".csv", "")


def find_splits(name: str, paths: Iterable[str]) -> tuple[str, str] | None:
    """A TRAIN and a TEST file of one format in one folder, in any letter case."""
    by_place = {(PurePosixPath(p).parent, PurePosixPath(p).name.lower()): p for p in sorted(paths)}
    for folder in sorted({folder for folder, _ in by_place}, key=lambda f: (len(f.parts), f)):
        for suffix in SUFFIXES:
            train = by_place.get((folder, f"{name}_train{suffix}".lower()))
            test = by_place.get((folder, f"{name}_test{suffix}".lower()))
            if train and test:
                return train, test
    return None


def looked_for(name: str) -> str:
    return f"{name}_TRAIN and {name}_TEST (.tsv, .ts, .txt, .arff or .csv)"
