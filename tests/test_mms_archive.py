"""FGM files from mirrors and from loopback servers."""

from datetime import date
from itertools import groupby

import numpy as np
import pytest

from dtc.data.mms.events import read_events
from dtc.data.mms.grid import STEP
from dtc.data.mms.names import find_cdfs
from dtc.data.mms.simulate import write_cdf
from dtc.data.mms.times import format_utc, parse_utc
from dtc.data.space.tt2000 import day_span
from dtc.errors import InputError
from tests.servers import RECORDS, Servers, dead_sources
from workflow.steps.fetch import backgrounds as fetch_backgrounds
from workflow.steps.fetch import day as fetch_day
from workflow.steps.fetch import events as fetch_events
from workflow.steps.prepare import events as prepare_events
from workflow.study.archives.download import DownloadError
from workflow.study.data.store import load_dataset

WINDOW = {"length": 1440}
SURVEY = "mms1_fgm_srvy_l2_20161113_v5.10.0.cdf"
FAULTS = ["429", "503", "204", "206", "html", "empty list", "cut", "short", "corrupt", "hang up"]


def write(folder, start, **options):
    time = parse_utc(start) + np.arange(3200) * STEP
    return write_cdf(folder, time, np.ones((3200, 3)), **options)


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a mirror")
    for version in [(5, 9, 0), (5, 10, 0)]:
        write(folder, "2016-11-13T12:00:00", version=version)
    write(folder, "2016-11-13T12:00:00", probe="mms2")
    write(folder, "2016-11-14T12:00:00")
    for start in ["10-31T20:00:00", "10-31T23:59:00", "11-01T08:00:00", "11-02T00:00:00"]:
        write(folder, f"2016-{start}", mode="brst")
    return folder


@pytest.fixture
def servers(mirror):
    with Servers() as running:
        running.add_cdf(*find_cdfs(mirror))
        yield running


def names(folder):
    return [path.name for path in find_cdfs(folder)]


def day(root, sources, when="2016-11-13", mode="srvy", mirror=None):
    span, places = day_span(date.fromisoformat(when)), {"mirror": mirror, "sources": sources}
    fetch_day.run("mms1", mode, span, root / "raw", cache=str(root / "cache"), **places)
    return names(root / "raw")


def events(root, sources, *times, mirror=None):
    (root / "events.csv").write_text("\n".join(["centre_utc", *times]))
    fetch_events.run(
        root / "events.csv", WINDOW, mirror, str(root / "cache"), sources, root / "raw"
    )
    return names(root / "raw")


@pytest.mark.parametrize("source", ["sdc", "spdf", "mirror"])
def test_every_source_picks_the_same_files(tmp_path, servers, mirror, source):
    sources = {key: url for key, url in servers.sources.items() if key == source}
    local = str(mirror) if source == "mirror" else None
    assert day(tmp_path, sources, mirror=local) == [SURVEY]
    assert (tmp_path / "raw" / SURVEY).read_bytes() == servers.cdfs[SURVEY]
    bursts = day(tmp_path, sources, "2016-11-01", "brst", local)
    assert [name.split("_")[4] for name in bursts] == ["20161031235900", "20161101080000"]
    assert day(tmp_path, sources, "2016-11-20", mirror=local) == []
    assert (tmp_path / "raw" / "SHA256SUMS").read_text() == ""


def test_a_month_with_no_files_is_empty_but_an_outage_is_not(tmp_path, servers):
    assert day(tmp_path, servers.sources, "2014-01-01") == []
    servers.fail("sdc", "503")
    with pytest.raises(DownloadError, match="SDC: HTTP 503"):
        day(tmp_path, servers.sources, "2014-01-01")
    servers.fail("spdf", "html")
    with pytest.raises(DownloadError, match="SPDF: the reply is not a folder's index"):
        day(tmp_path, servers.sources, "2016-11-20")


@pytest.mark.parametrize("request_kind", ["file_info", "download"])
@pytest.mark.parametrize("fault", FAULTS)
def test_spdf_stands_in_for_the_sdc(tmp_path, servers, fault, request_kind):
    servers.fail("sdc", fault, match=request_kind)
    assert day(tmp_path, servers.sources) == [SURVEY]
    assert (tmp_path / "raw" / SURVEY).read_bytes() == servers.cdfs[SURVEY]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_cdf_never_enters_the_cache(tmp_path, servers, fault):
    servers.fail("sdc", fault, match=".cdf")
    servers.fail("spdf", fault, match=".cdf")
    with pytest.raises(DownloadError, match=r"^[^\n]*2016-11-13.*SDC: .*SPDF: .*mirror=DIR$"):
        day(tmp_path, servers.sources)
    assert list(tmp_path.glob("cache/*/*")) == []
    assert not (tmp_path / "raw").exists()


def test_a_fallback_with_fewer_files_is_not_taken_for_the_whole(tmp_path, servers):
    servers.fail("sdc", "503", match=".cdf")
    servers.fail("spdf", "404", match="2016/10")
    with pytest.raises(DownloadError, match="only 1 of 2 files"):
        day(tmp_path, servers.sources, "2016-11-01", "brst")


def test_a_failing_server_is_waited_for_only_once(tmp_path, servers):
    servers.fail("sdc", "503")
    assert len(events(tmp_path, servers.sources, "2016-11-13T12:01:00", "2016-11-14T12:01:00")) == 2
    assert sum(request.service == "sdc" for request in servers.requests) == 4


def test_only_missing_files_are_fetched_and_cached_ones_need_no_network(tmp_path, servers):
    times = "2016-11-13T12:01:00", "2016-11-14T12:01:00"
    events(tmp_path, servers.sources, times[0])
    both = events(tmp_path, servers.sources, *times)
    assert servers.downloads() == both
    with dead_sources() as sources:
        assert events(tmp_path, sources, *times) == both
        with pytest.raises(DownloadError, match=r"no connection.*mirror=DIR"):
            events(tmp_path, sources | {"backoff": 0}, "2016-11-15T12:01:00")


def test_the_spdf_is_asked_before_the_sdcs_five_minutes_are_waited(tmp_path, servers, monkeypatch):
    monkeypatch.setattr("workflow.study.archives.download.sleep", pytest.fail)
    servers.fail("sdc", "429", retry_after="300")
    assert len(events(tmp_path, servers.sources, "2016-11-13T12:01:00", "2016-11-14T12:01:00")) == 2
    assert [request.service for request in servers.requests].count("sdc") == 1


def test_an_event_with_no_file_is_named(tmp_path, servers, mirror):
    assert events(tmp_path, servers.sources, "2016-11-13T12:01:00", "2016-11-20T12:00:00") == [
        SURVEY
    ]
    with pytest.raises(InputError, match=r"no FGM file on the servers .*mms1 2016-11-20T12:00:00Z"):
        events(tmp_path, servers.sources, "2016-11-20T12:00:00")
    servers.requests.clear()
    with pytest.raises(InputError, match=r"mms1 2016-11-20T12:00:00Z.*mms=injected"):
        events(tmp_path, servers.sources, "2016-11-20T12:00:00", mirror=str(mirror))
    assert servers.requests == []


def test_a_mirror_may_serve_events_from_burst_files(tmp_path, mirror):
    found = events(tmp_path, {}, "2016-11-01T00:00:30", mirror=str(mirror))
    assert found == ["mms1_fgm_brst_l2_20161031235900_v5.0.0.cdf"]


def test_the_shipped_list_from_server_to_windows(tmp_path):
    listed = RECORDS.with_name("events.csv")
    centres = [event.centre for event in read_events(listed)]
    with Servers() as servers:
        for _, group in groupby(enumerate(centres), lambda pair: format_utc(pair[1])[:10]):
            numbers, times = np.array(list(group)).T
            time = (times[:, None] + np.arange(-720, 720) * STEP).ravel()
            field = np.outer(numbers.repeat(1440), [1, 0, 0])  # B_N is the event's number
            servers.add_cdf(write_cdf(tmp_path / "served", time, field))
        cache = str(tmp_path / "cache")
        fetch_events.run(listed, WINDOW, None, cache, servers.sources, tmp_path / "raw")
    assert (len(servers.requests), len(servers.downloads())) == (36, 18)
    prepare_events.run(tmp_path / "raw", listed, WINDOW, tmp_path / "s.npz", tmp_path / "t.npz")
    dataset = load_dataset(tmp_path / "s.npz", tmp_path / "t.npz")
    np.testing.assert_allclose(dataset.values[:, 0], np.indices((104, 1440))[0], atol=1e-9)
    assert (dataset.title, dataset.unit, dataset.step_seconds) == ("MMS (simulated)", "nT", 1 / 16)
    assert (dataset.labels == "1").sum() == 52


def test_a_large_mirror_gives_a_bounded_share_of_one_probe(tmp_path, mirror, monkeypatch):
    fetch_backgrounds.run(str(mirror), "", {}, tmp_path / "raw")
    assert len(names(tmp_path / "raw")) == 6
    monkeypatch.setattr(fetch_backgrounds, "MIRROR_BYTES", 1)
    fetch_backgrounds.run(str(mirror), "", {}, tmp_path / "raw")
    assert names(tmp_path / "raw") == ["mms1_fgm_brst_l2_20161031200000_v5.0.0.cdf"]


def test_downloaded_backgrounds_are_the_mirrored_ones(tmp_path, servers, shared):
    servers.add_cdf(*find_cdfs(shared), write(tmp_path, "2015-09-02T16:30:00", mode="brst"))
    fetch_backgrounds.run(None, str(tmp_path / "cache"), servers.sources, tmp_path / "fetched")
    fetch_backgrounds.run(str(shared), "", {}, tmp_path / "mirrored")
    sums = [(tmp_path / name / "SHA256SUMS").read_text() for name in ("fetched", "mirrored")]
    assert sums[0] == sums[1]
    assert sums[0].count("\n") == 14
