"""`by`, examples and suggestions. All series are simulated unless a test takes `shared`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari

from dtc import DTC
from dtc.cli.main import main
from dtc.data.dataset import Dataset
from dtc.data.series import z_normalize
from dtc.data.tables.answers import read_examples
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from tests.simulated import waves


def crossed(seed=0, n=120):
    """Series that split by the shape of a bump, by its place, and by their level."""
    random = np.random.default_rng(seed)
    shape, place, level = random.integers(2, size=(3, n, 1))
    u = (np.arange(200) - 50 - 100 * place) / 15
    bump = np.where(shape, (1 + np.sin(3 * np.pi * u) / 2) * (abs(u) < 1), 2 * (1 - abs(u)).clip(0))
    series = (3 * bump + random.normal(0, 0.3, u.shape)) * random.uniform(0.7, 1.4, (n, 1))
    return series + 5 * level, {"pattern": shape[:, 0], "curve": place[:, 0], "level": level[:, 0]}


@pytest.mark.parametrize("by", ["pattern", "curve", "level"])
def test_each_likeness_finds_its_own_grouping_and_keeps_it_when_saved(by, tmp_path):
    (series, truth), (new, new_truth) = crossed(), crossed(1)
    model = DTC(2, by=by).fit(series)
    assert ari(truth[by], model.labels_) == 1
    model.save(tmp_path / "model.dtc")
    assert ari(new_truth[by], DTC.load(tmp_path / "model.dtc").predict(new)) > 0.95


def test_the_heatmap_of_a_curve_peaks_where_the_clusters_differ():
    series, _ = crossed()
    peaks = DTC(2, by="curve").fit(series).heatmap(series).argmax(axis=1)
    assert (np.minimum(abs(peaks - 50), abs(peaks - 150)) < 15).all()


def test_levels_that_span_orders_of_magnitude_are_compared_in_ratios():
    random, truth = np.random.default_rng(0), np.arange(90) % 3
    series = 100.0 ** truth[:, None] * random.lognormal(0, 0.4, (90, 1)) * random.random((90, 30))
    assert ari(truth, DTC(3, by="level").fit_predict(series)) == 1


def test_centred_series_have_no_levels_to_cluster():
    with pytest.raises(InputError, match="another likeness"):
        DTC(2, by="level").fit(z_normalize(waves([10, 10])[0]).round(6))


def test_copies_follow_an_example():
    series = np.concatenate([waves([20, 20])[0], np.repeat(waves([1], seed=1)[0], 6, axis=0)])
    labels = (
        DTC(2).fit(series, examples={0: "a", 1: "a", 2: "a", 20: "b", 21: "b", 40: "b"}).labels_
    )
    assert (labels[40:] == 1).all()


def test_changes_groups_prices_that_move_together_whatever_their_drift():
    random, truth = np.random.default_rng(0), np.arange(18) % 3
    returns = random.normal(0, 0.01, (3, 600))[truth] + random.normal(0, 0.012, (18, 600))
    prices = np.exp((returns + random.normal(0, 0.01, (18, 1))).cumsum(axis=1))
    assert ari(truth, DTC(3, by="changes").fit_predict(prices)) == 1


@pytest.mark.parametrize(
    ("name", "columns"), [("covid_confirmed.csv", None), ("gapminder.csv", "lifeExp")]
)
def test_real_curves_are_clustered_as_tightly_as_by_k_means(shared, name, columns):
    data = read_table(shared / "own" / name, Layout(value_columns=columns))
    rows = z_normalize(data.values)[:, 0]

    def explained(labels):
        return pd.DataFrame(rows).groupby(labels).transform("mean").var().sum()

    peer = KMeans(4, n_init=10, random_state=0).fit_predict(rows)
    assert explained(DTC(4, by="curve").fit_predict(data)) > 0.95 * explained(peer)


def test_real_banks_move_together_and_so_do_oil_firms(shared):
    model = DTC(6, by="changes").fit(read_table(shared / "own" / "stock_prices.csv"))
    cluster = dict(zip(model.ids_, model.labels_, strict=True))
    assert cluster["BAC"] == cluster["JPM"] != cluster["XOM"] == cluster["RRC"]


@pytest.mark.parametrize("wanted", ["pattern", "curve", "level"])
def test_examples_choose_among_groupings(wanted):
    series, truth = crossed()
    model = DTC(2).fit(series, examples=dict(enumerate(truth[wanted][:16])))
    assert ari(truth[wanted], model.labels_) > 0.9


def test_suggestions_start_with_one_of_each_cluster_and_never_repeat():
    series, truth = waves([30, 20, 10])
    model, examples = DTC(3), {}
    assert sorted(truth[model.suggest(series, 3)]) == [0, 1, 2]
    for _ in range(3):
        examples |= {row: truth[row] for row in model.suggest(series, 4)}
        model.fit(series, examples=examples)
    assert len(examples) == 12 and ari(truth, model.labels_) == 1
    assert sorted([*examples, *model.suggest(series, 1000)]) == [*range(60)]


@pytest.mark.parametrize("k", [3, "auto"])
def test_a_group_with_no_example_is_found_and_names_are_saved(k, tmp_path):
    series, truth = waves([25, 25, 25])
    DTC(k).fit(series, examples={60: "fast", 3: "slow"}).save(tmp_path / "model.dtc")
    model = DTC.load(tmp_path / "model.dtc")
    named = np.array(model.cluster_names_)[model.predict(series)]
    assert (named == np.array(["slow", "unnamed 1", "fast"])[truth]).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("each", [2, 4])
def test_one_wrong_answer_spoils_little_else(seed, each):
    series, truth = waves([30, 30, 30], noise=0.6, seed=seed)
    examples = {30 * group + i: group for group in range(3) for i in range(each)} | {20: 1}
    labels = DTC(3).fit(series, examples=examples).labels_
    assert labels[20] == 1 and (labels == truth).mean() > 0.93


def test_examples_beyond_the_sample_and_beside_an_empty_series(monkeypatch):
    monkeypatch.setattr("dtc.recipes.multiscale.recipe.SAMPLE", 40)
    monkeypatch.setattr("dtc.examples.CANDIDATES", 30)
    series, truth = waves([60, 60])
    series[0] = np.nan
    with pytest.warns(UserWarning):
        model = DTC(1).fit(series, examples={119: "b", 1: "a", 61: "b", 2: "a"})
        assert (model.labels_[1:] == 1 - truth[1:]).all() and 0 not in model.suggest(series, 200)
        assert len({*model.suggest(series + 1e-9, 4)} - {*model.examples_}) == 4
        with pytest.raises(InputError, match="too few values"):
            DTC().fit(series, examples={0: "a"})


@pytest.mark.parametrize(
    ("settings", "examples", "message"),
    [
        ({}, {20: "a"}, "from 0 to 19"),
        ({}, {"x": "a"}, "row numbers"),
        ({}, [1, 2], "must map row numbers"),
        ({}, {1: None}, "no name"),
        ({"recipe": "paper"}, {1: "a"}, "multiscale"),
        ({"recipe": "transient", "by": "curve"}, None, "multiscale"),
    ],
)
def test_guidance_that_cannot_be_followed_is_refused(settings, examples, message):
    with pytest.raises(InputError, match=message):
        DTC(**settings).fit(waves([10, 10])[0], examples=examples)


IDS = Dataset(np.zeros((3, 1, 9)), np.array(["007", "North", "=1+1"]))


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,Walk\nNorth,\n'=1+1,Walk\n",
        "\ufeffMy answers\r\n\r\nNote;Name;ID\r\nsure;Walk;7\r\n;;north\r\n; walk ;=1+1\r\n",
    ],
)
def test_answers_as_people_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8", newline="")
    assert read_examples(tmp_path / "a.csv", IDS) == {0: "Walk", 2: "Walk"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("007,a\n", "id,name"),
        ("id,name\nSouth,a\n", "no series has the id 'South'"),
        ("id,name\n007,a\n7,b\n", "both 'a' and 'b'"),
    ],
)
def test_doubtful_answers_are_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=rf"a\.csv: .*{message}"):
        read_examples(tmp_path / "a.csv", IDS)


def test_the_commands_suggestions_are_filled_in_followed_and_never_lost(tmp_path):
    series, truth = waves([15, 15])
    names = pd.Series(np.array(["slow", "=fast"])[truth], [f"s{i}" for i in range(30)])
    pd.DataFrame(series[:, 0], names.index.rename("id")).to_csv(tmp_path / "data.csv")
    out, data = tmp_path / "out", str(tmp_path / "data.csv")
    command, sheet = ["cluster", data, "-k", "2", "-o", str(out)], out / "suggestions.csv"
    assert main(command) == 0
    asked = pd.read_csv(sheet)
    assert list(asked) == ["id", "name"] and asked.name.isna().all()
    asked.assign(name=names[asked.id].to_numpy()).to_csv(sheet, index=False)
    filled = sheet.read_text()
    assert main(command) == 0 and sheet.read_text() == filled

    assert main([*command, "--examples", str(sheet)]) == 0
    assert main(["predict", str(out), data, "-o", str(tmp_path / "new")]) == 0
    for folder in (out, tmp_path / "new"):
        assert pd.read_csv(folder / "labels.csv").cluster.tolist() == [
            *names.replace("=fast", "'=fast")
        ]
    again = pd.read_csv(sheet)
    assert again.id.is_unique and again.name.count() == len(asked) == len(again) / 2


def test_naming_one_series_of_each_cluster_changes_no_cluster():
    series = waves([20, 20, 20], noise=1.5)[0]
    model = DTC(3).fit(series)
    before, rows = model.labels_, model.suggest(series, 3)
    assert ari(before, model.fit(series, examples={row: row for row in rows}).labels_) == 1


def test_a_kind_that_has_no_name_yet_is_asked_about():
    series, truth = waves([60, 60, 15])
    model = DTC(3).fit(series, examples={0: "a", 1: "a", 60: "b", 61: "b"})
    assert 2 in truth[model.suggest(series, 2)]


def test_real_banks_stay_together_when_the_suggestions_are_named(shared):
    data = read_table(shared / "own" / "stock_prices.csv")
    model = DTC(6, by="changes").fit(data)
    sectors = dict.fromkeys(["GOOG", "AAPL", "FB", "BABA", "AMZN", "AMD"], "technology")
    sectors |= dict.fromkeys(["WMT", "SHLD", "BBY", "UAA"], "retail")
    examples = {row: sectors.get(data.ids[row], data.ids[row]) for row in model.suggest(data)}
    cluster = dict(zip(data.ids, model.fit(data, examples=examples).labels_, strict=True))
    assert cluster["BAC"] == cluster["JPM"] and len({*cluster.values()}) == 6


def test_real_working_days_stay_stable_beside_a_few_named_odd_days(shared):
    days = read_table(shared / "own" / "bike_hour.csv", Layout(window="1d", value_columns="cnt"))
    named = {
        "commuter": ["2011-02-09", "2011-06-07", "2012-03-14", "2012-09-12"],
        "weekend": ["2011-02-13", "2011-06-11", "2012-04-15"],
        "storm": ["2011-08-27", "2012-04-22"],
        "holiday": ["2011-07-04", "2012-05-28"],
    }
    rows = {str(day)[:10]: row for row, day in enumerate(days.ids)}
    model = DTC("auto").fit(days, examples={rows[d]: n for n, own in named.items() for d in own})
    assert model.cluster_names_ == [*named] and model.stability_.cluster_verdicts[0] == "stable"
