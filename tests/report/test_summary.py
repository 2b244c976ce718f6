import re

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import r2_score

from dtc.report.aspects import alternatives, explained
from dtc.report.sketches import coded, thinned, thinned_steps
from dtc.report.wording import numbers, percent
from tests.report.samples import groups, noise, summary_of

HOURS = np.arange(24).astype("m8[h]").astype("m8[ns]")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("aspect", ["level", "size", "timing", "texture", "changes"])
def test_the_aspect_that_made_the_groups_is_the_one_named(aspect, seed):
    summary = summary_of(*groups(aspect, seed))
    assert [one.name for one in summary.followed] == [aspect]
    assert aspect not in [one.name for one in alternatives(summary.aspects, "auto")]


def test_groups_by_level_point_to_the_likeness_that_follows_timing():
    assert "curve" in [one.by for one in alternatives(summary_of(*groups("level")).aspects, "auto")]


def test_random_groups_follow_nothing_and_get_no_story():
    summary = summary_of(groups("level")[0], (noise(120) > 0).astype(int))
    assert summary.followed == []
    assert all(one.sentence.startswith("No plain measure") for one in summary.profiles)


def test_explained_variance_is_adjusted_r_squared():
    points, clusters = noise(60, 4) + np.arange(60)[:, None] % 3, np.arange(60) % 3
    means = np.array([points[clusters == c].mean(axis=0) for c in range(3)])
    plain = r2_score(points, means[clusters], multioutput="variance_weighted")
    assert explained(points, clusters, np.full(60, 1 / 60)) == pytest.approx(
        1 - (1 - plain) * 59 / 57
    )


def test_what_is_attainable_is_what_k_means_reaches():
    summary = summary_of(*groups("level"))
    points = summary.measures.features["timing"][:, 0]
    best = explained(
        points, KMeans(2, n_init=5, random_state=0).fit_predict(points), np.full(120, 1 / 120)
    )
    (timing,) = (one for one in summary.aspects if one.name == "timing")
    assert timing.attainable == pytest.approx(best, rel=0.15)


def test_sentences_give_the_figures_of_the_data():
    values, clusters = groups("level")
    means = [np.median(values[clusters == c].mean(axis=2)) for c in (1, 0)]
    sentence = summary_of(values, clusters).profiles[1].sentence
    assert sentence.startswith("They have the highest values")
    assert [*map(float, re.findall(r"\d+\.?\d*", sentence))] == pytest.approx(means, rel=0.01)
    assert (
        "peak around step 50 (the rest around step 150)"
        in summary_of(*groups("timing")).profiles[0].sentence
    )
    paced = summary_of(*groups("texture"), step_seconds=60).profiles[0].sentence
    periods = re.search(r"repeat about every (\S+) minutes \(the rest every (\S+) minutes", paced)
    assert [*map(float, periods.groups())] == pytest.approx([20, 40], rel=0.02)


def test_no_one_period_is_claimed_for_a_rest_that_has_two():
    clusters = np.arange(90) % 3
    phases = np.arange(240) / np.array([10, 20, 40])[clusters, None, None] + noise(90, 1, 1)
    sentence = summary_of(np.sin(2 * np.pi * phases), clusters).profiles[2].sentence
    assert "repeat about every 40 steps" in sentence and "the rest every" not in sentence


def test_a_sentence_names_the_channel_that_differs_among_many():
    values, clusters = noise(60, 9, 40), np.arange(60) % 2
    values[:, 7] += 5 * clusters[:, None]
    summary = summary_of(values, clusters, channels=tuple("abcdefghi"))
    assert summary.profiles[1].sentence.startswith("In h they have the highest values")


def test_days_are_told_by_their_hours_and_weekdays():
    starts = np.datetime64("2024-01-01", "ns") + np.arange(70).astype("m8[D]")  # from a Monday
    weekend = (np.arange(70) % 7 >= 5).astype(int)
    values = np.exp(-((np.arange(24) - 8 - 6 * weekend[:, None, None]) ** 2) / 4)
    summary = summary_of(values + noise(70, 1, 24) / 50, weekend, times=HOURS, starts=starts)
    assert "peak around 14:00 (the rest around 08:00)" in summary.profiles[1].sentence
    assert summary.profiles[1].sentence.endswith(
        "100% fall on Saturdays or Sundays, against 0% of the rest."
    )


def test_a_rare_cluster_is_described_among_many_series():
    values, clusters = noise(20_000, 1, 20), (np.arange(20_000) < 5).astype(int)
    values[:5] += 50
    summary = summary_of(values, clusters)
    assert summary.profiles[1].sentence.startswith("They have the highest values")
    assert summary.followed[0].name == "level"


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
    found = summary_of(values, np.zeros(41, int)).quartiles(0)
    np.testing.assert_allclose(found, np.nanquantile(values, (0.25, 0.5, 0.75), axis=0))


def test_a_spike_in_a_long_series_survives_thinning():
    values = np.zeros(100_000)
    values[75_001], values[20_000] = 1, -1
    curve, steps = thinned(values, 400), thinned_steps(100_000, 400)
    assert (curve.min(), curve.max()) == (-1, 1)
    assert steps[[curve.argmin(), curve.argmax()]] == pytest.approx([20_000, 75_001], abs=500)


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 1e9), (1e300, 0), (1e-300, 0)])
def test_coding_keeps_each_curve_to_a_step_of_its_own_range(gain, offset):
    curves = gain * noise(5, 30) + offset
    found = coded(curves, np.uint16)
    low, step = found["scales"].astype(float)[..., None]
    np.testing.assert_allclose(low + step * found["codes"].reshape(5, 30), curves, 0, gain * 3e-4)


def test_figures_keep_the_digits_that_tell_them_apart():
    assert numbers(1234.5, -2_500_000) == ["1,230", "−2.5 million"]
    assert numbers(1000.013, 1000.048) == ["1,000.013", "1,000.048"]
    assert [percent(share) for share in (0, 1e-5, 0.005, 0.5, 0.9999, 1)] == [
        *("0%", "under 0.1%", "0.5%", "50%", "99.9%", "100%")
    ]
