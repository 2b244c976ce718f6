import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import dtc.states.estimator
from dtc import States
from dtc.errors import InputError
from dtc.states import profile
from dtc.states.blocks import run_edges
from dtc.states.division import without_slivers
from dtc.states.switches import viterbi
from tests.conftest import ROOT
from workflow.study.data.recordings import read_collection
from workflow.study.scoring.states import covering, state_scores
from workflow.study.speed.simulated import five_states

KINDS = ("level", "spread", "rhythm", "shape")


def simulated(kind, visits, length=500, seed=0):
    truth = np.repeat(visits, length)
    noise = np.random.default_rng(seed).normal(size=len(truth))
    cycles = np.arange(len(truth)) / 40
    shapes = [np.sin(2 * np.pi * cycles), cycles % 1 * 2.4 - 1.2, np.sin(np.pi * cycles) ** 8 * 2]
    x = {
        "level": 3 * truth + noise,
        "spread": 3.0**truth * noise,
        "rhythm": np.sin(np.cumsum(2 * np.pi / np.array([40, 22, 11])[truth])) + 0.2 * noise,
        "shape": np.choose(truth, shapes) + 0.1 * noise,
    }[kind]
    return x, truth


def timed(x, step="1s"):
    return pd.Series(x, pd.date_range("2024-03-01", periods=len(x), freq=step), name="flow")


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_change_is_found_and_found_again(kind):
    x, truth = simulated(kind, [0, 1, 2, 0, 1])
    model = States().fit(x)
    assert model.segments_["state"].tolist() == [0, 1, 2, 0, 1]
    assert (model.labels_ == truth).mean() > 0.97
    assert np.array_equal(model.predict(x), model.labels_)
    for state, (first, last) in enumerate(model.typical_):
        assert (model.labels_[first : last + 1] == state).all()
    new, truth = simulated(kind, [2, 0, 2, 1], length=400, seed=1)
    assert (model.predict(new) == truth).mean() > 0.95


@pytest.mark.parametrize("steps", [800, 9000])
def test_one_regime_is_one_state(steps):
    random, t = np.random.default_rng(0), np.arange(steps)
    noise = random.normal(size=steps)
    regimes = {
        "noise": random.normal(size=(steps, 3)),
        "red noise": lfilter([1], [1, -0.8], noise),
        "heavy tails": random.standard_t(2, steps),
        "sine": np.sin(t / 7),
        "slow sine": np.sin(t / steps * 50) + 0.05 * noise,
        "sparse counts": random.poisson(0.01, steps),
        "coin tosses": random.integers(2, size=steps),
        "rounded ramp": np.round(8 * t / steps),
        "random walk": noise.cumsum(),
        "trend": 5 * t / steps + noise,
        "constant": np.full(steps, 0.1),
    }
    found = {name: States().fit(x).n_states_ for name, x in regimes.items()}
    assert found == dict.fromkeys(regimes, 1)


def test_many_brief_visits_are_told_apart():
    x, truth = simulated("shape", [0, 1, 2, 1] * 5, length=400)
    assert adjusted_rand_score(truth, States().fit_predict(x)) > 0.9
    x, truth = five_states(120_000, 40)
    model = States().fit(x)
    assert model.n_states_ == 5 and adjusted_rand_score(truth, model.labels_) > 0.95


def test_units_offsets_and_a_wild_value_change_little():
    x, truth = simulated("level", [0, 1, 0])
    for other in (x * 1e-12, x + 1e9, np.where(np.arange(len(x)) == 200, 1e30, x)):
        assert (States().fit_predict(other) == truth).mean() > 0.99


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_more_states_divide_fewer(count):
    x = simulated("rhythm", [0, 1, 2, 0])[0]
    labels, finer = States(count).fit_predict(x), States(count + 1).fit_predict(x)
    assert list(dict.fromkeys(labels)) == list(range(count))
    assert len(set(zip(labels, finer, strict=True))) == count + 1


def test_states_that_cannot_be_told_apart_are_not_invented():
    with pytest.warns(UserWarning, match="only 1 of 3"):
        assert not States(3).fit_predict(np.ones(500)).any()


def test_no_segment_is_shorter_than_asked():
    x = timed(simulated("level", [0] * 5 + [1] + [0] * 4 + [1] * 6, length=150)[0])
    assert len(States().fit(x).segments_) == 4
    for duration in (300, "5min", pd.Timedelta(minutes=5)):
        assert States(min_duration=duration).fit(x).segments_["state"].tolist() == [0, 1]
    brief, truth = simulated("level", [0, 0, 0, 1] * 3 + [0] * 60, length=25)
    assert (States(min_duration=20).fit_predict(brief + 5 * truth) == truth).mean() > 0.99
    with pytest.raises(InputError, match="in steps"):
        States(min_duration="5min").fit(x.to_numpy())


def test_gaps_are_not_states():
    x = timed(simulated("rhythm", [0] * 6)[0])
    holed = x.mask((np.arange(len(x)) // 700 == 1) | (np.arange(len(x)) % 37 == 0))
    for recording in (holed, holed.dropna(), holed.to_numpy(), pd.DataFrame({"a": x, "b": holed})):
        labels = States().fit_predict(recording)
        assert labels.shape == (len(recording),) and not labels.any()


def test_a_change_in_a_gap_is_put_there_and_no_segment_is_mostly_gap():
    x = timed(simulated("spread", [0, 1, 1])[0])
    x.index += pd.to_timedelta(np.repeat([0, 1, 30], 500), "D")
    table = States().fit(x).segments_
    assert table["state"].tolist() == [0, 1, 1]
    assert table["start"].tolist() == x.index[::500].tolist()
    assert table["end"].tolist() == x.index[499::500].tolist()


def test_a_blank_channel_hides_nothing():
    x, truth = simulated("level", [0, 1, 0])
    frame = pd.DataFrame({"a": x, "b": np.where(np.arange(len(x)) < 300, x, np.nan)})
    assert (States().fit_predict(frame) == truth).mean() > 0.99
    for dead in (np.nan, -9999.0):
        assert ((model := States()).fit_predict(frame.assign(b=dead)) == truth).mean() > 0.99
        assert len(model.result(frame.assign(b=dead)).states) == 2
    with pytest.warns(UserWarning, match="none of the known states"):
        assert (States().fit(frame).predict(frame.assign(a=np.nan)) == -1).all()
    assert (
        States().fit_predict(frame.assign(b=np.where(truth, np.nan, 0.0))) == truth
    ).mean() > 0.99


def test_rows_keep_their_states_in_any_order_and_columns_go_by_name():
    x = timed(simulated("level", [0, 1, 0])[0])
    frame = pd.DataFrame({"a": x, "b": simulated("level", [0] * 3, seed=1)[0]})
    model, order = States().fit(frame), np.random.default_rng(0).permutation(len(x))
    assert np.array_equal(States().fit_predict(frame.iloc[order]), model.labels_[order])
    assert np.array_equal(model.predict(frame[["b", "a"]].iloc[order]), model.labels_[order])


@pytest.mark.parametrize("zone", [None, "+03:00", "Europe/Oslo"])
def test_a_saved_model_is_whole(tmp_path, zone):
    x = timed(simulated("shape", [0, 1, 0])[0]).tz_localize(zone)
    model = States(min_duration=pd.Timedelta("90s")).fit(x)
    model.save(tmp_path / "model.dtc")
    for again in (States.load(tmp_path / "model.dtc"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(again.predict(x), model.labels_)
        assert np.array_equal(again.labels_, model.labels_)
        assert np.array_equal(clone(again).fit_predict(x), model.labels_)
        pd.testing.assert_frame_equal(again.segments_, model.segments_)
        assert again.segments_["start"][0].isoformat() == x.index[0].isoformat()


def test_bad_input_is_refused_with_its_cause():
    x = timed(simulated("level", [0, 1])[0])
    model = States().fit(x)
    for bad, cause in [
        (x[:5], "5 step"),
        (np.ones((100, 2)), "channel"),
        (timed(x.to_numpy(), "1min"), "every 60 s"),
        (np.r_[x, np.inf], "infinit"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.predict(bad)
    with pytest.raises(InputError, match="a row is a step"):
        States().fit(np.ones((3, 1000)))
    for count in (0, 5000, 2.5, "many", None):
        with pytest.raises(InputError, match="from 1 to 1,000"):
            States(count).fit(x)


@pytest.mark.parametrize("seed", range(12))
def test_any_small_recording_gets_consistent_states(seed):
    random = np.random.default_rng(seed)
    steps, least = int(random.integers(16, 300)), [None, 1, 7][seed % 3]
    x = random.normal(size=(steps, seed % 4 + 1)).cumsum(axis=0).round(seed % 2)
    model = States(min_duration=least, random_state=seed).fit(x)
    assert list(dict.fromkeys(model.labels_)) == list(range(model.n_states_))
    assert np.diff(run_edges(model.labels_)).min() >= (least or 1)
    assert np.array_equal(model.predict(x), model.labels_)


def stepping(seed=0):
    """Unit noise with a step of 5 every 1,000 of 4,000 samples."""
    truth = np.arange(4000) // 1000 % 2
    return 5 * truth + np.random.default_rng(seed).normal(size=4000), truth


def switching(steps, usual, seed=0):
    """Two states, whose visits last four steps or more."""
    lengths = 4 + np.random.default_rng(seed).exponential(usual - 4, steps).astype(int)
    return (np.arange(steps) % 2).repeat(lengths)[:steps]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", ["fills", "run of fills", "spikes", "cycle", "drift", "rounding"])
def test_a_logs_faults_do_not_hide_its_steps(fault, seed):
    (x, truth), t = stepping(seed), np.arange(4000)
    some = np.isin(t, np.random.default_rng(seed).choice(4000, 20))
    x = {
        "fills": np.where(some, -9999, x),
        "run of fills": np.where(t // 20 == 77, -9999, x),
        "spikes": np.where(some, 850, x),
        "cycle": x + 3 * np.sin(2 * np.pi * t / 288),
        "drift": x + (3, 8, -20)[seed] * t / 4000,
        "rounding": 3 * np.round(x / 3),
    }[fault]
    assert (States().fit_predict(x) == truth).mean() > 0.995


def test_a_level_that_switches_is_a_state_on_any_time_scale():
    truths = {
        "brief": switching(3000, 7),
        "clockwork": np.arange(4000) // 40 % 2,
        "brief and long": np.r_[switching(500, 8), np.repeat([0, 1, 0], 8000)],
        "one brief visit": np.repeat([0, 1, 0, 1, 0], [1500, 6, 1500, 1500, 500]),
    }
    for name, truth in truths.items():
        labels = States().fit_predict(10 * truth + np.random.default_rng(0).normal(size=len(truth)))
        assert (labels == truth).mean() > 0.9997, name


def test_a_staircase_that_repeats_is_not_taken_for_a_cycle():
    truth = np.tile(np.repeat([0, 1, 2, 1], [130, 60, 130, 60]), 12)
    x = 4.7 * truth + 0.05 * np.random.default_rng(0).normal(size=len(truth))
    assert np.array_equal(States().fit_predict(x), truth)


def test_near_levels_are_told_apart_beside_a_far_one():
    truth = np.arange(6000) // 1000 % 3
    x = np.array([0, 50, 2000])[truth] + np.random.default_rng(0).normal(size=6000)
    assert np.array_equal(States().fit_predict(x), truth)


def test_a_rhythm_is_found_in_two_channels_of_sixteen():
    x, (wave, truth) = (
        np.random.default_rng(1).normal(size=(2000, 16)),
        simulated("rhythm", [0, 2] * 2),
    )
    x[:, [3, 11]] = wave[:, None]
    assert adjusted_rand_score(truth, States().fit_predict(x)) > 0.9


def test_a_logger_that_slows_down_changes_no_state():
    seconds = np.r_[np.arange(3000), np.arange(3000, 12000, 3)]
    x = np.sin(seconds / 9) ** 3 + 0.1 * np.random.default_rng(0).normal(size=6000)
    x = pd.Series(x, pd.to_datetime(seconds, unit="s"))
    assert States().fit(x).n_states_ == 1
    truth = seconds // 1300 % 2
    assert np.array_equal((model := States()).fit_predict(x + 5 * truth), truth)
    assert np.array_equal(model.predict((x + 5 * truth)[3000:]), truth[3000:])


def wandering_pulse(seed):
    random, truth = np.random.default_rng(seed), np.repeat([0, 1], [5000, 4000])
    rate, gain, base = 40 * gaussian_filter1d(random.normal(size=(3, len(truth))), 450)
    phase = np.cumsum(np.exp(0.04 * rate) / 50) % 1
    beat, echo = (np.exp(-(((phase - at) / 0.05) ** 2)) for at in (0.3, 0.55))
    x = np.exp(0.1 * gain) * (beat + (0.6 - 0.4 * truth) * echo) + 0.1 * base
    return x + 0.03 * random.normal(size=len(truth)), truth


def test_a_pulse_that_wanders_is_cut_where_its_shape_changes_and_seldom_elsewhere():
    found = [States().fit(wandering_pulse(seed)[0]).segments_ for seed in range(6)]
    assert all(np.abs(one["start"] - 5000).min() < 100 for one in found)
    assert np.mean([len(one) for one in found]) < 3


def test_a_long_random_walk_is_one_state():
    assert States().fit(np.random.default_rng(0).normal(size=100_000).cumsum()).n_states_ == 1


@pytest.mark.parametrize("kind", KINDS)
def test_predict_says_none_of_these(kind):
    x = simulated(kind, [0, 1, 0, 1])[0]
    model = States().fit(x)
    for unlike in (0 * x, 1000 * x, x / 1000 + 50):
        with pytest.warns(UserWarning, match="none of the known states"):
            assert (model.predict(unlike) == -1).mean() > 0.95
    new, truth = simulated(kind, [1, 0, 1], seed=1)
    new[600:900], truth[600:900] = new[599], -1  # a sensor sticks
    with pytest.warns(UserWarning, match="labelled -1"):
        assert (model.predict(new) == truth).mean() > 0.9


def test_a_format_2_model_can_be_saved_again(tmp_path):
    expected = np.load(ROOT / "tests/models/format2-expected.npz")
    States.load(ROOT / "tests/models/format2-states.dtc").save(tmp_path / "again.dtc")
    found = States.load(tmp_path / "again.dtc").predict(expected["recording"])
    assert np.array_equal(found, expected["states"])


def exemptions(_):
    short = "its 15 rows or fewer are too short a recording"
    flat = "one row of values is a recording of one channel"
    return {
        "check_clustering": "shuffled rows have no states",
        "check_methods_subset_invariance": "a step's state depends on the steps around it",
        "check_methods_sample_order_invariance": "the order of the rows is time",
        "check_fit1d": flat,
        "check_fit2d_predict1d": flat,
    } | dict.fromkeys(
        ["check_n_features_in_after_fitting", "check_fit2d_1sample", "check_fit2d_1feature"], short
    )


@parametrize_with_checks([States()], expected_failed_checks=exemptions)
def test_scikit_learn(estimator, check):
    check(estimator)


def test_the_docstring_example():
    assert doctest.testmod(dtc.states.estimator) == (0, 4)


def test_profiles_do_not_depend_on_chunks_or_blocks(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2, 700)).astype(np.float32)
    profiler = profile.Profiler.fit(x, np.random.default_rng(0))
    expected = profiler(x, 1).reshape(100, 7, -1).mean(axis=1)
    monkeypatch.setattr(profile, "CHUNK", 256)
    assert np.allclose(profiler(x, 7), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_finds_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    evidence, penalty = random.normal(size=10), 2 * random.random()
    paths = np.indices([2] * 10).reshape(10, -1).T
    best = paths[np.argmax(paths @ evidence - penalty * (np.diff(paths) != 0).sum(axis=1))]
    assert np.array_equal(viterbi(evidence, penalty), best)


def test_a_sliver_joins_its_neighbours_but_not_over_a_wall():
    sides = np.array([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0], bool)
    assert not without_slivers(sides, 3).any()
    assert np.flatnonzero(without_slivers(sides, 3, np.array([6, 8]))).tolist() == [6, 7]


def test_covering_by_hand():
    truth, found = np.repeat([0, 1], [6, 4]), np.repeat([0, 1, 0], [3, 5, 2])
    assert covering(truth, found) == pytest.approx((6 * 3 / 6 + 4 * 2 / 4) / 10)


def test_real_recordings(shared):
    for collection, name in [("TSSB", "Plane"), ("SKAB", "SKAB_other_5"), ("MoCap", "amc_86_07")]:
        recordings = read_collection(shared / "states" / f"{collection}.npz")
        one = next(one for one in recordings if one.name == name)
        assert state_scores(one.states, States().fit_predict(one.x))["ari"] > 0.8, name


def test_one_brief_burst_in_a_long_recording_is_found():
    x, truth = simulated("spread", [0] * 60 + [1] + [0] * 40, length=200)
    assert adjusted_rand_score(truth, States().fit_predict(x)) > 0.9


def test_steps_between_arbitrary_levels_are_found():
    random, truth = np.random.default_rng(0), np.arange(20).repeat(400)
    x = random.permutation(20)[truth] * 1.5 + random.normal(size=len(truth))
    assert covering(truth, States().fit_predict(x)) > 0.8


def test_real_logs(shared):
    for collection, least in [("battery", 0.9), ("factory", 0.8), ("office", 0.8)]:
        one = list(read_collection(shared / "logs" / f"{collection}.npz"))[1]
        assert adjusted_rand_score(one.states, States().fit_predict(one.x)) > least, one.name
    usage = pd.read_csv(shared / "field" / "Steel_industry_data.csv")["Usage_kWh"].to_numpy()
    assert adjusted_rand_score(usage > 30, States().fit_predict(usage)) > 0.8
