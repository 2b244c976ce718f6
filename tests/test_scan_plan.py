from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest

from dtc.data.mms.grid import STEP
from dtc.data.mms.simulate import write_cdf
from dtc.data.mms.times import parse_utc
from dtc.errors import InputError
from workflow.study.scan_plan import plan_scan

RANGE = {"probe": "mms1", "start": "2016-12-03", "end": "2016-12-05"}


def folder_of(folder, *stamps, probe="mms1"):
    """Planning reads names alone, so the files may be empty."""
    for stamp in stamps:
        mode = "srvy" if len(stamp) == 8 else "brst"
        (folder / f"{probe}_fgm_{mode}_l2_{stamp}_v5.1.0.cdf").touch()
    return folder


def stamps(day):
    return sorted(path.name.split("_")[4] for path in day.files)


def test_days_tile_the_range_and_pad_only_inside_it():
    first, second = plan_scan(RANGE).values()
    assert list(plan_scan(RANGE)) == ["2016-12-03", "2016-12-04"]
    assert first.span[1] == second.span[0] == parse_utc("2016-12-04")
    assert first.padded == (first.span[0], parse_utc("2016-12-04T00:40"))
    assert second.padded == (parse_utc("2016-12-03T23:20"), second.span[1])
    assert first.files is None


@pytest.mark.parametrize(
    "change",
    [
        {"start": date(2016, 12, 3)},
        {"start": 20161203},
        {"start": "2016-12-03/00:00"},
        {"start": "3 Dec 2016"},
        {"start": datetime(2016, 12, 3, 2, tzinfo=timezone(timedelta(hours=2)))},
        {"probe": "MMS-1"},
        {"probe": 1},
        {"folder": None},
    ],
)
def test_spellings_give_the_same_plan(change):
    assert plan_scan(RANGE | change) == plan_scan(RANGE)


def test_a_leap_second_belongs_to_its_day():
    (day,) = plan_scan(RANGE | {"start": "2016-12-31", "end": "2017-01-01"}).values()
    assert day.span[1] - day.span[0] == 86_401 * 10**9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"end": "2016-12-03"}, "must come after"),
        ({"end": "2106-12-05"}, "7,305 days at most"),
        ({"start": "2006-12-03"}, "launched"),
        ({"start": "soon"}, "scan.start"),
        ({"end": "01/02/2017"}, "the day or the month first"),
        ({"min_duration": "soon"}, "as a duration"),
        ({"end": None}, "needs a probe, a start and an end"),
        ({"listed": "absent.csv"}, "no file absent.csv"),
        ({"probe": "mms5"}, "scan.probe"),
        ({"folder": "no such folder"}, "not a folder"),
    ],
)
def test_bad_settings_get_one_line(change, message):
    with pytest.raises(InputError, match=message) as caught:
        plan_scan(RANGE | change)
    assert "\n" not in str(caught.value)


def test_a_folder_gives_the_days_of_its_files_with_their_neighbours(tmp_path):
    folder_of(tmp_path, "20161203", "20161204", "20190101120000", "20190105235500")
    days = plan_scan({"folder": tmp_path})
    assert list(days) == ["2016-12-03", "2016-12-04", "2019-01-01", "2019-01-05", "2019-01-06"]
    assert stamps(days["2016-12-04"]) == ["20161203", "20161204"]
    assert stamps(days["2019-01-06"]) == ["20190105235500"]
    assert list(plan_scan({"folder": tmp_path, "end": "2016-12-04"})) == ["2016-12-03"]


def test_a_range_in_a_folder_keeps_its_missing_days(tmp_path):
    folder_of(tmp_path, "20161203", "20170101")
    days = plan_scan(RANGE | {"folder": tmp_path, "end": "2016-12-06"})
    assert len(days) == 3
    assert days["2016-12-05"].files == ()
    with pytest.raises(InputError, match="no file in the scan's time range"):
        plan_scan({"folder": tmp_path, "start": "2018-01-01"})


def test_a_folder_of_several_probes_needs_a_choice(tmp_path):
    with pytest.raises(InputError, match="holds no magnetic field"):
        plan_scan({"folder": tmp_path})
    folder_of(folder_of(tmp_path, "20161203"), "20161204", probe="mms2")
    with pytest.raises(InputError, match="mms1, mms2"):
        plan_scan({"folder": tmp_path})
    assert list(plan_scan({"folder": tmp_path, "probe": "mms2"})) == ["2016-12-04"]


def test_all_probes_are_a_job_each(tmp_path):
    assert len(plan_scan(RANGE | {"probe": "ALL"})) == 8
    folder_of(folder_of(tmp_path, "20161203"), "20161203", probe="mms4")
    days = plan_scan({"folder": tmp_path, "probe": "all"})
    assert list(days) == ["2016-12-03_mms1", "2016-12-03_mms4"]
    assert all([path.name[:4] for path in day.files] == [day.probe] for day in days.values())


def test_a_renamed_file_is_dated_by_its_contents(tmp_path):
    time = parse_utc("2016-12-03T10:00") + STEP * np.arange(100)
    path = write_cdf(tmp_path, time, np.ones((100, 3)), probe="mms3").rename(tmp_path / "my.cdf")
    ((name, day),) = plan_scan({"folder": tmp_path}).items()
    assert (name, day.probe, day.files) == ("2016-12-03", "mms3", (path,))
