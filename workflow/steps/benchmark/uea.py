"""Score the default recipe on one UEA set: an .npz of series `X` and labels `y`."""

from pathlib import Path
from typing import Any

import numpy as np

from workflow.study.scoring.results import write_results
from workflow.study.scoring.trust import measure_trust


def run(file: Path, estimator: dict[str, Any], trials: int, measures: Path) -> None:
    with np.load(file) as stored:
        _, table = measure_trust(file.stem, stored["X"], stored["y"], estimator, trials)
    write_results(table, measures)
