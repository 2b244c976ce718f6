"""The benchmark's measures of the default recipe, on simulated series."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from tests.conftest import ROOT
from tests.simulated import waves
from workflow.steps.benchmark import guided, simulated, tabulate_guided, trust, uea
from workflow.study.scoring.trust import _calibration


def test_a_series_keeps_its_cluster_whatever_the_resample_calls_it():
    probabilities = np.array([[1, 0], [1, 0], [0, 1], [0.45, 0.55], [0.55, 0.45]])
    rows = _calibration(probabilities, np.array([1, 1, 0, 1, 1]), trial=0)
    kept = {name.split(":")[0]: (value, count) for name, _, value, count in rows if "kept" in name}
    assert kept == {"0 to 0.6": (0.5, 2), "0.95 to 1": (1, 3)}


def test_the_tables_hold_the_measures_of_each_set(tmp_path, monkeypatch):
    monkeypatch.setattr(simulated, "SIZES", (40,))
    monkeypatch.setattr(simulated, "SMALL_GROUPS", ((200, 10),))
    series, truth = waves([15, 15])
    np.savez(tmp_path / "Waves.npz", X=series, y=truth)
    uea.run(tmp_path / "Waves.npz", {}, 2, tmp_path / "Waves.csv")
    simulated.run({}, 1, tmp_path / "simulated.csv")
    groups, md = ROOT / "workflow/resources/ucr_groups.tsv", tmp_path / "trust.md"
    trust.run([], [tmp_path / "Waves.csv"], tmp_path / "simulated.csv", groups, tmp_path / "t", md)

    measures = pd.read_csv(tmp_path / "t").groupby("measure").value
    assert measures.size()[["ARI, k given", "ARI on a random 90%", "k chosen"]].tolist() == [
        2,
        2,
        1,
    ]
    text = md.read_text("utf-8")
    assert "| ARI, k given | 1.000 ± 0.000 |" in text
    assert "| white noise | 2 | 0 | 0 | 1 | 0 |  |" in text
    assert "With k given, 1 sets have an ARI over 0.7: 1 gap, 0 continuum, 0 noise" in text
    assert "| 10 square waves among 200 sines | auto | 0 | 1 | 0 | 1 | 1.00 |" in text


def test_the_guided_table_has_a_row_for_each_round(tmp_path, monkeypatch):
    series, truth = waves([15, 15])
    dataset = SimpleNamespace(title="Coffee", labels=truth)
    monkeypatch.setattr(guided, "load_dataset", lambda *_: dataset)
    monkeypatch.setattr(guided, "load_task", lambda _: (series, 2))
    guided.run(None, None, {}, 1, False, tmp_path / "one.csv")
    groups, md = ROOT / "workflow/resources/ucr_groups.tsv", tmp_path / "guided.md"
    tabulate_guided.run([tmp_path / "one.csv"], groups, tmp_path / "all.csv", md)
    assert "| dev (1) |" in md.read_text("utf-8") and "| round 3 | 1.000 |" in md.read_text("utf-8")
