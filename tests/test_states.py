import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from dtc import States
from dtc.errors import InputError
from dtc.states import profile
from dtc.states.blocks import Means, run_edges
from dtc.states.labelling import Known, absorb, label
from workflow.study.data.recordings import read_collection
from workflow.study.scoring.states import covering, state_scores
from workflow.study.speed.simulated import five_states

KINDS = ("level", "spread", "rhythm", "shape")


def simulated(kind, visits, length=500, seed=0):
    truth = np.repeat(visits, length)
    noise = np.random.default_rng(seed).normal(size=len(truth))
    cycles = np.arange(len(truth)) / 40
    shapes = [np.sin(2 * np.pi * cycles), cycles % 1 * 2.4 - 1.2, (cycles % 1 < 0.5) * 1.4 - 0.7]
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
        "square wave": (t % 160 < 80) + 0.05 * noise,
        "trend": 5 * t / steps + noise,
        "constant": np.full(steps, 0.1),
    }
    found = {name: States().fit(x).n_states_ for name, x in regimes.items()}
    assert found == dict.fromkeys(regimes, 1)


def test_many_brief_visits_are_told_apart():
    x, truth = simulated("shape", [0, 1, 2, 1] * 5, length=220)
    assert adjusted_rand_score(truth, States().fit_predict(x)) > 0.9
    x, truth = five_states(120_000, 40)
    model = States().fit(x)
    assert model.n_states_ == 5 and adjusted_rand_score(truth, model.labels_) > 0.95


def test_units_offsets_and_a_wild_value_change_little():
    x, truth = simulated("level", [0, 1, 0])
    for other in (x * 1e-12, x + 1e9, np.where(np.arange(len(x)) == 200, 1e30, x)):
        assert (States().fit_predict(other) == truth).mean() > 0.99


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_the_number_of_states_can_be_given(count):
    labels = States(count).fit_predict(simulated("rhythm", [0, 1, 2, 0])[0])
    assert list(dict.fromkeys(labels)) == list(range(count))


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


def test_a_patchy_channel_is_left_out_by_name():
    x, truth = simulated("level", [0, 1, 0])
    frame = pd.DataFrame({"a": x, "b": np.where(np.arange(len(x)) < 300, x, np.nan)})
    with pytest.warns(UserWarning, match="'b'"):
        assert (States().fit_predict(frame) == truth).mean() > 0.99


def test_rows_keep_their_states_in_any_order_and_columns_go_by_name():
    x = timed(simulated("level", [0, 1, 0])[0])
    frame = pd.DataFrame({"a": x, "b": simulated("level", [0] * 3, seed=1)[0]})
    model, order = States().fit(frame), np.random.default_rng(0).permutation(len(x))
    assert np.array_equal(States().fit_predict(frame.iloc[order]), model.labels_[order])
    assert np.array_equal(model.predict(frame[["b", "a"]].iloc[order]), model.labels_[order])


def test_a_saved_model_is_whole(tmp_path):
    x = timed(simulated("shape", [0, 1, 0])[0])
    model = States(min_duration=pd.Timedelta("90s")).fit(x)
    model.save(tmp_path / "model.dtc")
    for again in (States.load(tmp_path / "model.dtc"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(again.predict(x), model.labels_)
        assert np.array_equal(again.labels_, model.labels_)
        assert np.array_equal(clone(again).fit_predict(x), model.labels_)
        pd.testing.assert_frame_equal(again.segments_, model.segments_)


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


@pytest.mark.parametrize("seed", range(12))
def test_any_small_recording_gets_consistent_states(seed):
    random = np.random.default_rng(seed)
    steps, least = int(random.integers(16, 300)), [None, 1, 7][seed % 3]
    x = random.normal(size=(steps, seed % 4 + 1)).cumsum(axis=0).round(seed % 2)
    model = States(min_duration=least, random_state=seed).fit(x)
    assert list(dict.fromkeys(model.labels_)) == list(range(model.n_states_))
    assert np.diff(run_edges(model.labels_)).min() >= (least or 1)
    assert np.array_equal(model.predict(x), model.labels_)


def test_profiles_do_not_depend_on_chunks_or_blocks(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2, 700)).astype(np.float32)
    profiler = profile.Profiler(2)
    profiler.fit(x, 0)
    expected = profiler(x, 1).reshape(100, 7, -1).mean(axis=1)
    monkeypatch.setattr(profile, "CHUNK", 256)
    assert np.allclose(profiler(x, 7), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_labelling_finds_the_cheapest_of_all_paths(seed):
    random = np.random.default_rng(seed)
    rows, known = random.normal(size=(7, 2)), Known(random.normal(size=(3, 2)), random.random(3))
    paths = np.indices([3] * 7).reshape(7, -1).T
    entries = np.diff(paths, prepend=-1) != 0
    costs = ((rows - known.centres[paths]) ** 2).sum(axis=(1, 2))
    best = paths[np.argmin(costs + (entries * known.tolls[paths]).sum(axis=1))]
    assert np.array_equal(label(Means(rows), known, 1), best)


def test_a_short_segment_joins_the_neighbour_most_like_it():
    centres = np.array([[0.0], [5.0], [4.0]])
    labels = absorb(np.array([0, 4, 5, 9, 10, 13]), np.array([0, 2, 1, 0, 1]), centres, 3)
    assert labels.tolist() == [0] * 4 + [1] * 9


def test_covering_by_hand():
    truth, found = np.repeat([0, 1], [6, 4]), np.repeat([0, 1, 0], [3, 5, 2])
    assert covering(truth, found) == pytest.approx((6 * 3 / 6 + 4 * 2 / 4) / 10)


def test_real_recordings(shared):
    for collection, name in [("TSSB", "Plane"), ("SKAB", "SKAB_other_5"), ("MoCap", "amc_86_10")]:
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
