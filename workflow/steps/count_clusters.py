"""Settle the number of clusters once for all methods: as stated, or else from the series."""

from pathlib import Path
from typing import Any

import numpy as np

from dtc.files import write_arrays
from workflow.steps.fit_recipe import fitted
from workflow.study.data.store import stated_clusters


def run(series: Path, estimator: dict[str, Any], counted: Path) -> None:
    n_clusters = stated_clusters(series) or fitted(series, estimator).n_clusters_
    write_arrays(counted, **dict(np.load(series)) | {"k": n_clusters})
