"""What a new user runs first: the demo, and the shipped event list against an unkind server."""

from itertools import groupby

import numpy as np
import pandas as pd

from dtc.data.mms.events import read_events
from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import format_utc
from dtc.data.space.tt2000 import SECOND
from tests.checkout import Checkout
from tests.servers import RECORDS, Servers
from workflow.steps.fetch import events as fetch_events
from workflow.steps.fit import detector
from workflow.steps.prepare import events as prepare_events
from workflow.steps.score import dataset as score
from workflow.steps.score import tabulate


def test_the_demo(tmp_path):
    checkout = Checkout(tmp_path / "project")
    checkout.replace("workflow/resources/demo.yaml", "[CID, EUCL]\ntrials: 2", "[CID]\ntrials: 1")
    checkout.replace("workflow/resources/demo.yaml", "GunPoint, ", "")
    checkout.append("workflow/resources/demo.yaml", "window: {length: 240}\n")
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


def test_the_shipped_event_list_reaches_table_1_with_its_losses_named(tmp_path, caplog):
    caplog.set_level("INFO")
    events, window = read_events(listed := RECORDS.with_name("events.csv")), {"length": 1440}
    days = [format_utc(event.centre)[:10] for event in events]
    lost = 2 + days.count(days[-1])
    raw, series, truth, fit, scores = (tmp_path / name for name in "abcde")
    with Servers() as servers:
        servers.add_cdf(*list(survey_days(tmp_path / "cdf", events, events[:2]))[:-1])
        servers.fail("sdc", "429", times=1, retry_after="300")
        fetch_events.run(listed, window, None, str(tmp_path / "cache"), servers.sources, raw)
    assert "did not deliver" in caplog.text and "waiting" not in caplog.text
    prepare_events.run(raw, listed, window, series, truth)
    detector.run(series, "window_std", fit)
    score.run(
        "MMS", series, truth, [fit], {"samples": 9, "permutations": 9}, scores, tmp_path / "f"
    )
    csv, *texts = (tmp_path / f"table1.{suffix}" for suffix in ("csv", "md", "tex"))
    tabulate.run([scores], RECORDS.with_name("paper_table1.csv"), csv, *texts, tmp_path / "g")
    assert pd.read_csv(csv).n.tolist() == [104 - lost]
    for text in (path.read_text() for path in texts):
        assert f"MMS (simulated), {lost} of 104 left out" in text and str(events[0]) in text
