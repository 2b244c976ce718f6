"""A simple event detector, scored beside the transient recipe."""

from pathlib import Path

import numpy as np

from workflow.study.baselines.detectors import matched_filter, window_std
from workflow.study.data.store import Fit, load_series

DETECTORS = {"window_std": window_std, "matched_filter": matched_filter}


def run(series: Path, detector: str, fit: Path) -> None:
    score = DETECTORS[detector](load_series(series))
    Fit(detector, np.stack([-score, score], axis=1)).save(fit)
