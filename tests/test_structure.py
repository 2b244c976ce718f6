"""What the default notices, and the groupings that it offers. All the series are simulated."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lombscargle
from sklearn.metrics import adjusted_rand_score as ari

from dtc import DTC, InputError, windows
from dtc.data.inputs import as_dataset
from dtc.data.series import z_normalize
from dtc.features.cycles import Cycle
from dtc.features.uneven import strongest_period
from dtc.recipes.multiscale import structure
from tests import structured
from tests.simulated import waves


@pytest.mark.parametrize(
    ("simulate", "by"),
    [
        (structured.kinds_of_day, "recurring"),
        (structured.lasting_change, "overall"),
        (structured.long_spells, "overall"),
        (structured.meters, "cycle"),
        (structured.shops, "cycle"),
        (structured.seasons, "cycle"),
        (structured.trends_under_a_cycle, "overall"),
        (structured.stars, "period"),
        (structured.visits, "samples"),
        (structured.prices, "changes"),
        (structured.levels, "level"),
        (structured.shapes_at_any_level, "overall"),
    ],
)
def test_the_default_finds_the_groups_and_a_saved_model_keeps_them(simulate, by, tmp_path):
    X, truth = simulate(7)
    X = as_dataset(X)
    model = DTC(len(set(truth))).fit(X)
    assert model.by_ == by
    assert ari(truth, model.labels_) > 0.75
    model.save(tmp_path / "model.dtc")
    loaded = DTC.load(tmp_path / "model.dtc")
    np.testing.assert_array_equal(loaded.predict(X), model.labels_)
    np.testing.assert_equal(loaded.groupings_, model.groupings_)
    assert next(iter(loaded.groupings_)) == by
    heat = loaded.heatmap(X.take(slice(3)))
    assert heat.shape == (3, X.values.shape[2]) and np.isfinite(heat).any(axis=1).all()


def test_a_day_is_labelled_alone_and_whatever_its_date():
    days, _ = structured.kinds_of_day(0)
    model = DTC(2).fit(days)
    new, truth = structured.kinds_of_day(1)
    assert ari(truth, model.predict(new)) > 0.9
    alone = [model.predict(new.values[row : row + 1])[0] for row in range(8)]
    np.testing.assert_array_equal(alone, model.predict(new)[:8])
    shuffled = np.random.default_rng(0).permutation(len(days))
    assert ari(model.labels_[shuffled], DTC(2).fit(days.take(shuffled)).labels_) == 1
    later = replace(days, starts=days.starts + np.timedelta64(3, "D"))
    np.testing.assert_array_equal(DTC(2).fit(later).labels_, model.labels_)


def test_a_table_with_a_row_for_each_date_is_windows_too():
    days, truth = structured.kinds_of_day(0, n=200)
    table = pd.DataFrame(days.values[:, 0], pd.Index(days.ids, name="date"))
    assert ari(truth, DTC(2).fit_predict(table)) > 0.9


def test_states_that_last_for_many_windows_are_not_taken_for_drift():
    random, state = np.random.default_rng(0), np.arange(300) // 25 % 3
    shaking = random.normal(0, 1, (300, 24)) * (state == 2)[:, None]
    days = (state == 1)[:, None] * 3 * structured.bump(12, 3) + shaking
    days = days + random.normal(0, 0.2, shaking.shape)
    model = DTC(3).fit(structured.as_days(days))
    assert model.by_ == "overall" and ari(state, model.labels_) > 0.9


def test_a_model_of_cycles_labels_any_number_of_them_from_any_hour():
    meters, truth = structured.meters(0)
    model = DTC(3).fit(meters)
    for days, start in ((21, "2021-06-02 13:00"), (70, "2022-01-01")):
        new, _ = structured.meters(1, days=days, start=start)
        assert ari([*truth, *truth], [*model.labels_, *model.predict(new)]) > 0.9
    with pytest.raises(InputError, match="under half of the cycle"):
        model.predict(meters[:8].add_prefix("m"))


def test_a_meter_that_starts_late_cuts_no_other_short():
    meters, truth = structured.meters(0, days=14)
    meters.iloc[:100, :10] = meters.iloc[:-48, 10] = meters.iloc[:-9, 11] = np.nan
    with pytest.warns(UserWarning, match="'s11' .under half of the cycle"):
        model = DTC(3).fit(meters)
        np.testing.assert_array_equal(model.predict(meters), model.labels_)
    assert ari(np.delete(truth, 11), np.delete(model.labels_, 11)) > 0.9


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_drift_is_removed_in_any_unit(unit):
    days, truth = structured.kinds_of_day(0, n=200)
    assert ari(truth, DTC(2, by="recurring").fit_predict(days.values * unit)) > 0.9


def test_a_typical_cycle_is_the_mean_at_each_hour():
    meters, _ = structured.meters(0, n=6)
    meters.iloc[5:40, 0] = np.nan
    dataset = as_dataset(meters)
    hourly = meters.groupby(meters.index.hour).mean()
    np.testing.assert_allclose(
        Cycle.find(dataset, True)(dataset)[:, 0] ** 2, (hourly / hourly.mean()).T
    )


def test_a_cycle_is_found_without_a_clock_and_refused_without_two():
    meters, truth = structured.meters(0)
    model = DTC(3).fit(meters.to_numpy().T)
    assert (model.summary_.name, ari(truth, model.labels_)) == ("24 steps", 1)
    with pytest.raises(InputError, match="two days"):
        DTC(2, by="cycle").fit(meters[:30])


@pytest.mark.parametrize("period", [0.37, 6.1, 140])
def test_the_period_is_that_of_lomb_and_scargle(period):
    random = np.random.default_rng(0)
    times = np.sort(random.uniform(0, 1000, 150))
    values = np.sin(2 * np.pi * times / period) + random.normal(0, 0.5, 150)
    frequencies = np.arange(1, 16000) / 4000
    best = frequencies[lombscargle(times, values, 2 * np.pi * frequencies).argmax()]
    assert 1 / strongest_period(times, values) == pytest.approx(best, abs=4e-4)


def test_times_on_a_grid_give_no_period_under_two_steps():
    times = np.sort(np.random.default_rng(0).choice(900, 200, replace=False)).astype(float)
    assert strongest_period(times, np.sin(times)) == pytest.approx(2 * np.pi, rel=0.01)


@pytest.mark.parametrize(
    ("count", "value"),
    [
        (8, lambda t, group, own: t / 100 * (10 + 5 * group + own)),
        (80, lambda t, group, own: np.sin(20 * t / np.exp(0.4 * group + 0.08 * own) + 9 * own)),
    ],
)
def test_uneven_series_that_differ_a_little_in_growth_or_in_period(count, value):
    random, truth = np.random.default_rng(0), np.arange(60) % 2
    times = np.sort(random.uniform(0, 100, (60, count)))
    values = value(times, truth[:, None], random.normal(size=(60, 1)))
    values += random.normal(0, 0.2, times.shape)
    assert (
        ari(truth, DTC(2).fit_predict(structured.long_table(zip(times, values, strict=True)))) > 0.8
    )


def test_the_number_of_visits_makes_no_groups():
    random = np.random.default_rng(0)
    counts = np.tile([12, 80], 40)
    pairs = [(np.sort(random.uniform(0, 100, n)), random.normal(size=n)) for n in counts]
    assert ari(counts, DTC(2).fit_predict(structured.long_table(pairs))) < 0.1


@pytest.mark.parametrize("length", [40, 48, 96, 144, 288])
@pytest.mark.parametrize("noise", [0.1, 0.3])
def test_noisy_waves_are_taken_for_neither_prices_nor_days(length, noise):
    dataset = as_dataset(waves([40, 40], length, noise)[0])
    assert structure.ranked("auto", dataset, True, None)[0] == "overall"


@pytest.mark.parametrize("blank", [slice(90, 110), slice(3, None, 10)])
def test_clusters_do_not_follow_an_outage(blank):
    series = 3 * np.sin(np.arange(200) / 9) + np.random.default_rng(0).normal(size=(80, 200))
    series[::2, blank] = np.nan
    model = DTC(2).fit(series)
    assert ari(np.arange(80) % 2, model.labels_) < 0.2
    assert not model.stability_.has_groups
    np.testing.assert_array_equal(model.predict(series), model.labels_)


def test_each_grouping_is_what_its_name_gives_and_they_differ():
    X, _ = structured.levels(0)
    model = DTC(4).fit(X)
    offered = pd.DataFrame(pickle.loads(pickle.dumps(model)).groupings_)
    assert offered.shape[1] == 3 and (offered.iloc[:, 0] == model.labels_).all()
    for by in offered:
        np.testing.assert_array_equal(DTC(4, by=by).fit_predict(X), offered[by])
    assert (offered.corr(ari).to_numpy()[np.triu_indices(3, 1)] < 0.6).all()


def test_groupings_are_not_taken_from_series_that_were_changed_since(tmp_path):
    series, _ = waves([20, 20])
    model = DTC(2).fit(series)
    series *= 2
    with pytest.warns(UserWarning, match="changed after the fit"):
        model.save(tmp_path / "model.dtc")
    assert list(DTC.load(tmp_path / "model.dtc").groupings_) == [model.by_]


@pytest.mark.parametrize("days", [365, 1096])
def test_a_grids_working_days_are_not_sliced_when_k_is_chosen(shared, days):
    load = windows(shared / "field/vic_electricity.csv", "1d", value_columns="Demand")
    weekend = pd.to_datetime(load.ids[:days]).dayofweek >= 5
    assert ari(weekend, DTC("auto").fit_predict(load.take(slice(days)))) > 0.8


def test_days_that_share_a_course_are_not_taken_for_prices(shared):
    load = windows(shared / "field/Steel_industry_data.csv", "1d", value_columns="Usage_kWh")
    assert DTC("auto").fit(load.take(slice(45))).by_ == "overall"


@pytest.mark.parametrize("wander", [0.5, 4])
def test_groups_that_differ_in_level_alone_are_found_however_each_series_wanders(wander):
    random, truth = np.random.default_rng(0), np.arange(300) % 2
    walks = z_normalize(random.normal(size=(300, 48)).cumsum(axis=1))
    series = (4.5 * truth + random.normal(size=300))[:, None] + wander * walks
    model = DTC(2).fit(series)
    assert model.by_ == "level" and ari(truth, model.labels_) > 0.8
