"""The benchmark's measures of the default recipe, on simulated series."""

import numpy as np
import pandas as pd

from tests.conftest import ROOT
from tests.simulated import waves
from workflow.steps.benchmark import simulated, trust, uea
from workflow.study.scoring.trust import _calibration


def test_a_series_keeps_its_cluster_whatever_the_resample_calls_it():
    probabilities = np.array([[1, 0], [1, 0], [0, 1], [0.45, 0.55], [0.55, 0.45]])
    rows = _calibration(probabilities, np.array([1, 1, 0, 1, 1]), trial=0)
    kept = {row.measure: (row.value, row.series) for row in rows if "kept" in row.measure}
    assert kept == {"kept 0 to 0.6": (0.5, 2), "kept 0.95 to 1": (1, 3)}


def test_the_tables_hold_the_measures_of_each_set(tmp_path, monkeypatch):
    monkeypatch.setattr(simulated, "NOISE_SIZES", (40,))
    monkeypatch.setattr(simulated, "SMALL_GROUPS", ((200, 10),))
    series, truth = waves([15, 15])
    np.savez(tmp_path / "Waves.npz", X=series, y=truth)
    uea.run(tmp_path / "Waves.npz", {}, 2, tmp_path / "Waves.csv")
    simulated.run({}, 1, tmp_path / "simulated.csv")
    groups, md = ROOT / "workflow/resources/ucr_groups.tsv", tmp_path / "trust.md"
    trust.run([], [tmp_path / "Waves.csv"], tmp_path / "simulated.csv", groups, tmp_path / "t", md)

    measures = pd.read_csv(tmp_path / "t").groupby("measure").value
    assert measures.size()[["ari", "between_seeds", "with_resampled"]].tolist() == [2, 1, 2]
    text = md.read_text("utf-8")
    assert "| ARI, k given | 1.000 ± 0.000 |" in text
    assert "| ARI lost by choosing k | 0.000 |" in text
    assert "Of the 1 sets with an ARI over 0.8, 1 are called stable" in text
    assert "| 10 square waves among 200 sines | auto | 1.00 | 1 |" in text
