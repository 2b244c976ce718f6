import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from workflow.steps.score.dataset import score_trials
from workflow.study.data.store import Fit
from workflow.study.figures.markup import latex, markdown
from workflow.study.figures.table1 import wide_table
from workflow.study.scoring import claims, comparison, heatmaps, roc


def noisy(n, k, seed, strength=1.0):
    classes = np.arange(n) % k
    scores = np.exp(strength * np.eye(k)[classes] + np.random.default_rng(seed).normal(size=(n, k)))
    return classes, scores / scores.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(4))
def test_auc_matches_scikit_learn_with_ties_and_either_naming(seed):
    classes, soft = noisy(101, 2, seed)
    score = soft[:, 1].round(1)
    for tied in (np.c_[-score, score], np.c_[score, -score]):
        expected = pytest.approx(roc_auc_score(classes, score))
        assert roc.matched_auc(classes, tied) == expected
        assert roc.bootstrap_roc(classes, [tied], 5).auc == expected


def test_auc_of_several_classes_is_one_against_rest():
    classes, soft = noisy(120, 4, 0, strength=2)
    expected = roc_auc_score(classes, soft, multi_class="ovr")
    assert roc.bootstrap_roc(classes, [soft[:, [2, 0, 3, 1]]], 5).auc == pytest.approx(expected)
    assert roc.bootstrap_roc(classes, [soft[:, :2]], 5).auc == pytest.approx(
        roc.matched_auc(classes, soft[:, :2])
    )


def test_interval_and_null_match_their_formulas():
    classes, soft = noisy(400, 2, 0, strength=0)
    deviation = np.sqrt(401 / (12 * 200 * 200))  # of Mann and Whitney's statistic, under the null
    found = roc.bootstrap_roc(classes, [soft], 1000)
    assert found.high - found.low == pytest.approx(2 * 1.96 * deviation, rel=0.15)
    assert np.trapezoid(found.curve[0], roc.GRID) == pytest.approx(found.auc, abs=0.01)
    mean, high = roc.null_auc(classes, [soft], 1000)
    assert mean - 0.5 == pytest.approx(deviation * np.sqrt(2 / np.pi), rel=0.1)
    assert high - 0.5 == pytest.approx(1.96 * deviation, rel=0.1)


def test_trials_are_averaged_and_unlabelled_data_get_no_auc():
    truth = np.array(list("aabb"))
    perfect, blind = np.eye(2)[[1, 1, 0, 0]], np.eye(2)[[0, 1, 0, 1]]
    fits = [Fit("dtc", soft, soft.argmax(axis=1)) for soft in (perfect, blind)]
    row, _ = score_trials(truth, fits, 20, 20)
    assert (row["auc"], row["auc_hard"], row["ari"]) == pytest.approx((0.75, 0.75, 0.25))
    row, curve = score_trials(None, fits, 20, 20)
    assert curve is None and np.isnan(row["auc"]) and row["trial_ari"] == pytest.approx(-0.5)


def table(dtc_auc):
    rows = [
        ("dtc", "CID", dtc_auc, 0.8),
        ("hierarchical", "CID", 0.7, 0.6),
        ("kshape", "", 0.75, None),
    ]
    frame = pd.DataFrame(rows, columns=["method", "metric", "auc", "published_auc"])
    about = {
        "n": 9,
        "length": 24,
        "ratio": 1,
        "pool": 4,
        "null_high": 0.6,
        "left_out": "",
        "auc_hard": 0.5,
    }
    frame = frame.assign(auc_low=frame.auc - 0.1, auc_high=frame.auc + 0.1, **about)
    return pd.concat([frame.assign(dataset=name, name=name) for name in "ABCDEF"])


@pytest.mark.parametrize(
    ("auc", "gain", "hits", "expected"),
    [
        (0.81, 0.05, (0.9, 0.2), [True, True, True, True, True, None, True]),
        (0.6, -0.01, None, [False, True, False, False, False, None, None]),
    ],
)
def test_verdicts_follow_the_data(auc, gain, hits, expected):
    ablation = pd.DataFrame({"dataset": list("ABCDEF"), "auc_gain": gain * np.arange(1, 7)})
    assert [verdict.holds for verdict in claims.verdicts(table(auc), ablation, hits)] == expected


def test_table_1_sets_ours_beside_the_published():
    wide = wide_table(table(0.81))
    assert wide.iloc[0].tolist() == [
        "A",
        "9",
        "24",
        "1.00",
        "4",
        "0.81 (0.80)",
        "0.70 (0.60)",
        "0.75",
        "0.60",
    ]
    assert wide.iloc[-1, 0] == "Mean of 6 UCR sets"


def test_names_stay_text():
    names = pd.DataFrame({"name": [r"R&D_5% \input{x} <b>|"]})
    assert r"R\&D\_5\% \textbackslash{}input\{x\}" in latex(names, "")
    assert r"\<b\>\|" in markdown(names)


def test_hit_rate_by_hand():
    events = np.array([[[10, 2]], [[50, 2]], [[np.nan, np.nan]]])
    assert heatmaps.hit_rate(np.eye(100)[[13, 55, 0]], events) == pytest.approx((0.5, 0.09))


def test_paired_tests_by_hand():
    ours = np.linspace(0.5, 0.9, 6)
    ari = pd.DataFrame({"multiscale": ours, "worse": ours * 0.9, "same": [*ours[:5], np.nan]})
    tests = comparison.paired_tests(ari)
    assert tests[["sets", "wins", "ties"]].to_numpy().tolist() == [[6, 6, 0], [5, 0, 5]]
    assert tests.p_holm.tolist() == pytest.approx([2 * 2 / 2**6, 1])
    assert list(comparison.complete_block(ari)) == ["multiscale", "worse"]
