"""`States` on every recording of one labelled collection and, on logs, two baselines beside it."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

from dtc.states.estimator import States
from workflow.study.data.recordings import read_collection
from workflow.study.scoring.results import write_results
from workflow.study.scoring.states import state_scores
from workflow.study.speed.timing import timed

WIDTH = 16  # steps in a rolling window


def run(recordings: Path, trials: int, scores: Path) -> None:
    rows, is_log = [], recordings.parent.name == "logs"
    for name, x, truth, held_out in read_collection(recordings):
        about = {
            "benchmark": recordings.stem,
            "log": is_log,
            "recording": name,
            "held_out": held_out,
        }
        for seed in range(trials):
            for method, find in list(METHODS.items())[: None if is_log else 1]:
                fit = timed(partial(find, x, len(np.unique(truth)), seed))
                trial = {"method": method, "seed": seed, "seconds": fit.seconds}
                rows.append(about | trial | state_scores(truth, fit.result))
    write_results(pd.DataFrame(rows), scores)


def _rolling_kmeans(x: np.ndarray, k: int, seed: int) -> np.ndarray:
    windows = pd.DataFrame(x).rolling(WIDTH, center=True, min_periods=1)
    features = scale(np.hstack([windows.mean(), windows.std()]))
    return KMeans(k, n_init=3, random_state=seed).fit_predict(features)


def _hmm(x: np.ndarray, k: int, seed: int) -> np.ndarray:
    x = scale(x.astype(float))
    return GaussianHMM(k, n_iter=20, random_state=seed, implementation="scaling").fit(x).predict(x)


METHODS = {
    "dtc": lambda x, _, seed: States(random_state=seed).fit_predict(x),
    "dtc, number given": lambda x, k, seed: States(k, random_state=seed).fit_predict(x),
    "rolling k-means, number given": _rolling_kmeans,
    "Gaussian HMM, number given": _hmm,
}
