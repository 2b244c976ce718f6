import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from dtc import recipes
from dtc.report.contrast import best_run, excess
from dtc.report.rhythm import periods
from dtc.report.sketches import band_edges, coded, sketch
from dtc.report.summary import LIKENESSES
from dtc.report.wording import numbers, percent
from tests.report.samples import groups, noise, summary_of

HOURS = np.arange(24).astype("m8[h]").astype("m8[ns]")


def figures(sentence):
    return [float(text) for text in re.findall(r"\d+\.?\d*", sentence.split(". ")[0])]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("aspect", ["level", "size", "timing", "texture"])
def test_the_aspect_that_made_the_groups_is_the_one_named(aspect, seed):
    assert summary_of(*groups(aspect, seed)).follows == aspect


@pytest.mark.parametrize("seed", range(5))
def test_random_groups_get_no_story(seed):
    columns = {"site": np.arange(120) % 4, "height": noise(120)}
    clusters = (noise(120, seed=seed + 2) > 0).astype(int)
    summary = summary_of(groups("level")[0], clusters, attributes=columns)
    assert summary.title == "By no plain measure"
    assert all(one.sentence.startswith("No plain") and not one.matches for one in summary.profiles)


def test_a_cluster_is_explained_by_what_was_compared():
    values, clusters = groups("changes")
    values += 100 * clusters[:, None, None]
    assert summary_of(values, clusters).profiles[1].sentence.startswith("Their mean is higher")
    for by in ("curve", "pattern", "changes"):
        assert "Their mean" not in summary_of(values, clusters, by).profiles[1].sentence
    assert summary_of(values, clusters, "changes").profiles[1].sentence.startswith("They move")


@pytest.mark.parametrize("seed", range(5))
def test_the_gap_is_that_of_the_best_range(seed):
    random = np.random.default_rng(seed)
    inside = np.arange(50) < 20
    codes = random.integers(0, 6, 50) + 3 * inside
    gains = excess(codes, inside, 9)
    assert np.abs(gains.cumsum()).max() == pytest.approx(ks_2samp(codes[:20], codes[20:])[0])
    for circular in (False, True):
        gains = np.roll(gains, 3)
        runs = [
            np.arange(a, a + n) for a in range(9) for n in range(1, 9) if circular or a + n <= 9
        ]
        best = max(gains[run % 9].sum() for run in runs)
        assert gains[best_run(gains, circular)].sum() == pytest.approx(best)


def test_series_of_unequal_length_are_measured_unstretched():
    values, clusters = (
        noise(60, 1, 400) * (1 + np.arange(60) % 2 * 3)[:, None, None],
        np.arange(60) % 2,
    )
    for row, length in enumerate(np.random.default_rng(0).integers(100, 400, 60)):
        values[row, :, length:] = np.nan
    frame = pd.DataFrame(values[:, 0])
    ranges = (frame.max(axis=1) - frame.min(axis=1)).groupby(clusters).median()
    sentence = summary_of(values, clusters).profiles[0].sentence
    assert sentence.startswith("Their range is smaller")
    assert figures(sentence) == pytest.approx(ranges.tolist(), rel=0.005)


def test_growth_is_from_the_first_value_to_the_last():
    clusters = np.arange(40) % 2
    rates = np.where(clusters, 1, -0.5)[:, None, None] + noise(40, 1, 1) / 50
    values = np.exp(rates * np.linspace(0, 1, 100) + noise(40, 1, 100) / 20)
    traits = summary_of(values, clusters, "curve")._traits(clusters == 1)
    (claim,) = (one for one in traits["timing"] if "first value" in one.text)
    growth = pd.Series(values[:, 0, -1] / values[:, 0, 0]).groupby(clusters).median()
    assert figures(claim.text) == pytest.approx(growth[::-1].tolist(), rel=0.005)


@pytest.mark.parametrize("period", [12.5, 23.7, 60])
def test_a_period_is_not_mistaken_for_its_harmonic_or_its_multiple(period):
    phase = 2 * np.pi * np.arange(400) / period
    values = np.sin(phase) + 1.5 * np.sin(2 * phase) + noise(20, 1, 400) / 3
    values[:10, :, 300:] = np.nan
    assert periods(values) == pytest.approx(period, rel=0.03)


def test_noise_and_random_walks_seldom_have_a_period():
    assert np.isnan(periods(noise(200, 1, 300))).all()
    assert np.isnan(periods(noise(200, 1, 300).cumsum(axis=2))).mean() > 0.8


def test_a_period_is_told_in_time():
    sentence = summary_of(*groups("texture"), step_seconds=60).profiles[0].sentence
    assert re.match(r"They repeat every \S+ minutes, against \S+ minutes", sentence)
    assert figures(sentence) == pytest.approx([20, 40], rel=0.02)


def test_a_sentence_names_the_channel_that_differs_among_many():
    values, clusters = noise(60, 9, 40), np.arange(60) % 2
    values[:, 7] += 5 * clusters[:, None]
    summary = summary_of(values, clusters, channels=tuple("abcdefghi"))
    assert summary.profiles[1].sentence.startswith("In h, their mean is higher")


def test_days_are_told_by_the_hours_and_weekdays_of_their_own_zone():
    days = pd.date_range("2024-03-01", periods=70, tz="Australia/Melbourne")
    weekend = (days.dayofweek >= 5).astype(int)
    values = np.exp(-((np.arange(24) - 8 - 6 * weekend[:, None, None]) ** 2) / 4) + 0.1
    fields = {"starts": days.tz_convert(None).to_numpy(), "zone": "Australia/Melbourne"}
    summary = summary_of(values, weekend, times=HOURS, window=("1d", "1d"), **fields)
    assert summary.title == "Working days and days off"
    assert "relatively high from 13:00 to 15:00" in summary.profiles[1].sentence
    assert (
        summary.profiles[1].matches == "All fall on Saturdays or Sundays, against none of the rest."
    )


def test_seasons_and_lasting_changes_are_named():
    days = pd.date_range("2021-01-01", periods=1095)
    fields = {"times": HOURS, "window": ("1d", "1d"), "starts": days.to_numpy()}
    winter = summary_of(noise(1095, 1, 24), days.month.isin([11, 12, 1, 2]).astype(int), **fields)
    assert winter.title == "By season"
    assert winter.profiles[1].matches.startswith("All fall in November to February")
    later = summary_of(noise(1095, 1, 24), (days >= "2022-03-15").astype(int), **fields)
    assert later.profiles[1].matches.startswith("All date from 2022-03-15 to 2023-12-31")


def test_windows_of_several_days_start_on_a_weekday_and_do_not_fall_on_it():
    days = pd.date_range("2021-01-01", periods=60, freq="3D")
    fields = {"window": ("3d", "3d"), "starts": days.to_numpy(), "step_seconds": 3600}
    summary = summary_of(noise(60, 1, 72), (days.dayofweek == 4).astype(int), **fields)
    assert summary.profiles[1].matches.startswith("All start on Fridays")


def test_a_typical_day_is_the_mean_at_each_local_time():
    times = pd.date_range("2024-03-20", periods=24 * 21, freq="h", tz="Europe/Oslo")
    clusters = np.arange(30) % 2
    values = 1 + 4 * np.isin(times.hour, (23, 0, 1)) * clusters[:, None] + noise(30, len(times)) / 9
    values[noise(30, len(times), seed=5) > 1.5] = np.nan
    fields = {"times": times.tz_convert(None).to_numpy(), "zone": "Europe/Oslo"}
    summary = summary_of(values[:, None], clusters, "cycle", **fields)
    frame = pd.DataFrame(values.T, times)
    typical = frame.groupby(times.hour).mean()
    np.testing.assert_allclose(summary.view.values[:, 0], typical.T)
    nightly = (
        (frame.between_time("23:00", "01:00").mean() / frame.mean()).groupby(clusters).median()
    )
    expected = f"high from 23:00 to 01:00: {nightly[1]:.0%} of their mean, against {nightly[0]:.0%}"
    assert expected in summary.profiles[1].sentence


@pytest.mark.parametrize("fields", [{"step_seconds": 3600}, {"times": np.arange(240) / 8}])
def test_a_cycle_is_counted_in_steps_where_there_is_no_clock(fields):
    values = np.sin(np.arange(240) * np.pi / 12) + noise(20, 1, 240) / 9
    view = summary_of(values, np.arange(20) % 2, **fields).view
    np.testing.assert_allclose(view.values, values.reshape(20, 1, 10, 24).mean(axis=2))


def test_series_at_uneven_times_are_folded_on_their_own_periods():
    random, clusters = np.random.default_rng(0), np.arange(20) % 2
    times, true = np.sort(random.uniform(0, 500, (20, 150))), (2.3 + 15 * clusters)[:, None]
    own = (np.sin(2 * np.pi * times / true + noise(20, 1)) + noise(20, 150) / 20)[:, None]
    grid = np.array(
        [np.interp(np.arange(0, 500.0, 5), *pair) for pair in zip(times, own[:, 0], strict=True)]
    )
    fields = {"times": np.arange(0, 500.0, 5), "sample_times": times, "sample_values": own}
    summary = summary_of(grid[:, None], clusters, "period", **fields)
    assert figures(summary.profiles[0].sentence) == pytest.approx([2.3, 17.3], rel=0.01)
    wave = -np.cos(2 * np.pi * summary.view.clock.values)
    np.testing.assert_allclose(summary.outline(summary.profiles[1])[0], wave, atol=0.15)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"attributes": {"tariff": np.array(["a", "b", "c", "b"] * 10)}}, "have tariff “b”"),
        ({"attributes": {"rooms": np.array([1.0, 4.0, 2.0, 4.0] * 10)}}, "have rooms “4”"),
        ({"ids": np.array([f"{'ns'[i % 2]}/{i}" for i in range(40)])}, "“s” as the first word"),
        ({"ids": np.array([f"{i}_{'xy'[i % 2]}" for i in range(40)])}, "“y” as the second word"),
        ({"ids": np.array([f"{'ZS'[i % 2]}{i:03}" for i in range(40)])}, "“S” as the letters in"),
    ],
)
def test_a_cluster_is_matched_with_what_the_user_knows(fields, expected):
    matches = summary_of(noise(40, 1, 20), np.arange(40) % 2, **fields).profiles[1].matches
    assert matches.startswith("All") and matches.endswith("against none of the rest.")
    assert expected in matches


def test_a_column_of_numbers_is_matched_by_its_medians():
    columns = {"Lat": np.arange(40) % 2 * 50 + np.arange(40) / 4}
    summary = summary_of(noise(40, 1, 20), np.arange(40) % 2, attributes=columns)
    assert summary.profiles[1].matches == "Their Lat is higher: 55, against 4.75 for the rest."


def test_every_likeness_has_its_words():
    assert {*LIKENESSES} == {*recipes.LIKENESSES} - {"auto"}


def test_a_rare_cluster_is_described_among_many_series():
    values, clusters = noise(20_000, 1, 20), np.minimum(np.arange(20_000)[::-1], 6) // 3
    values[clusters == 0] += 50
    assert summary_of(values, clusters).profiles[0].sentence.startswith("Their mean is higher")


def test_a_cluster_of_one_is_an_it():
    values, clusters = noise(30, 1, 20), (np.arange(30) == 0).astype(int)
    values[0] = 0
    assert "It never changes." in summary_of(values, clusters).profiles[1].sentence


def test_typical_members_are_neither_odd_nor_incomplete():
    values, clusters = groups("timing")
    values[:30] *= 3
    values[30:60, :, 100:] = values[60:90, :, ::2] = np.nan
    typical = np.concatenate([one.typical for one in summary_of(values, clusters).profiles])
    assert (typical >= 90).all()


def test_a_median_is_not_shown_for_members_out_of_step():
    assert summary_of(*groups("timing")).in_step
    assert not summary_of(*groups("texture")).in_step


def test_quartiles_agree_with_numpy():
    values = np.where(noise(41, 2, 50) > 1, np.nan, noise(41, 2, 50, seed=2))
    summary = summary_of(values, np.zeros(41, int))
    found = summary.quartiles(summary.view, 0)
    np.testing.assert_allclose(found, np.nanquantile(values, (0.25, 0.5, 0.75), axis=0))


def test_a_band_holds_every_sample_and_keeps_whole_those_asked_for():
    values = noise(100_000)
    drawn = sketch(np.arange(100_000), values, band_edges(100_000, 200, whole=[777], reach=5))
    for (first, last), pair in zip(
        drawn["x"].reshape(-1, 2), drawn["y"].reshape(-1, 2), strict=True
    ):
        assert pair.tolist() == [values[first : last + 1].min(), values[first : last + 1].max()]
    assert drawn["thinned"] and {*range(772, 782)} <= {*drawn["x"][::2]} & {*drawn["x"][1::2]}


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 1e9), (1e300, 0), (1e-300, 0)])
def test_coding_keeps_each_curve_to_a_step_of_its_own_range(gain, offset):
    curves = gain * noise(5, 30) + offset
    found = coded(curves[:, None], np.uint16)
    low, step = found["low"][:, None], found["step"][:, None]
    np.testing.assert_allclose(low + step * found["codes"].reshape(5, 30), curves, 0, gain * 3e-4)


def test_figures_keep_the_digits_that_tell_them_apart():
    assert numbers(1234.5, -2_500_000) == ["1,230", "−2.5 million"]
    assert numbers(1000.013, 1000.048) == ["1,000.013", "1,000.048"]
    assert [percent(share) for share in (0, 1e-5, 0.005, 0.5, 0.9999, 1)] == [
        *("0%", "under 0.1%", "0.5%", "50%", "99.9%", "100%")
    ]
