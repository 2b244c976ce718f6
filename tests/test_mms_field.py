"""Times, the boundary normal, and the reading of sound and damaged FGM files."""

import logging

import numpy as np
import pytest
from cdflib import CDF, cdfepoch

from dtc.data.mms.field import read_field
from dtc.data.mms.grid import STEP
from dtc.data.mms.names import find_cdfs, parse_name
from dtc.data.mms.simulate import TIME_FILL, write_cdf
from dtc.data.mms.times import format_utc, parse_utc
from dtc.data.space.normal import FLARING, shue_normal, to_lmn
from dtc.data.space.tt2000 import SECOND
from dtc.errors import InputError

NOON = parse_utc("2016-11-13T12:00:00")


def clock(start, stop, rate=16):
    """Times between two seconds after noon."""
    return NOON + (np.arange(start, stop, 1 / rate) * SECOND).round().astype(np.int64)


def wave(time, hertz=0.2):
    """A field whose GSM x, which is N at the default position, is a known sine."""
    sine = np.sin(2 * np.pi * hertz * (time - NOON) / SECOND)
    return np.column_stack([sine, np.full(len(time), 2), np.full(len(time), 3)])


def write(folder, time, **options):
    return write_cdf(folder, time, wave(time), **options)


def spans(segments):
    return [((s.time[0] - NOON) / SECOND, (s.time[-1] + STEP - NOON) / SECOND) for s in segments]


def assert_true_to_time(segments, hertz=0.2, atol=1e-4, edge=16):
    for segment in segments:
        assert (np.diff(segment.time) == STEP).all()
        expected = wave(segment.time, hertz)[:, ::-1] * [1, -1, 1]
        np.testing.assert_allclose(segment.b_lmn[edge:-edge], expected[edge:-edge], atol=atol)


def test_times_agree_with_cdflib():
    for tt2000 in np.random.default_rng(0).integers(0, 10**18, 200):
        text = cdfepoch.encode_tt2000(tt2000)
        assert parse_utc(text) == tt2000
        assert format_utc(tt2000) == text[:23] + "Z"


@pytest.mark.parametrize(
    "text", ["2016-11-13T12:00:60", "2016-13-01T00:00:00", "12:00:00", "2016-11-13 12:00 IST", ""]
)
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(InputError, match="as a time"):
        parse_utc(text)


def test_the_normal_is_the_gradient_of_the_model_surface():
    def stand_off(points):
        distance = np.linalg.norm(points, axis=1)
        return distance * ((1 + points[:, 0] / distance) / 2) ** FLARING

    points = np.random.default_rng(0).normal(size=(50, 3)) * 6 + [5, 0, 0]
    gradient = np.column_stack(
        [stand_off(points + d) - stand_off(points - d) for d in np.eye(3) / 1e5]
    )
    gradient /= np.linalg.norm(gradient, axis=1, keepdims=True)
    np.testing.assert_allclose(shue_normal(points), gradient, atol=1e-6)
    known = shue_normal(np.array([[0, 15, 0], [8, 6, -3.0]]))
    np.testing.assert_allclose(known, [[0.5079, 0.8614, 0], [0.8840, 0.4182, -0.2091]], atol=1e-4)


@pytest.mark.parametrize("position", [(10, 0, 0), (8, 6, -3), (-20, 0, 0), (0, 0, 12)])
def test_lmn_is_a_right_handed_rotation(position):
    axes = to_lmn(np.eye(3), np.tile(np.array(position, float), (3, 1)))
    np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-12)
    assert np.linalg.det(axes) == pytest.approx(1)


@pytest.mark.parametrize(("hertz", "gain"), [(0.2, 1), (5, 1), (9, 0), (15.5, 0), (48.1, 0)])
def test_burst_data_keep_their_phase_and_do_not_alias(tmp_path, hertz, gain):
    time = clock(0.003, 30, rate=127.998)
    (segment,) = read_field([write_cdf(tmp_path, time, wave(time, hertz), mode="brst")])
    expected = gain * wave(segment.time, hertz)[:, 0]
    np.testing.assert_allclose(segment.b_lmn[16:-16, 2], expected[16:-16], atol=0.01)


def test_survey_data_may_switch_between_8_and_16_hz(tmp_path, caplog):
    time = np.concatenate([clock(0.02, 50.02, 8), clock(50.02, 4200.02), clock(4200.02, 4250, 8)])
    segments = read_field([write_cdf(tmp_path, time, wave(time, 1), compress=True)])
    assert len(segments) == 1
    assert_true_to_time(segments, hertz=1, atol=0.005, edge=2)
    assert caplog.records == []


def test_overlapping_files_in_reverse_order(tmp_path):
    parts = [clock(100, 130, 128), clock(20.003, 60, 128), clock(10, 15, 128), clock(0, 40, 128)]
    segments = read_field([write(tmp_path, time, mode="brst") for time in parts])
    assert spans(segments) == [(0, 60), (100, 130)]
    assert_true_to_time(segments, atol=1e-3)


def test_a_run_continues_across_files_and_modes(tmp_path):
    paths = [write(tmp_path, clock(*span, 128), mode="brst") for span in [(20, 45), (45, 70)]]
    segments = read_field([*paths, write(tmp_path, clock(0, 30))])
    assert spans(segments) == [(0, 70)]
    assert_true_to_time(segments, atol=1e-3)


def test_the_newest_version_of_each_file_wins(tmp_path):
    time = clock(0, 30)
    new = write_cdf(tmp_path, time, wave(time), version=(5, 10, 0))
    old = write_cdf(tmp_path, clock(0, 60), wave(clock(0, 60)) + 5, version=(5, 9, 3))
    next_day = write(tmp_path, clock(86_400, 86_430), version=(4, 1, 0))
    with pytest.warns(UserWarning, match=old.name):
        segments = read_field([new, old, next_day])
    assert spans(segments) == [(0, 30), (86_400, 86_430)]
    assert_true_to_time(segments)


def test_fills_and_flags_are_dropped_and_split_the_run(tmp_path):
    time = clock(0, 80)
    field, flag = wave(time), np.zeros(len(time))
    time[:16] = time[320:336] = TIME_FILL
    field[640:656, 1] = np.nan
    field[960:976], flag[960:976] = 999, 128
    segments = read_field([write_cdf(tmp_path, time, field, flag=flag)])
    assert spans(segments) == [(1, 20), (21, 40), (41, 60), (61, 80)]
    assert_true_to_time(segments, edge=1)


def test_a_hole_of_up_to_a_second_is_bridged_with_a_warning(tmp_path, caplog):
    time = np.delete(clock(0, 30), [100, *range(200, 215), *range(300, 316)])
    ramp = np.outer((time - NOON) / SECOND, [1, 0, 0])
    segments = read_field([write_cdf(tmp_path, time, ramp)])
    assert spans(segments) == [(0, 300 / 16), (316 / 16, 30)]
    np.testing.assert_allclose(segments[0].b_lmn[:, 2], np.arange(300) / 16, atol=1e-5)
    assert "bridged 1 hole" in caplog.text


def test_a_file_of_fill_values_is_named_and_gives_nothing(tmp_path, caplog):
    path = write_cdf(tmp_path, clock(0, 30), np.full((480, 3), np.nan))
    assert read_field([path]) == []
    assert [(r.levelno, path.name in r.message) for r in caplog.records] == [
        (logging.WARNING, True)
    ]


def test_a_file_without_positions_is_refused(tmp_path):
    path = write(tmp_path, clock(0, 30), position=(np.nan,) * 3)
    with pytest.raises(InputError, match=f"{path.name}: there is no position"):
        read_field([path])


def test_a_damaged_file_is_named(tmp_path):
    path = write(tmp_path, clock(0, 30))
    whole = path.read_bytes()
    flipped = whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:]
    for damaged in [*(whole[:size] for size in range(0, len(whole), 499)), whole[:-1], flipped]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=f"{path.name} cannot be read as a CDF"):
            read_field([path])


def test_an_interval_is_a_slice_of_the_whole_or_empty(tmp_path):
    paths = [write(tmp_path, clock(0.001, 60, 128), mode="brst")]
    (whole,), (part,) = read_field(paths), read_field(paths, NOON + 20 * SECOND, NOON + 30 * SECOND)
    assert spans([part]) == [(20, 30)]
    np.testing.assert_allclose(part.b_lmn, whole.b_lmn[np.isin(whole.time, part.time)], atol=1e-9)
    for start in (-60, 61, 600, 10**6):
        assert read_field(paths, NOON + start * SECOND, NOON + (start + 60) * SECOND) == []


def test_every_sample_survives_a_leap_second(tmp_path):
    time = parse_utc("2016-12-31T23:59:58") + np.arange(80) * STEP
    (segment,) = read_field([write_cdf(tmp_path, time, np.outer(np.arange(80), [1, 0, 0]))])
    np.testing.assert_allclose(segment.b_lmn[:, 2], np.arange(80), atol=1e-9)
    expected = [f"2016-12-31T23:59:{second}.500Z" for second in (58, 59, 60)]
    expected += [f"2017-01-01T00:00:0{second}.500Z" for second in (0, 1)]
    assert [format_utc(t) for t in segment.time[8::16]] == expected
    assert [parse_utc(text) for text in expected] == segment.time[8::16].tolist()


def test_probes_are_never_mixed(tmp_path):
    with pytest.raises(InputError, match="mms1, mms3"):
        read_field([write(tmp_path, clock(0, 9), probe=probe) for probe in ("mms1", "mms3")])


def test_files_are_found_in_any_case_and_under_any_name(tmp_path):
    path = write(tmp_path / "2016" / "11", clock(0, 9))
    loud = path.rename(path.with_name(path.name.upper()))
    renamed = write(tmp_path, clock(20, 29)).rename(tmp_path / "my pass.cdf")
    for other in (f"._{path.name}", "mms1_fpi_fast_l2_des-moms_20161113120000_v3.4.0.cdf"):
        (tmp_path / other).touch()
    (tmp_path / "2016" / "loop").symlink_to(tmp_path)
    assert find_cdfs(tmp_path) == [loud, renamed]
    assert str(parse_name(loud)) == path.name
    assert spans(read_field(find_cdfs(tmp_path))) == [(0, 9), (20, 29)]


def test_real_files_match_an_independent_reading(shared):
    from scipy.signal import decimate

    paths = find_cdfs(shared / "mms")
    segments = read_field(paths)
    assert [len(s.time) // 16 for s in segments] == [439, 30, 460, 780, 280, 1540, 139, 300]
    assert not any(segment.simulated for segment in segments)
    cdf, segment = CDF(paths[11]), segments[6]
    normal = shue_normal(cdf.varget("mms1_fgm_r_gsm_brst_l2")[3:4, :3].astype(float))[0]
    b_n = decimate(cdf.varget("mms1_fgm_b_gsm_brst_l2")[:, :3] @ normal, 8, ftype="fir")
    expected = np.interp(segment.time, cdf.varget("Epoch")[::8], b_n)
    assert np.std((segment.b_lmn[:, 2] - expected)[16:-16]) < 0.02 * expected.std()
