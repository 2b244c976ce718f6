"""`dtc cluster` against a script that runs aeon's k-Shape, each as a whole process."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workflow.study.speed.rows import Row, in_turns, row, whole_process, writes_rows
from workflow.study.speed.simulated import three_shapes

PEER = """
import sys
import pandas as pd
from aeon.clustering import KShape
series = pd.read_csv(sys.argv[1], header=None).to_numpy()
pd.Series(KShape(3, random_state=0).fit(series[:, None]).labels_).to_csv(sys.argv[2])
"""


@writes_rows
def run(repeats: int, **_: object) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file, out = Path(folder, "series.csv"), Path(folder, "out")
        np.savetxt(file, three_shapes(1000, 500), fmt="%.5f", delimiter=",")
        command = ("-m", "dtc", "cluster", file, "-k", 3, "--out", out, "--device", "cpu")
        ours, theirs = in_turns(
            partial(whole_process, sys.executable, *command),
            partial(whole_process, sys.executable, "-c", PEER, file, out / "peer.csv"),
            repeats,
        )
    yield row("dtc cluster: simulated 1,000 × 500, whole process", ours, "aeon script", theirs)
