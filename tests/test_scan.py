"""The detector and what it measures, on simulated fields."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.signal import csd
from scipy.spatial.transform import Rotation

from dtc import find_events
from dtc.data.space.normal import magnetopause_distance
from dtc.scan.chance import surrogate
from dtc.scan.detect import APART, PULSE, strongest_apart
from dtc.scan.fits import Grid, best_fits, bipolar
from tests import ropes
from workflow.steps.score.scans import themis_figures

LMN = 0, 0, 1  # as the normal, it leaves the field's axes as they are
TIME = ropes.seconds(1800)


def noisy(seed=0):
    return ropes.noisy(TIME, np.random.default_rng(seed))


def calm(seed=0, time=TIME):
    return ropes.turbulent(time, 0.5, np.random.default_rng(seed))


def search(field, time=TIME, **options):
    """The catalogue, with each centre in seconds."""
    table = find_events(time, field, **{"normal": LMN} | options)
    return table.assign(centre=(table.time_utc - pd.Timestamp(0, tz="UTC")).dt.total_seconds())


def test_the_fit_is_least_squares():
    b_n = 5 * bipolar((np.arange(200) - 100) / 4) + np.random.default_rng(0).normal(size=200) / 9
    grid = Grid(0, 1.0, np.array([0 * b_n, 0 * b_n, b_n]), narrowest=2)
    (best,) = [peaks for peaks in best_fits(grid, lambda width: 3) if len(peaks.centre)]
    slope = np.polyfit(bipolar(np.arange(-16, 17) / 4), b_n[84:117], 1)[0]
    assert best.amplitude == pytest.approx([slope])
    assert [*best.centre, *best.width] == pytest.approx([100, 4], abs=0.3)


@pytest.mark.parametrize("duration", [1, 2, 12, 45, 120, 240, 300])
@pytest.mark.parametrize(("amplitude", "core"), [(10, 10), (-10, 0)])
def test_a_pulse_of_any_duration_is_found_once_and_measured(duration, amplitude, core):
    (found,) = search(calm() + ropes.rope(TIME, 900, duration, amplitude, core)).itertuples()
    assert found.centre == pytest.approx(900, abs=duration / 15)
    assert found.duration_s == pytest.approx(duration, rel=0.12)
    assert (found.end_utc - found.start_utc).total_seconds() == pytest.approx(duration, rel=0.12)
    assert found.peak_to_peak_nt == pytest.approx(20, rel=0.15)
    assert found.polarity == ("negative-positive" if amplitude > 0 else "positive-negative")
    assert found.core_field_nt == pytest.approx(core, abs=2.5)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("height", [15, -15])
def test_a_step_does_not_hide_a_rope_beside_it(seed, height):
    field = noisy(seed) + ropes.rope(TIME, 900) + ropes.step(TIME, 920, height)
    assert list(search(field).centre) == pytest.approx([900], abs=1)


@pytest.mark.parametrize(("count", "apart"), [(2, 15), (3, 10), (5, 10)])
def test_neighbouring_ropes_are_all_found(count, apart):
    placed = [(900 + apart * i, 10) for i in range(count)]
    found = search(noisy() + sum(ropes.rope(TIME, *rope) for rope in placed))
    assert sorted(found.centre) == pytest.approx([centre for centre, _ in placed], abs=1)


@pytest.mark.parametrize("kind", ropes.WAVES)
def test_waves_give_under_one_candidate_an_hour(kind):
    rng = np.random.default_rng(0)
    cases = [(10, 5), (25, 2), (35, 5), (60, 4)]  # half an hour each
    assert sum(len(search(noisy() + ropes.wave(TIME, kind, *case, rng))) for case in cases) < 2


def test_a_core_field_raises_a_score_and_a_current_sheet_or_a_hole_lowers_it():
    pulse = ropes.rope(TIME, 900, 20, core=0)
    hole = np.outer(np.exp(-(((TIME - 900) / 7) ** 2)), ropes.AMBIENT) * -0.8
    added = ropes.rope(TIME, 900, 20), pulse, pulse + hole, ropes.current_sheet(TIME, 900)
    rope, bare, *others = (search(calm() + x, min_score=0.1).score[0] for x in added)
    assert rope > 1.2 * bare > 1.2
    assert max(others) < 1


def test_a_rope_with_long_tails_is_found_beside_a_step_but_an_overshooting_step_is_not():
    u = (TIME - 900) / 1.25
    gold_hoyle = 20 * np.column_stack([0 * u, -np.ones_like(u), u]) / (1 + u**2)[:, None]
    for height in (0, 15, -15):
        found = search(noisy() + gold_hoyle + ropes.step(TIME, 920, height))
        assert list(found.centre) == pytest.approx([900], abs=1)
    assert search(noisy() + ropes.rope(TIME, 900, 20, core=0) + ropes.step(TIME, 900, 30)).empty


def test_quiet_hours_give_no_candidates():
    time = ropes.seconds(3 * 3600)
    assert search(calm(time=time), time).empty
    assert search(np.full((2000, 3), 30.0), time[:2000]).empty


@pytest.mark.parametrize("size", [20, 2000])
@pytest.mark.parametrize("every", [1, 48])
def test_steps_and_spikes_are_no_candidates(size, every):
    field = calm() + ropes.rope(TIME, 1650, 16, 6, 6)
    field[:, 2] += size * (TIME > 200) - size * np.tanh((TIME - 500) / 5)
    field[:, 2] += size * (abs(TIME - 800) < 10)  # out and back again
    field[1101 * 16, 2] += size
    field[1350 * 16 : 1350 * 16 + 2, 2] += size, -size
    field[1665 * 16 + 1, 2] += size  # beside the rope, which it must not hide
    assert list(search(field[::every], TIME[::every]).centre) == pytest.approx([1650], abs=1.5)


def test_the_cadence_hardly_changes_a_score():
    time = np.arange(900 * 128) / 128
    field = ropes.AMBIENT + ropes.rope(time, 450, 40)
    found = pd.concat(search(field[::k], time[::k]) for k in (1, 8, 16, 26, 128, 385))
    assert list(found.centre) == pytest.approx([450] * 6, abs=0.3)
    assert list(found.score) == pytest.approx([found.score.max()] * 6, rel=0.05)


@pytest.mark.parametrize("every", [1, 8])
@pytest.mark.parametrize(("hole", "late"), [(0.3, -12), (2, 7), (4.5, 0), (4.5, 12)])
def test_a_hole_that_is_small_beside_a_pulse_is_bridged(hole, late, every):
    time, field = TIME[9600:19200:every], (calm() + ropes.rope(TIME, 900, 48))[9600:19200:every]
    kept = np.abs(time - 900 - late) > hole / 2
    (whole,), (found,) = (
        search(field, time).itertuples(),
        search(field[kept], time[kept]).itertuples(),
    )
    assert (found.centre, found.score) == pytest.approx((whole.centre, whole.score), abs=0.3)


def test_a_hole_is_a_gap_to_a_pulse_that_is_short_beside_it():
    field = calm() + sum(ropes.rope(TIME, centre, 8) for centre in (300, 900))
    kept = (np.abs(TIME - 300) > 1.5) & (np.abs(TIME - 930) > 15)
    (found,), (cut,) = (search(field[k], TIME[k]).itertuples() for k in (kept, kept & (TIME < 920)))
    assert (found.centre, found.near_edge) == (pytest.approx(900, abs=0.5), True)
    assert found.score == pytest.approx(cut.score, rel=0.02)


def test_a_range_of_durations_uncovers_a_rope_that_a_short_pulse_hides():
    field = calm() + ropes.rope(TIME, 900, 60, 8, 8) + ropes.rope(TIME, 921, 3, 25, 25)
    for limits, duration in [
        ({}, 3),
        ({"min_duration": "20s"}, 60),
        ({"min_duration": 20, "max_duration": "2min"}, 60),
        ({"max_duration": pd.Timedelta("10s")}, 3),
    ]:
        assert list(search(field, **limits).duration_s) == pytest.approx([duration], rel=0.15)


def test_a_change_of_cadence_is_no_gap():
    kept = (TIME < 600) | (np.arange(len(TIME)) % 48 == 0)
    field = calm() + ropes.rope(TIME, 300, 4) + ropes.rope(TIME, 1200, 30)
    assert sorted(search(field[kept], TIME[kept]).centre) == pytest.approx([300, 1200], abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_score_is_the_same_wherever_the_file_ends_or_else_is_flagged(seed):
    field = ropes.turbulent(TIME, 1, np.random.default_rng(seed)) + ropes.rope(TIME, 900)
    whole = search(field).iloc[0]
    for first, last in (0, 915), (870, 1800), (333.3, 1000), (811, 1500):
        kept = (first <= TIME) & (last > TIME)
        cut = search(field[kept], TIME[kept]).iloc[0]
        assert cut.near_edge == (min(900 - first, last - 900) < 60)
        assert cut.near_edge or (cut.score, cut.time_utc) == (whole.score, whole.time_utc)


@pytest.mark.parametrize("seed", range(3))
def test_merging_leaves_pulses_apart_and_drops_only_for_a_better_one(seed):
    rng = np.random.default_rng(seed)
    pulses = np.rec.fromarrays(rng.uniform(0.5, [600, 20, 1, 9], (60, 4)).T, PULSE)
    kept = pulses[strongest_apart(pulses)]

    def close(a, b):
        return abs(a.centre - b.centre) < APART * (a.width + b.width)

    assert not any(close(a, b) for a, b in combinations(kept, 2))
    assert all(any(close(a, b) and b.score >= a.score for b in kept) for a in pulses)
    assert (np.diff(kept.score) <= 0).all()


def test_the_rise_and_the_minimum_variance_axis_in_any_frame():
    turn = Rotation.random(random_state=0)
    field = turn.apply(calm() + ropes.rope(TIME, 900, 20, 15, 20))
    (found,) = search(field, normal=3 * turn.apply([0, 0, 1])).itertuples()
    inside = field[abs(TIME - found.centre) <= found.duration_s / 2]
    _, spread, axes = np.linalg.svd(inside - inside.mean(axis=0), full_matrices=False)
    axis = [found.mva_x, found.mva_y, found.mva_z]
    assert abs(axes[2] @ axis) == pytest.approx(1, abs=2e-3)
    assert abs(turn.apply([1, 0, 0]) @ axis) > 0.99  # B_L is the component that stays the same
    assert found.mva_ratio == pytest.approx((spread[1] / spread[2]) ** 2, rel=0.1)
    assert found.b_rise_nt == pytest.approx(np.hypot(25, 30) - np.hypot(25, 10), abs=1)


@pytest.mark.parametrize("position", [(12, 0, 0), (9, 0, 0), (-5, 15, 8), (3, -16, 0)])
def test_the_distance_is_to_the_nearest_point_of_shues_surface(position):
    def radius(angle):
        return 10.2519 * (2 / (1 + np.cos(angle))) ** 0.58965

    point = complex(position[0], np.hypot(*position[1:]))
    nearest = minimize_scalar(lambda a: abs(radius(a) * np.exp(1j * a) - point), bounds=(0, 2.5))
    expected = np.copysign(nearest.fun, abs(point) - radius(np.angle(point)))
    assert magnetopause_distance(np.array(position)) == pytest.approx(expected, abs=1e-3)


def test_a_surrogate_keeps_the_spectra_and_cross_spectra():
    rng = np.random.default_rng(0)
    field = (noisy() + ropes.wave(TIME, "circular", 10, 3, rng)).T
    copy = surrogate(field, 1 / 16, rng)
    assert copy.mean(axis=1) == pytest.approx(field.mean(axis=1), abs=0.05)
    assert copy.std(axis=1) == pytest.approx(field.std(axis=1), rel=0.05)
    ours, theirs = (csd(b[1], b[2], nperseg=1600)[1][10] for b in (copy, field))
    assert ours == pytest.approx(theirs, rel=0.1)


def test_chance_rates_match_what_turbulence_gives_and_set_a_rope_apart():
    time = ropes.seconds(6 * 3600)
    field = ropes.turbulent(time, 2, np.random.default_rng(0)) + ropes.rope(time, 900, 10, 25, 25)
    rates = search(field, time, min_score=0.6).chance_per_hour
    assert rates[0] <= 0.02
    assert np.sum(rates[1:] <= 3) == pytest.approx(3 * 6, rel=0.5)


def test_listed_themis_events_rank_high(shared):
    figures = themis_figures(list((shared / "themis_series").glob("*.csv")))
    found = {measure: value for case, measure, value in figures if case == "THEMIS, all"}
    assert found["scan: found in as many"] >= 35
    assert found["scan: found in twice as many"] >= 48
