"""Time `dtc scan` on two survey days, and a fit of the transient recipe."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dtc.data.mms.field import read_field
from dtc.data.mms.grid import RATE, STEP
from dtc.data.mms.names import find_cdfs
from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import parse_utc
from workflow.study.speed.rows import Row, row, whole_process, writes_rows
from workflow.study.speed.timing import Run, timed


@writes_rows
def run(raw: Path, estimator: dict[str, Any], repeats: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    time = parse_utc("2016-12-03") + STEP * np.arange(86_400 * RATE)
    # The longest real burst, which is also the liveliest, run back and forth. N is GSM's x.
    burst = max((segment.b_lmn for segment in read_field(find_cdfs(raw))), key=len)
    lively = np.resize(np.vstack([burst, burst[::-1]]), (len(time), 3))[:, ::-1] * [1, -1, 1]
    for kind, field in {"simulated": turbulence(len(time), RATE, rng), "lively": lively}.items():
        with TemporaryDirectory() as folder:
            file = write_cdf(Path(folder), time, field, compress=True)
            command = sys.executable, "-m", "dtc", "scan", file, "--out", folder
            runs = [_in_cpu_time(*command) for _ in range(repeats)]
        yield row(f"dtc scan: a {kind} survey day, whole process", runs)
    # Not before, because a child's peak memory starts at that of its parent.
    from dtc.estimator import DTC

    fit = partial(DTC(**estimator).fit, rng.normal(size=(100_000, 128)))
    yield row("transient recipe: simulated 100,000 × 128", [timed(fit) for _ in range(repeats)])


def _in_cpu_time(*command: object) -> Run:
    """Like the fits, and unlike the clock, this is not lengthened by other jobs."""
    before, run, after = os.times(), whole_process(*command), os.times()
    user = after.children_user - before.children_user
    return run._replace(seconds=user + after.children_system - before.children_system)
