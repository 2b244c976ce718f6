"""A UCR set as the paper uses it: the TRAIN and TEST files merged.

The archive's formats are fixed, and are read here. Through the reader of users' tables, every
change to that reader would rerun all of the paper's fits.
"""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.errors import InputError
from workflow.study.data.store import save_dataset


def run(name: str, raw: Path, series: Path, truth: Path) -> None:
    train, test = (_read(next(raw.glob(f"{name}_{split}*"))) for split in ("TRAIN", "TEST"))
    labels, rows = zip(*train, *test, strict=True)
    if len(channels := {len(row) for row in rows}) > 1:
        raise InputError(f"{name}: its series have {min(channels)} to {max(channels)} channels")
    values = np.full((len(rows), len(rows[0]), max(row.shape[1] for row in rows)), np.nan)
    for padded, row in zip(values, rows, strict=True):
        padded[:, : row.shape[1]] = row
    ids = [f"train-{i + 1}" for i in range(len(train))] + [
        f"test-{i + 1}" for i in range(len(test))
    ]
    about = f"UCR archive: {len(train)} training and {len(test)} test series, merged"
    dataset = Dataset(values, np.array(ids), np.array(labels), title=name, description=about)
    save_dataset(dataset, series, truth)


def _read(path: Path) -> list[tuple[str, np.ndarray]]:
    """Each series' label, and its values (channels, length). Comments and headers are skipped."""
    lines = map(str.strip, path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    try:
        return [_parse(line, path.suffix) for line in lines if line and line[0] not in "#%@"]
    except ValueError as error:
        raise InputError(f"{path}: a row is not a class label and a series: {error}") from error


def _parse(line: str, suffix: str) -> tuple[str, np.ndarray]:
    if suffix in (".ts", ".arff"):
        text, label = line.rsplit(":" if suffix == ".ts" else ",", 1)
    else:
        label, text = re.split(r"[,\s]+", line, maxsplit=1)
    with suppress(ValueError):
        label = f"{float(label):.15g}"  # 1 and 1.0000000e+00 are one class
    # Channels are parted by a colon in .ts files, and by a written \n within quotes in .arff files.
    channels = re.split(r":|\\n", text.strip("'\"").replace("?", "nan"))
    return label, np.array([re.split(r" *[,\t] *| +", each) for each in channels], np.float64)
