"""Every figure in the sentences on real files, worked out again from the file with plain pandas.

The clusters are given, so that these tests do not depend on how a recipe groups the series.
"""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from dtc import Layout, read_table
from dtc.data.alignment import comparable
from dtc.report.summary import summarise
from tests.conftest import ROOT
from tests.report.samples import explanation_of

DATA = ROOT.parent / "shared" / "data"
NUMBER = r"(−?[\d,]*\.?\d+)"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the real files are not at hand")


def described(name, cluster_of, by="overall", **layout):
    """The summary, and each series' cluster by id."""
    dataset = comparable(read_table(DATA / name, Layout(**layout))).dataset
    clusters = pd.Series([int(cluster_of(key)) for key in dataset.ids], dataset.ids)
    return summarise(explanation_of(dataset, clusters.to_numpy(), by=by))[0], clusters


def check(summary, clusters, pattern, measure, tolerance=0.005):
    """A claim that fits `pattern` ends in the medians of `measure`, given its other groups."""
    checked = 0
    for cluster in summary.shown:
        inside = clusters == cluster
        for claims in summary._traits(inside.to_numpy()).values():
            for found in filter(None, (re.search(pattern, claim.text) for claim in claims)):
                *words, own, rest = found.groups()
                values = measure(*words, inside=inside)[clusters.index]
                expected = [values[inside].median(), values[~inside].median()]
                said = [float(text.replace("−", "-").replace(",", "")) for text in (own, rest)]
                rounding = 0.5 * 10 ** -len(own.partition(".")[2])
                assert said == pytest.approx(expected, rel=tolerance, abs=rounding), found.string
                checked += 1
    assert checked, pattern


def test_days_of_bicycle_hires():
    rows = pd.read_csv(DATA / "own/bike_hour.csv")
    rows["day"] = pd.to_datetime(rows["dteday"], format="%m/%d/%y").dt.strftime("%Y-%m-%d")
    days, working = (
        rows.pivot(index="hr", columns="day", values="cnt"),
        rows.groupby("day")["workingday"].first(),
    )
    summary, clusters = described(
        "own/bike_hour.csv", working.get, window="1d", value_columns="cnt"
    )

    def stretch(first, last, inside):
        return 100 * days.loc[int(first) : int(last)].mean() / days.mean()

    check(summary, clusters, rf"from (\d\d):00 to (\d\d):00: {NUMBER}% .* {NUMBER}%", stretch)
    weekend = pd.to_datetime(clusters.index[clusters == 0]).dayofweek >= 5
    assert f"{weekend.mean():.0%} fall on Saturdays or Sundays" in summary.profiles[0].matches
    assert "All have workingday “1”, against none of the rest." in summary.profiles[1].matches
    off = days[clusters.index[clusters == 0]].quantile([0.25, 0.5, 0.75], axis=1)
    np.testing.assert_allclose(summary.quartiles(summary.view, 0)[:, 0], off)


def test_barbell_recordings_of_unequal_length():
    with zipfile.ZipFile(DATA / "own/barbell.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".csv")]
        files = {name.split("/")[-1][:-4]: pd.read_csv(archive.open(name)) for name in names}
    kinds = ["bench", "dead", "ohp", "rest", "row", "squat"]
    summary, clusters = described("own/barbell.zip", lambda key: kinds.index(key.split("_")[0]))

    def each(measure):
        return lambda column, inside: pd.Series(
            {key: measure(rows[column]) for key, rows in files.items()}
        )

    check(
        summary,
        clusters,
        rf"In (.*), their mean is \w+: {NUMBER}, against {NUMBER}",
        each(np.mean),
        0.01,
    )
    check(
        summary, clusters, rf"In (.*), their range is \w+: {NUMBER}, against {NUMBER}", each(np.ptp)
    )
    # A repetition is where the three axes, together, first match themselves again.
    for key in clusters.index[clusters == kinds.index("row")]:
        axes = files[key].filter(like="axis")
        alike = pd.Series({lag: axes.corrwith(axes.shift(lag)).mean() for lag in range(6, 34)})
        period = summary.measures.period[clusters.index.get_loc(key)]
        assert period == pytest.approx(alike.idxmax(), abs=1.5)


def test_stock_prices():
    prices = pd.read_csv(DATA / "own/stock_prices.csv", index_col="date").dropna()
    risen = {"AMZN", "AMD", "FB", "BABA", "MA", "GOOG", "JPM", "BBY"}.__contains__
    summary, clusters = described("own/stock_prices.csv", risen)
    growth = prices.iloc[-1] / prices.iloc[0]
    check(summary, clusters, rf"end at {NUMBER} times .* against {NUMBER}", lambda inside: growth)

    def together(inside):
        changes = prices.pct_change()
        others = {key: changes.loc[:, inside].drop(columns=key, errors="ignore") for key in changes}
        return pd.Series({key: changes[key].corr(own.mean(axis=1)) for key, own in others.items()})

    summary, clusters = described("own/stock_prices.csv", risen, "changes")
    check(summary, clusters, rf"correlate {NUMBER} .* against {NUMBER}", together)


def test_prescriptions_by_their_typical_year():
    keys = ["Concession", "Type", "ATC2"]
    rows = pd.read_csv(DATA / "field/prescriptions.csv", parse_dates=["Month"])
    series = rows.assign(id=rows[keys].agg(" / ".join, axis=1)).pivot(
        index="Month", columns="id", values="Scripts"
    )
    layout = {"id_column": ",".join(keys), "value_columns": "Scripts"}
    summary, clusters = described("field/prescriptions.csv", lambda key: "Safety" in key, **layout)

    def stretch(first, last, inside):
        first, last = (pd.to_datetime(name, format="%b").month for name in (first, last))
        chosen = (series.index.month - first) % 12 <= (last - first) % 12
        return 100 * series[chosen].mean() / series.mean()

    assert summary.view.cycle == "year"
    check(summary, clusters, rf"from (\w+) to (\w+): {NUMBER}% .* {NUMBER}%", stretch)
    assert "low from Feb" in summary.profiles[1].sentence
    assert summary.profiles[1].matches == "All have Type “Safety net”, against none of the rest."


def test_homes_by_their_typical_day():
    homes = pd.read_csv(DATA / "field/homes.csv", index_col="time", parse_dates=True)
    truth = pd.read_csv(DATA / "field/truth/homes.csv", dtype=str).set_index("id")["label"]
    summary, clusters = described("field/homes.csv", (truth == truth.iloc[0]).get, "cycle")

    def stretch(first, last, inside):
        return 100 * homes.between_time(first, last).mean() / homes.mean()

    check(summary, clusters, rf"from (\S+) to (\S+): {NUMBER}% .* {NUMBER}%", stretch)
    typical = homes[clusters.index].groupby(homes.index.time).mean()
    np.testing.assert_allclose(summary.view.values[:, 0], typical.T, atol=1e-9)
