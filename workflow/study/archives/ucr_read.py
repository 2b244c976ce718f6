"""A UCR set as the paper uses it: the TRAIN and TEST files merged."""

from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from workflow.study.archives.ucr_splits import find_splits, looked_for


def read_set(name: str, folder: Path) -> Dataset:
    files = find_splits(name, (path.name for path in folder.iterdir()))
    if not files:
        raise InputError(f"{folder} does not hold {looked_for(name)}")
    splits = [_read_split(folder / file) for file in files]
    train, test = (split.values for split in splits)
    if train.shape[1] != test.shape[1]:
        raise InputError(
            f"{files[0]} has {train.shape[1]} channel(s) and {files[1]} has {test.shape[1]}"
        )
    values = np.full(
        (len(train) + len(test), train.shape[1], max(train.shape[2], test.shape[2])), np.nan
    )
    values[: len(train), :, : train.shape[2]] = train
    values[len(train) :, :, : test.shape[2]] = test
    ids = [
        f"{kind}-{row}"
        for kind, split in zip(("train", "test"), splits, strict=True)
        for row in split.ids
    ]
    return Dataset(
        values,
        np.array(ids),
        np.concatenate([np.asarray(split.labels) for split in splits]),
        title=name,
        description=f"UCR archive: {len(train)} training and {len(test)} test series, merged",
    )


def _read_split(path: Path) -> Dataset:
    describes_itself = path.suffix.lower() in (".ts", ".arff")
    rows = Layout("wide", header=False, label_column=1, id_column="none")
    split = read_table(path, Layout(id_column="none") if describes_itself else rows)
    if split.labels is None or "" in split.labels:
        raise InputError(f"{path} does not give every series a class label")
    return split
