"""What a new user runs first: the demo, and `all` against servers as unkind as the real ones."""

from itertools import groupby

import numpy as np
import pandas as pd

from dtc.data.mms.events import read_events
from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import format_utc
from dtc.data.space.tt2000 import SECOND
from tests.checkout import Checkout
from tests.servers import RECORDS, Servers, toy_splits


def test_the_demo(tmp_path):
    checkout = Checkout(tmp_path / "project")
    checkout.run("demo", "--cores", "2")
    table = pd.read_csv(checkout.folder / "results/demo/table1.csv")
    auc = table.groupby(["dataset", "method"]).auc.mean()
    assert auc["MMS (simulated)", "transient"] > 0.9
    assert auc["ItalyPowerDemand", "multiscale"] > auc["ItalyPowerDemand", "dtc"] + 0.1
    assert "simulated throughout" in (checkout.folder / "results/demo/report.html").read_text()
    assert not checkout.planned("demo")


def survey_days(folder, events, holed):
    """Simulated files of the minutes around each event, whose rate changes inside its window."""
    for _, day in groupby(events, lambda event: format_utc(event.centre)[:10]):
        seconds = np.concatenate([np.arange(-50, 10, 1 / 8), np.arange(10, 50, 1 / 16)])
        offsets = (seconds * SECOND).astype(np.int64)
        day = list(day)
        time = np.unique([event.centre + offsets for event in day])
        flag = np.zeros(len(time))
        for event in set(day) & set(holed):
            flag[abs(time - event.centre) < SECOND] = 2
        field = turbulence(len(time), 16, np.random.default_rng(0))
        yield write_cdf(folder, time, field, flag=flag)


def test_all_with_the_shipped_event_list(tmp_path):
    events = read_events(RECORDS.with_name("events.csv"))
    days = [format_utc(event.centre)[:10] for event in events]
    lost = 2 + days.count(days[-1])
    checkout = Checkout(tmp_path / "project")
    with Servers() as servers:
        servers.add_ucr("BeetleFly", *toy_splits())
        servers.add_cdf(*list(survey_days(tmp_path / "cdf", events, events[:2]))[:-1])
        servers.fail("zenodo", "silent", times=1)
        servers.fail("ucr_fallback", "503")
        servers.fail("sdc", "429", times=1, retry_after="300")
        checkout.configure(
            datasets=["BeetleFly", "MMS"],
            metrics=["CID"],
            trials=1,
            paper={"schedule": {"max_epochs": 1}},
            kshape={"max_iter": 1},
            bootstrap={"samples": 20, "permutations": 20},
            sources=servers.sources | {"read_timeout": 2},
        )
        checkout.run("all", "--cores", "2")
    results = checkout.folder / "results"
    assert "waiting" not in (results / "logs/fetch_events.log").read_text()
    table = pd.read_csv(results / "table1.csv")
    assert set(table.n[table.name == "MMS"]) == {104 - lost}
    for name in ("table1.md", "table1.tex", "report.html"):
        text = (results / name).read_text()
        assert f"MMS (simulated), {lost} of 104 left out" in text and str(events[0]) in text
