"""Every kind of source goes through the one reader, and brings along what it knows."""

import gzip
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dtc import DTC, InputError, Layout, read_table, windows
from dtc.data.tables.read import read_recording
from tests.tables.samples import CLASSES, IDS, STEPS, X, check, csv, long, read, wide

HOURS = pd.date_range("2024-03-04", periods=STEPS, freq="h", name="time")
REGIONS = np.array(["north", "south", "east"])[CLASSES]


def test_a_fit_and_a_prediction_take_paths(tmp_path):
    wide(id=IDS).to_csv(tmp_path / "a.csv", index=False)
    model = DTC(3).fit(tmp_path / "a.csv")
    assert list(model.ids_) == IDS
    np.testing.assert_array_equal(model.labels_, DTC(3).fit(X).labels_)
    (tmp_path / "new").mkdir()
    for name, values in zip(IDS, X, strict=True):
        np.savetxt(tmp_path / "new" / f"{name}.txt", values)
    np.testing.assert_array_equal(model.predict(str(tmp_path / "new")), model.labels_[::-1])


def test_arrays_are_fitted_without_the_table_reader():
    code = (
        "import sys, numpy, dtc.clusterer as c; c.Clusterer(2).fit(numpy.eye(12));"
        "print(*(name for name in sys.modules if name.startswith('dtc.data.tables.')))"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert set(loaded.stdout.split()) <= {"dtc.data.tables.layout"}


def test_a_frame_with_dates_down_its_index_has_a_series_in_each_column():
    check(read_table(pd.DataFrame(X[:20].T, HOURS)), X[:20], [*map(str, range(20))])
    with pytest.raises(InputError, match="layout='wide'"):  # or windows, named by their starts
        read_table(pd.DataFrame(X, HOURS[: len(X)]))


def test_other_columns_come_along_and_a_guessed_label_is_named(tmp_path):
    dataset = read(tmp_path, csv(wide(id=IDS, region=REGIONS, age=X[:, 0] * 9)))
    assert (dataset.label_column, list(dataset.attributes)) == ("column 'region'", ["age"])
    np.testing.assert_allclose(dataset.attributes["age"], X[:, 0] * 9)
    frame = long().assign(region=REGIONS.repeat(STEPS), floor=CLASSES.repeat(STEPS))
    dataset = read(tmp_path, csv(frame.sample(frac=1, random_state=0)), label_column="none")
    order = [IDS.index(name) for name in dataset.ids]
    np.testing.assert_equal(dataset.attributes, {"region": REGIONS[order], "floor": CLASSES[order]})
    assert not read(tmp_path, csv(wide()), value_columns="1-20").attributes


def test_windows_keep_the_columns_that_hold_for_a_whole_window():
    frame = pd.DataFrame({"load": X[0], "shift": np.arange(STEPS) // 8 % 3 + 5}, HOURS)
    assert list(windows(frame, "8h", value_columns="load").attributes["shift"]) == [5, 6, 7, 5, 6]


def test_every_file_of_several_archives_is_a_series(tmp_path):
    for place, name in enumerate("ab"):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            for row in range(3):
                archive.writestr(f"{row}.csv", csv(pd.DataFrame({"x": X[3 * place + row]})))
    dataset = read_table([tmp_path / "a.zip", tmp_path / "b.zip"])
    check(dataset, X[:6], [f"{name}/{row}" for name in "ab" for row in range(3)])
    assert list(dataset.attributes["folder"]) == [*"aaabbb"]


def test_files_in_one_folder_may_each_be_saved_in_another_way(tmp_path):
    ways = [
        csv,
        lambda frame: csv(frame, sep=";", decimal=","),
        lambda frame: "Run of 3 May\n" + csv(frame) + "\nSource: the lab\n",
        lambda frame: "Run of 4 May\n" + csv(frame).replace("\n", "\n\n"),
        lambda frame: csv(frame.iloc[:, ::-1]).rstrip(),
        lambda frame: csv(frame.assign(note="two\nlines")),
        lambda frame: csv(frame, quoting=1) + "# end\n",
        lambda frame: csv(frame).replace("\n", "\nUTC,V,\n", 1),
    ]
    for row, values in enumerate(X):
        frame = pd.DataFrame({"time": HOURS, "x": values, "note": "fine"})
        (tmp_path / f"{row + 1}.csv").write_text(ways[row % len(ways)](frame))
    check(read_table(tmp_path, Layout(label_column="none")))


def test_rows_that_repeat_a_time_and_its_value_are_one(tmp_path):
    frame = pd.DataFrame({"weather": "rain", "time": HOURS, "cars": X[0]})
    text = csv(pd.concat([frame, frame[::2].assign(weather="mist")]).sort_values("time"))
    for options in ({}, {"value_columns": "cars"}, {"id_column": "none"}):
        check(
            read(tmp_path, text, window="8h", label_column="none", **options),
            X[0].reshape(5, 8),
            [*map(str, HOURS[::8])],
        )


def test_names_of_weekdays_and_seconds_since_midnight_are_not_the_data(tmp_path):
    frame = pd.DataFrame(
        {"week": HOURS.day_name(), "date_time": HOURS, "kW": X[0], "no": X[1] * 99 // 1}
    )
    for seconds in (3600, 60):
        (tmp_path / "a.csv").write_text(csv(frame.assign(NSM=HOURS.hour * seconds)))
        recording = read_recording(tmp_path / "a.csv")
        assert recording.channels == ("kW", "no")
        np.testing.assert_array_equal(recording.times, HOURS)
        assert list(read_table(tmp_path / "a.csv").ids) == ["kW", "no"]


@pytest.mark.parametrize("form", ["%Y-%jT%H:%M:%S.%f", "%Y%m%dT%H%M%S", "%d %b %Y %H:%M UTC"])
def test_times_are_known_by_their_cells(tmp_path, form):
    dataset = read(
        tmp_path, csv(pd.DataFrame({"when": HOURS.strftime(form), "a": X[0], "b": X[1]}))
    )
    np.testing.assert_array_equal(dataset.times, HOURS)


@pytest.mark.parametrize("times", [HOURS, None])
def test_text_in_the_first_row_of_a_long_table_is_no_unit(tmp_path, times):
    frame = long(HOURS, ids=[f"m{name}" for name in IDS]).astype({"value": object})
    frame.loc[0, "value"] = "broken"
    with pytest.raises(InputError, match="row 2, column 'value': 'broken' is not a number"):
        read(tmp_path, csv(frame.drop(columns="time") if times is None else frame))


def test_merged_cells_and_formulas_in_a_workbook(tmp_path):
    long(HOURS).set_index(["id", "time"]).to_excel(tmp_path / "a.xlsx")
    check(read_table(tmp_path / "a.xlsx"), X, IDS)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book.active["C5"] = "=C4*2"
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="'C5' count as empty, since they hold formulas"):
        assert np.isnan(read_table(tmp_path / "a.xlsx").values).sum() == 1


def test_binary_files_are_read_or_named(tmp_path):
    wide(id=IDS).to_feather(tmp_path / "a.feather")
    check(read_table(tmp_path / "a.feather"), X, IDS)
    for content, kind in (
        (gzip.compress(b"1,2,3"), "compressed"),
        (pickle.dumps(X), "pickle"),
        (b"\x89HDF\r\n\x1a\n\0\0\0", "HDF5"),
        (wide().to_json().encode(), "JSON"),
        (X.tobytes(), "binary"),
    ):
        with pytest.raises(InputError, match=rf"data\.csv: a {kind}"):
            read(tmp_path, content)


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("listing", [False, True])
def test_cdaweb_files(tmp_path, listing, width):
    times = pd.date_range("2008-04-05 03:00:00.007", periods=STEPS, freq="3s")
    values = np.where(np.arange(STEPS) == 7, -1e31, X[:width])
    names, parts = [f"B{axis}_GSM" for axis in "XYZ"[:width]], "xyz"[:width]
    if listing:
        head = ["EPOCH    " + "   ".join(names), " ".join(f"  (@_{p}_component_)" for p in parts)]
        head += ["dd-mm-yyyy hh:mm:ss.ms" + "   nT" * width]
        stamps, mark = times.strftime("%d-%m-%Y %H:%M:%S.%f").str[:-3], "    "
    else:
        names = [
            f"{name}_(@_{part}_component_)_nT" for name, part in zip(names, parts, strict=True)
        ]
        head = [",".join(["EPOCH_yyyy-mm-ddThh:mm:ss.sssZ", *names])]
        stamps, mark = times.strftime("%Y-%m-%dT%H:%M:%S.%f").str[:-3] + "Z", ","
    rows = [
        mark.join([t, *(f"{v:.5E}" for v in row)]) for t, row in zip(stamps, values.T, strict=True)
    ]
    above = ['#   TEXT   "Level 2, in nT; version 1, 2008', "#"] * 200 + ["#  1. Epoch", "#"]
    below = ["#", "#  Key Parameter and Survey data (labels K0,K1,K2) are preliminary browse data."]
    below += ["#  Generated by CDAWeb on: Sat Apr  5 03:00:00 2008"]
    (tmp_path / "a.txt").write_text("\n".join(above + head + rows + below))
    recording = read_recording(tmp_path / "a.txt", Layout())
    np.testing.assert_allclose(recording.values[0], np.where(values < -1e30, np.nan, values))
    np.testing.assert_array_equal(recording.times, times)
    assert list(recording.channels) == names
