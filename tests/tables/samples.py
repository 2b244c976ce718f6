"""Seeded series, and the tables that users would save them as."""

import numpy as np
import pandas as pd

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import spelling

COUNT, STEPS = 24, 40
CLASSES = np.arange(COUNT) % 3
LABELS = [str(label) for label in CLASSES]
IDS = [f"{number:03d}" for number in range(COUNT, 0, -1)]
NAMES = [f"t{step}" for step in range(STEPS)]
_rng = np.random.default_rng(0)
X = np.sin(np.outer(CLASSES + 1, np.linspace(0, 6, STEPS)) + _rng.uniform(0, 1, (COUNT, 1)))
X = (X + _rng.normal(0, 0.1, X.shape)).round(4)
COUNTS = _rng.poisson(40 + 20 * X)


def wide(values=X, names=NAMES, **front):
    return pd.concat([pd.DataFrame(front), pd.DataFrame(values, columns=names)], axis=1)


def long(times=range(STEPS), names=("id", "time", "value"), ids=IDS):
    cells = np.repeat(ids, STEPS), np.tile(times, COUNT), X.ravel()
    return pd.DataFrame(dict(zip(names, cells, strict=True)))


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def bare(frame, **options):
    return csv(frame, header=False, **options)


def read(folder, text, name="data.csv", **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with spelling("command"):
        return read_table(folder / name, Layout(**options))


def check(dataset, values=X, ids=None, labels=None):
    np.testing.assert_allclose(dataset.values, values if values.ndim == 3 else values[:, None])
    assert list(dataset.ids) == (ids or [str(row + 1) for row in range(len(values))])
    assert (None if dataset.labels is None else list(dataset.labels)) == labels
