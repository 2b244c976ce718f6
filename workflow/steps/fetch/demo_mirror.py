"""Build the demo's mirror: real UCR sets that aeon bundles, and simulated FGM burst files."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import parse_utc
from dtc.data.space.tt2000 import SECOND
from dtc.errors import InputError
from workflow.study.archives.folders import whole_folder

BURST_RATE = 128
FILES, FILE_SECONDS = 8, 480


def run(names: list[str], folder: Path) -> None:
    with whole_folder(folder) as partial:
        for name in names:
            _copy_bundled(name, partial / "ucr" / name)
        _simulate_bursts(partial / "mms")


def _copy_bundled(name: str, folder: Path) -> None:
    bundle = Path(str(distribution("aeon").locate_file("aeon/datasets/data")))
    folder.mkdir(parents=True, exist_ok=True)
    for split in ("TRAIN", "TEST"):
        source = bundle / name / f"{name}_{split}.ts"
        if not source.is_file():
            raise InputError(f"the demo needs data sets that aeon bundles, and {name} is not one")
        shutil.copyfile(source, folder / source.name)


def _simulate_bursts(folder: Path) -> None:
    """One unbroken run, cut into files, on a slow outbound pass through the dayside."""
    count = FILES * FILE_SECONDS * BURST_RATE
    time = parse_utc("2016-01-01T00:00:00") + np.arange(count) * (SECOND // BURST_RATE)
    field = turbulence(count, BURST_RATE, np.random.default_rng(0))
    track = np.linspace([10.0, 2.0, -1.0], [10.6, 2.5, -1.0], count)
    for part in np.split(np.arange(count), FILES):
        write_cdf(folder, time[part], field[part], mode="brst", position=track[part])
