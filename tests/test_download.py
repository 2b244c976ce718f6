"""The client and the UCR sources, against loopback servers."""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from dtc.errors import InputError
from tests.conftest import ROOT
from tests.servers import RECORDS, Servers, dead_sources, toy_splits, zipped
from workflow.steps.fetch import ucr as fetch_ucr
from workflow.study.archives import download
from workflow.study.archives.download import DownloadError

TRAIN, TEST = toy_splits()
FAULTS = ["429", "500", "503", "204", "html", "empty list", "cut", "short", "corrupt", "hang up"]


@pytest.fixture
def servers():
    with Servers() as running:
        running.add_ucr("BeetleFly", TRAIN, TEST)
        yield running


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses, recorded and not made."""
    recorded = []
    monkeypatch.setattr(download, "sleep", recorded.append)
    return recorded


def fetch(root, sources, name="BeetleFly", out="raw files"):
    fetch_ucr.run(name, RECORDS, None, str(root / "the cache"), sources, root / out)
    return root / out


def cached(root):
    return sorted(path.name for path in (root / "the cache").rglob("*") if path.is_file())


def assert_whole(folder):
    files = {"BeetleFly_TEST.ts": TEST, "BeetleFly_TRAIN.ts": TRAIN}
    sums = [
        f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in files.items()
    ]
    found = {path.name: path.read_text() for path in folder.iterdir()}
    assert found == files | {"SHA256SUMS": "".join(sums)}


def test_a_set_is_downloaded_once_by_a_client_that_names_itself(tmp_path, servers):
    assert_whole(fetch(tmp_path, servers.sources))
    assert servers.downloads() == ["BeetleFly_TRAIN.ts", "BeetleFly_TEST.ts"]
    assert all("deep-temporal-clustering" in request.user_agent for request in servers.requests)
    servers.requests.clear()
    assert_whole(fetch(tmp_path, servers.sources))
    assert servers.requests == []


def test_a_file_damaged_in_the_cache_is_fetched_again_alone(tmp_path, servers):
    fetch(tmp_path, servers.sources)
    (tmp_path / "the cache/ucr/BeetleFly_TEST.ts").write_text(TEST.replace("1", "7"))
    servers.requests.clear()
    assert_whole(fetch(tmp_path, servers.sources))
    assert servers.downloads() == ["BeetleFly_TEST.ts"]


@pytest.mark.parametrize("fault", [*FAULTS, "stall", "silent"])
def test_a_passing_fault_is_retried(tmp_path, servers, fault):
    servers.fail("zenodo", fault, times=1, match="TEST")
    assert_whole(fetch(tmp_path, servers.sources | {"read_timeout": 0.3, "ucr_fallback": ""}))
    assert servers.downloads().count("BeetleFly_TEST.ts") >= 2


@pytest.mark.parametrize("fault", [*FAULTS, "403", "404", "silent"])
def test_a_lasting_fault_goes_to_the_fallback(tmp_path, servers, fault):
    servers.fail("zenodo", fault)
    assert_whole(fetch(tmp_path, servers.sources | {"read_timeout": 0.5}))
    assert cached(tmp_path) == ["BeetleFly.zip", "BeetleFly.zip.sha256"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_everywhere_is_one_line_and_leaves_nothing(tmp_path, servers, fault):
    servers.fail("zenodo", fault, match=".ts")
    servers.fail("ucr_fallback", fault)
    with pytest.raises(DownloadError, match=r"^[^\n]*BeetleFly: Zenodo: .* site: .*mirror=DIR$"):
        fetch(tmp_path, servers.sources)
    assert cached(tmp_path) == []
    assert [path.name for path in tmp_path.iterdir()] == ["the cache"]


def test_plain_addresses_serve_when_the_api_has_moved_and_are_still_checked(tmp_path, servers):
    servers.fail("zenodo", "404", match="/api/")
    servers.fail("zenodo", "short", times=1, match="TRAIN")
    servers.fail("zenodo", "html", times=1, match="TEST")
    assert_whole(fetch(tmp_path, servers.sources | {"ucr_fallback": ""}))


def test_waits_double(tmp_path, servers, waits):
    servers.fail("zenodo", "503", times=3, retry_after="soon")
    fetch(tmp_path, servers.sources | {"backoff": 1})
    assert waits == [1, 2, 4]


def test_retry_after_is_obeyed_as_seconds_and_as_a_date(tmp_path, servers, waits):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True)
    servers.fail("zenodo", "429", times=1, retry_after="300")
    servers.fail("zenodo", "429", times=1, retry_after=later)
    fetch(tmp_path, servers.sources | {"ucr_fallback": ""})
    assert waits == [300, pytest.approx(170, abs=30)]


def test_an_excessive_retry_after_goes_to_the_fallback_at_once(tmp_path, servers, waits):
    servers.fail("zenodo", "429", retry_after="3600")
    assert_whole(fetch(tmp_path, servers.sources))
    assert waits == []


def test_with_no_network_it_gives_up_early_and_says_what_to_do(tmp_path, waits):
    with dead_sources() as sources, pytest.raises(DownloadError, match=r"no conn.*mirror=DIR"):
        fetch(tmp_path, sources)
    assert waits == [1, 1]


def test_servers_that_accept_but_never_answer_are_given_up(tmp_path, waits):
    with dead_sources(silent=True) as sources, pytest.raises(DownloadError, match="timed out"):
        fetch(tmp_path, sources | {"read_timeout": 0.02})
    assert waits == [1, 2, 4] * 2


def test_a_slow_first_reply_is_retried(tmp_path, servers):
    servers.fail("zenodo", "silent", times=1)
    assert_whole(fetch(tmp_path, servers.sources | {"read_timeout": 0.3}))
    assert {request.service for request in servers.requests} == {"zenodo"}


def test_the_other_source_comes_before_a_long_wait(tmp_path, servers, waits):
    servers.fail("zenodo", "429", retry_after="300")
    assert_whole(fetch(tmp_path, servers.sources))
    assert waits == [] and [each.service for each in servers.requests] == ["zenodo", "ucr_fallback"]


def test_when_both_ask_for_a_wait_the_shorter_is_taken(tmp_path, servers, waits):
    servers.fail("zenodo", "429", retry_after="300")
    servers.fail("ucr_fallback", "429", times=1, retry_after="60")
    assert_whole(fetch(tmp_path, servers.sources))
    assert waits == [60]


def test_a_source_that_always_asks_for_a_wait_is_given_up(tmp_path, servers, waits):
    servers.fail("zenodo", "429", retry_after="300")
    with pytest.raises(DownloadError, match="HTTP 429"):
        fetch(tmp_path, servers.sources | {"ucr_fallback": ""})
    assert waits == [300] * 3


def test_an_unknown_name_gets_a_suggestion_and_nothing_is_cached(tmp_path, servers):
    with pytest.raises(InputError, match=r"BeetleFli is not a known .*did you mean BeetleFly"):
        fetch(tmp_path, servers.sources, "BeetleFli")
    assert cached(tmp_path) == []


def test_a_zip_without_the_set_is_not_cached(tmp_path, servers):
    servers.ucr = {"BeetleFly.zip": zipped({"BeetleFly.txt": "A description."})}
    with pytest.raises(DownloadError, match="BeetleFly_TRAIN and BeetleFly_TEST"):
        fetch(tmp_path, servers.sources)
    assert cached(tmp_path) == []


def test_an_endless_reply_is_stopped(tmp_path, servers, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 100)
    with pytest.raises(DownloadError, match="exceeds 100 bytes"):
        fetch(tmp_path, servers.sources)
    assert cached(tmp_path) == []


def test_parallel_jobs_share_a_cache(tmp_path, servers):
    with ThreadPoolExecutor(6) as pool:
        for folder in pool.map(lambda i: fetch(tmp_path, servers.sources, out=str(i)), range(6)):
            assert_whole(folder)
    assert len(cached(tmp_path)) == 4


def test_a_job_killed_in_mid_transfer_keeps_finished_files_and_leaves_no_other(tmp_path, servers):
    servers.fail("zenodo", "stall", times=1, match="TEST")
    script = (
        "import json, sys; from pathlib import Path; from workflow.steps.fetch.ucr import run;"
        "run('BeetleFly', Path(sys.argv[1]), None, 'the cache', json.loads(sys.argv[2]), Path('x'))"
    )
    command = [sys.executable, "-c", script, RECORDS, json.dumps(servers.sources)]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}) as job:
        stalled = servers.stalled.wait(60)
        job.kill()
    assert stalled
    assert cached(tmp_path) == ["BeetleFly_TRAIN.ts", "BeetleFly_TRAIN.ts.sha256"]
    assert not (tmp_path / "x").exists()
    servers.requests.clear()
    assert_whole(fetch(tmp_path, servers.sources))
    assert servers.downloads() == ["BeetleFly_TEST.ts"]
