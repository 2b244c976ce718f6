"""The ablation's stand-ins reach the recipe."""

import numpy as np
import pandas as pd

from tests.checkout import ROOT
from tests.structured import levels
from workflow.steps.benchmark import ablation


def test_every_change_runs_and_the_one_that_matters_shows(tmp_path):
    X, y = levels(0, n=48)
    np.savez(tmp_path / "levels.npz", X=X, y=y)
    groups, csv = ROOT / "workflow/resources/ucr_groups.tsv", tmp_path / "ablation.csv"
    ablation.run([], [], [tmp_path / "levels.npz"], [], groups, csv, tmp_path / "ablation.md")
    scores = pd.read_csv(csv).iloc[0]
    assert {*ablation.CHANGES} < {*scores.index}
    assert scores["as shipped"] == 1 > scores["no structure noticed"]
