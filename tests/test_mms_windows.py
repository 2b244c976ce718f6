"""The event list, event windows and injected pulses."""

import numpy as np
import pytest

from dtc.data.mms.events import Event, read_events
from dtc.data.mms.field import Segment
from dtc.data.mms.grid import STEP
from dtc.data.mms.simulate import write_cdf
from dtc.data.mms.times import parse_utc
from dtc.data.space.tt2000 import SECOND
from dtc.errors import InputError
from tests.servers import RECORDS
from workflow.steps.fetch import backgrounds as fetch_backgrounds
from workflow.steps.prepare import injected as prepare_injected
from workflow.study.data.event_windows import event_windows
from workflow.study.data.inject import injected_windows
from workflow.study.data.store import load_dataset

FIRST, SECOND_EVENT = parse_utc("2016-10-31T12:06:34"), parse_utc("2016-11-02T07:31:00")


def events_from(tmp_path, text):
    (tmp_path / "my list.csv").write_text(text, encoding="utf-8", newline="")
    return read_events(tmp_path / "my list.csv")


def test_the_shipped_list_is_balanced_and_its_windows_do_not_overlap():
    events = read_events(RECORDS.with_name("events.csv"))
    assert sorted(event.label for event in events) == ["0"] * 52 + ["1"] * 52
    assert np.diff([event.centre for event in events]).min() >= 90 * SECOND


@pytest.mark.parametrize(
    "text",
    [
        "probe,centre_utc,label\nmms1,2016-10-31T12:06:34Z,0\nmms1,2016-11-02T07:31:00Z,1\n",
        "\ufeffLabel;Center (UTC)\r\n0,0;31.10.2016 12:06:34\r\n;\r\n1,0;02.11.2016 07:31:00\r\n",
        "My events\nDate,1 May\n\nS/C,Time,Class\n,(UTC),\n"
        "1,10/31/2016 12:06:34 PM,0\nMMS 1,11/2/16 7:31:00,1",
        "date\ttime\tlabel\n31 Oct 2016\t12:06:34\t0\n# a comment\n2016/11/02\t7:31:00\t1\n",
        "start_time,end_time,label\n2016-10-31/12:06:00,2016-10-31/12:07:08,0\n"
        "2016-307T07:30:00,2016-11-02-07-32-00,1\n",
        "time,label\n42674.5045602,0\n42676.3131944,1\n",
        "timestamp|label\n2016-10-31 14:06:34 UTC+2|0\n2016-11-02t02:31:00.000-05:00|1\n",
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    assert events_from(tmp_path, text) == [
        Event("mms1", FIRST, "0"),
        Event("mms1", SECOND_EVENT, "1"),
    ]


def test_times_alone_are_enough(tmp_path):
    assert events_from(tmp_path, "centre_utc\n2016-10-31 12:06:34\n") == [Event("mms1", FIRST)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time\n01/02/2017 12:00:00\n", ".*the day or the month first"),
        ("time\n2016-10-31 12:06\n", "row 2: .* to the second"),
        ("time\n\nyesterday\n", "row 3: cannot read 'yesterday'"),
        ("time,probe\n2016-10-31T12:06:34,mms5\n", "row 2: the probe 'mms5'"),
        ("time,label\n2016-10-31T12:06:34,1\n2016-10-31T13:06:34,\n", "row 3: it has no label"),
        ("label,time\n1,2016-10-31T12:06:34\n#N/A,2016-10-31T13:06:34\n", "row 3: it has no label"),
        ("time\n2016-10-31T12:06:34\n2016-10-31T12:06:34Z\n", "row 3: .* listed twice"),
        ("start,end\n2016-10-31T12:06:34,2016-10-31T12:00:00\n", "row 2: its end"),
        ("start\n2016-10-31T12:06:34\n", "a column of starts needs"),
        ("time\n12:06:34\n", "row 2: it has no date"),
        ("when,label\n2016-10-31T12:06:34,1\n", "no column of times"),
        ("probe,centre_utc\n", "it lists 0 events"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"my list\.csv: {cause}"):
        events_from(tmp_path, text)


def ramp(folder, origin, start, stop, sign=1, **options):
    """A file whose B_N is the number of seconds since `origin`."""
    seconds = np.arange(start, stop, 1 / 16)
    time = origin + (seconds * SECOND).astype(np.int64)
    return write_cdf(folder, time, np.outer(seconds, [sign, 0, 0]), **options)


def test_a_window_spans_midnight_a_leap_second_and_two_files(tmp_path):
    leap = parse_utc("2016-12-31T23:59:60")
    paths = [
        ramp(tmp_path, leap, -100, 1, simulated=False),
        ramp(tmp_path, leap, 1, 100, simulated=False),
        ramp(tmp_path, leap, -100, 1, sign=-1, probe="mms2", simulated=False),
    ]
    events = [Event("mms2", leap - 50 * SECOND, "b"), Event("mms1", leap, "a")]
    dataset = event_windows(paths, events, 1440)
    seconds = np.arange(-720, 720) / 16
    np.testing.assert_allclose(dataset.values[:, 0], [50 - seconds, seconds], atol=1e-5)
    assert dataset.ids.tolist() == ["mms2 2016-12-31T23:59:10Z", "mms1 2016-12-31T23:59:60Z"]
    assert (dataset.title, dataset.labels.tolist()) == ("MMS", ["b", "a"])


def test_a_window_with_a_tiny_hole_is_kept(tmp_path):
    paths = [ramp(tmp_path, FIRST, *span, mode="brst") for span in [(-100, 0), (0.5, 100)]]
    dataset = event_windows(paths, [Event("mms1", FIRST)], 1440)
    np.testing.assert_allclose(dataset.values[0, 0], np.arange(-720, 720) / 16, atol=1e-4)


def test_windows_with_a_gap_are_left_out_until_too_few_remain(tmp_path):
    paths = [ramp(tmp_path, FIRST, *span, mode="brst") for span in [(-200, -1), (1, 100)]]
    events = [Event("mms1", FIRST + seconds * SECOND) for seconds in (-100, 0, 600, 50)]
    dataset = event_windows(paths, events, 1440)
    np.testing.assert_allclose(dataset.values[:, 0, 720], [-100, 50], atol=0.01)
    assert list(dataset.left_out) == ["mms1 2016-10-31T12:06:34Z", "mms1 2016-10-31T12:16:34Z"]
    with pytest.raises(InputError, match=r"2 of 3 have a gap .*12:06:34Z.*12:16:34Z"):
        event_windows(paths, events[:3], 1440)
    one_class_lost = [
        Event(e.probe, e.centre, label) for e, label in zip(events, "0110", strict=True)
    ]
    with pytest.raises(InputError, match="half of each class"):
        event_windows(paths, one_class_lost, 1440)


def noise(steps, start=FIRST):
    field = np.random.default_rng(steps).normal(size=(steps, 3))
    return Segment(start + np.arange(steps) * STEP, field, np.ones((steps, 3)))


def test_injected_pulses_follow_the_recipe():
    segments = [noise(40_000), noise(1000, SECOND_EVENT), noise(20_000, SECOND_EVENT + 10**13)]
    before = segments[0].b_lmn.copy()
    dataset, plain = injected_windows(segments, 3), injected_windows(segments, 3, share=0)
    np.testing.assert_array_equal(segments[0].b_lmn, before)
    np.testing.assert_array_equal(dataset.values, injected_windows(segments, 3).values)
    counts = (~np.isnan(dataset.events[:, :, 0])).sum(axis=1)
    assert np.bincount(counts).tolist() == [52, 44, 8]
    np.testing.assert_array_equal(dataset.labels == "1", counts > 0)
    np.testing.assert_array_equal(dataset.values[counts == 0], plain.values[counts == 0])
    signs = set()
    for row in np.flatnonzero(counts):
        centre, sigma = dataset.events[row, : counts[row]].T / 16
        assert ((sigma >= 2) & (sigma <= 7) & (centre >= 15) & (centre <= 75)).all()
        u = (np.arange(1440)[:, None] / 16 - centre) / sigma
        added = (dataset.values - plain.values)[row, 0] / plain.values[row].std()
        amplitude, residual, *_ = np.linalg.lstsq(u * np.exp((1 - u**2) / 2), added)
        assert residual < 1e-12
        assert ((np.abs(amplitude) >= 3) & (np.abs(amplitude) <= 6)).all()
        signs |= set(np.sign(amplitude))
    assert signs == {-1, 1}


def test_short_data_give_denser_windows_and_then_an_error():
    assert len(set(injected_windows([noise(15_000)], 0).ids)) == 104
    with pytest.raises(InputError, match=r"5\.0 minutes .* 104 are needed"):
        injected_windows([noise(4800)], 0)


def test_real_backgrounds(tmp_path, shared):
    fetch_backgrounds.run(str(shared), str(tmp_path / "cache"), {}, tmp_path / "raw")
    prepare_injected.run(tmp_path / "raw", {"length": 1440}, tmp_path / "s.npz", tmp_path / "t.npz")
    dataset = load_dataset(tmp_path / "s.npz", tmp_path / "t.npz")
    assert (dataset.title, dataset.values.shape) == ("MMS (injected)", (104, 1, 1440))
    assert np.isfinite(dataset.values).all()
