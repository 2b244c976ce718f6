"""Public data sets, read from the files as their owners published them."""

import pytest
from sklearn.metrics import adjusted_rand_score

import dtc
from dtc.data.alignment import comparable
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table


@pytest.mark.parametrize(
    ("name", "window", "shape", "an_id"),
    [
        ("nyc_taxi.csv", "1d", (215, 1, 48), "2014-11-02"),
        ("stock_prices.csv", None, (20, 1, 929), "BABA"),  # the weekdays since the last listing
        ("covid_confirmed.csv", None, (285, 1, 909), "Ontario / Canada"),
        ("gapminder.csv", None, (142, 3, 12), "Korea, Rep."),
        ("yeast_diauxic.txt", None, (230, 1, 7), "YDR025W"),
        ("skab_valve.csv", None, (8, 1, 1200), "Pressure"),
        ("skab_valve.csv", "30s", (40, 8, 30), "2020-03-09 10:15:00"),
        ("barbell.zip", None, (96, 3, 498), "bench_00"),
    ],
)
def test_each_is_read_whole(shared, name, window, shape, an_id):
    dataset = comparable(read_table(shared / "own" / name, Layout(window=window))).dataset
    assert dataset.values.shape == shape
    assert an_id in dataset.ids


def test_days_of_bicycle_hires_part_into_working_days_and_others(shared):
    path = shared / "own" / "bike_hour.csv"
    days = dtc.windows(path, "1d", value_columns="cnt", label_column="workingday")
    assert len(days) + len(days.left_out) == 731
    assert adjusted_rand_score(days.labels, dtc.DTC(2).fit_predict(days)) >= 0.93
