"""Files that were once misread or refused. Each test stands for a kind of file."""

import datetime
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_recording, read_table
from dtc.errors import InputError, option, spelling
from tests.tables.samples import (
    CLASSES,
    COUNT,
    COUNTS,
    IDS,
    LABELS,
    NAMES,
    STEPS,
    X,
    bare,
    check,
    csv,
    long,
    read,
    wide,
)

DAYS = pd.date_range("2020-01-01", periods=STEPS, name="date")
CODES = ["CA", "TX", "NY", "WA", "OR", "NV", "UT", "AZ"]
TWO = np.stack([X, -X], axis=1)


def joined(values):
    return ",".join(map(str, values))


@pytest.mark.parametrize("values", [X, COUNTS], ids=["fractions", "counts"])
@pytest.mark.parametrize("code", ["ID", "NO", "NR", "HR", "DS"])
@pytest.mark.parametrize("place", [0, 4])
def test_a_series_may_be_called_id(tmp_path, code, place, values):
    names = [*CODES[:place], code, *CODES[place:]]
    frame = pd.DataFrame(values[:9].T, DAYS, names)
    check(read(tmp_path, csv(frame, index=True)), values[:9], names)
    check(read(tmp_path, csv(frame.iloc[:, :6])), values[:6], names[:6])


@pytest.mark.parametrize("names", [["battery", "load", "heat"], ["cell_1", "cell_2", "cell_3"]])
def test_a_series_that_falls_steadily_is_no_clock(tmp_path, names):
    values = np.vstack([np.linspace(4.2, 3.1, STEPS), X[:2]])
    text = csv(pd.DataFrame(values.T, columns=names))
    check(read(tmp_path, text, layout="columns"), values, names)
    if names[0] == "battery":
        check(read(tmp_path, text), values, names)
    else:  # three numbered columns may also be three steps
        with pytest.raises(InputError, match="--layout columns"):
            read(tmp_path, text)


@pytest.mark.parametrize("form", ["acc{c}_{t}", "t{t}_acc{c}", "acc{c}[{t}]"])
def test_numbered_channels_are_channels(tmp_path, form):
    names = [form.format(c=channel, t=step) for channel in (1, 2) for step in range(10)]
    dataset = read(tmp_path, csv(wide(TWO[..., :10].reshape(COUNT, -1), names)))
    check(dataset, TWO[..., :10])
    assert dataset.channels == ("acc1", "acc2")


def test_days_and_their_hours_are_one_run_of_steps(tmp_path):
    names = [f"day{day}_h{hour}" for day in range(4) for hour in range(10)]
    check(read(tmp_path, csv(wide(names=names))))


@pytest.mark.parametrize("form", ["%b_%Y", "sales_%Y_%m", "X%Y.%m.%d", "%m/%Y", "%B %Y"])
def test_dates_within_names_are_times_and_no_channels(tmp_path, form):
    months = pd.date_range("2020", periods=36, freq="MS")
    dataset = read(tmp_path, csv(wide(X[:, :36], months.strftime(form)).sort_index(axis=1)))
    check(dataset, X[:, :36])
    np.testing.assert_array_equal(dataset.times, months)


def test_quarters_in_a_header(tmp_path):
    names = [f"Q{quarter} {year}" for quarter in range(1, 5) for year in range(2010, 2020)]
    dataset = read(tmp_path, csv(wide(X.reshape(-1, 10, 4).swapaxes(1, 2).reshape(X.shape), names)))
    check(dataset)
    np.testing.assert_array_equal(dataset.times, pd.date_range("2010", periods=STEPS, freq="QS"))


def test_three_years_are_a_header_and_a_footnote_is_no_row(tmp_path):
    check(
        read(tmp_path, csv(wide(COUNTS[:8, :3], [2000, 2010, 2020], land=CODES))),
        COUNTS[:8, :3],
        CODES,
    )
    text = csv(pd.DataFrame(X[:8].T, DAYS, CODES), index=True) + "\nSource: the census\n"
    check(read(tmp_path, text), X[:8], CODES)


def test_hours_that_run_from_1_to_24_stay_in_their_day(tmp_path):
    frame = pd.DataFrame({"Date": DAYS[:3].repeat(24), "Hour": [*range(1, 25)] * 3})
    dataset = read(tmp_path, csv(frame.assign(load=X[:3, :24].ravel())), window="1d")
    check(dataset, X[:3, :24], list(DAYS[:3].astype(str)))


def test_sensors_of_one_recording_come_with_a_hint(tmp_path):
    frame = pd.DataFrame(X[:8].T, DAYS, CODES).assign(anomaly=np.arange(STEPS) // 30)
    dataset = read(tmp_path, csv(frame, index=True))
    check(dataset, X[:8], CODES)
    assert "--window" in dataset.description
    assert "dtc states" in dataset.description


@pytest.mark.parametrize(
    ("separator", "thousands", "decimal"),
    [(";", ".", ","), (";", " ", ","), (";", "\u202f", ","), (",", ",", "."), ("\t", "'", ".")],
)
@pytest.mark.parametrize("header", [True, False])
def test_thousands_separators(tmp_path, separator, thousands, decimal, header):
    values = (X * 2000).round(2)
    marks = str.maketrans({",": thousands, ".": decimal})
    frame = wide(values).map(lambda value: f"{value:,.2f}".translate(marks))
    check(read(tmp_path, csv(frame, sep=separator, header=header)), values)


@pytest.mark.parametrize(("separator", "thousands", "decimal"), [(";", ".", ","), (",", ",", ".")])
def test_whole_thousands_need_the_decimal_mark(tmp_path, separator, thousands, decimal):
    values = COUNTS * 30
    text = csv(wide(values).map(lambda value: f"{value:,}".replace(",", thousands)), sep=separator)
    with pytest.raises(InputError, match=f"--decimal \\{decimal}"):
        read(tmp_path, text)
    check(read(tmp_path, text, decimal=decimal), values)


@pytest.mark.parametrize("units", ["s,V,A,K", ",m/s,,", "[s],[nT],[nT],[nT]", "s,volts,amps,hours"])
def test_a_row_of_units_is_skipped(tmp_path, units):
    frame = pd.DataFrame(X[:3].T, pd.RangeIndex(STEPS, name="time"), ["up", "down", "flat"])
    dataset = read(tmp_path, csv(frame, index=True).replace("\n", f"\n{units}\n", 1))
    check(dataset, X[:3], list(frame))
    assert "skipped the units in row 2" in dataset.description


@pytest.mark.parametrize("left", [0, 1])
def test_an_empty_or_nearly_empty_series_is_left_out_and_named(tmp_path, left):
    values = X.copy()
    values[3, left:] = np.nan
    names = [f"site {name}" for name in IDS]
    for text in (
        csv(wide(values, id=names)),
        csv(pd.DataFrame(values.T, DAYS, names), index=True),
        csv(long(ids=names).assign(value=values.ravel())),
    ):
        dataset = read(tmp_path, text)
        check(dataset, np.delete(X, 3, axis=0), names[:3] + names[4:])
        assert list(dataset.left_out) == [names[3]]
        assert f"left out series {names[3]!r}" in dataset.description


@pytest.mark.parametrize("typo", ["Nörth", "nörth.", unicodedata.normalize("NFD", "nörth")])
def test_a_misspelt_id_is_no_new_series(tmp_path, typo):
    frame = long(ids=["nörth", *IDS[1:]])
    frame.loc[5, "id"] = typo
    assert list(read(tmp_path, csv(frame)).left_out) == [typo]
    frame.loc[5:15, "id"] = typo
    with pytest.raises(InputError, match="spelt in two ways"):
        read(tmp_path, csv(frame))


@pytest.mark.parametrize("start", ["2012-03-10", "2012-11-03"], ids=["forward", "back"])
@pytest.mark.parametrize("form", ["%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M"])
def test_am_pm_and_a_change_of_the_clocks(tmp_path, start, form):
    local = pd.date_range(start, periods=STEPS, freq="h", tz="America/New_York").tz_localize(None)
    expected = pd.DataFrame(X.T, local).groupby(level=0).mean().asfreq("h")
    names = [f"site {name}" for name in IDS]
    for text in (
        csv(long(local.strftime(form), ids=names)),
        csv(pd.DataFrame(X.T, local.strftime(form), names), index=True),
    ):
        dataset = read(tmp_path, text)
        check(dataset, expected.to_numpy().T, names)
        np.testing.assert_array_equal(dataset.times, expected.index)


def test_a_header_one_name_short_has_row_names(tmp_path):
    frame = wide(id=IDS).set_axis(range(1, COUNT + 1))
    check(read(tmp_path, csv(frame, index=True, index_label=False)), X, IDS)
    frame = wide().set_axis(range(11, 11 + COUNT))
    check(read(tmp_path, csv(frame, index=True, index_label=False)), X, list(map(str, frame.index)))


@pytest.mark.parametrize("period", [5, 12, 60])
@pytest.mark.parametrize("count", [3, 30])
def test_a_bare_matrix_of_columns_is_refused_with_the_option(tmp_path, period, count):
    random = np.random.default_rng(0)
    values = np.sin(2 * np.pi * (np.arange(200) / period + random.random((count, 1))))
    values += random.normal(0, 0.2, values.shape)
    text = bare(pd.DataFrame(values.T))
    with pytest.raises(InputError, match="--layout columns"):
        read(tmp_path, text)
    check(read(tmp_path, text, layout="columns"), values)


@pytest.mark.parametrize("order", ["mixed", "sorted", "in turn"])
@pytest.mark.parametrize("top", [2, 5, 30])
def test_whole_labels_beside_whole_data_are_read_or_refused(tmp_path, order, top):
    random = np.random.default_rng(0)
    values, labels = random.integers(0, top + 1, (90, STEPS)), np.arange(90) % 2 + 1
    labels = {"mixed": random.permutation(labels), "sorted": np.sort(labels)}.get(order, labels)
    text = bare(pd.DataFrame(np.column_stack([labels, values])))
    try:
        dataset = read(tmp_path, text)
    except InputError as error:
        assert "--label-column 1" in str(error)
        dataset = read(tmp_path, text, label_column=1)
    check(dataset, values, None, list(map(str, labels)))
    check(read(tmp_path, bare(pd.DataFrame(values))), values)


def test_ts_files_as_archives_write_them(tmp_path):
    values = X.copy()
    values[0, 30:] = np.nan
    rows = [joined(row[np.isfinite(row)]) for row in values]
    check(read(tmp_path, "@data\n" + ":\n\n".join(rows) + ":\n", "a.ts"), values)
    labels = [["Banana", "A", "a"][label] for label in CLASSES]
    text = "@classLabel true Banana A a\n@data\n" + "\n".join(map("{}:{}".format, rows, labels))
    check(read(tmp_path, text, "a.ts"), values, None, labels)


@pytest.mark.parametrize("quote", ["'", '"'])
@pytest.mark.parametrize("labels", [None, LABELS])
def test_arff_with_several_channels(tmp_path, quote, labels):
    head = "@attribute channels relational\n@attribute att0 numeric\n@end channels\n@data\n"
    rows = [quote + "\\n".join(map(joined, one)) + quote for one in TWO]
    rows = list(map("{},{}".format, rows, labels)) if labels else rows
    check(read(tmp_path, head + "\n% a note\n".join(rows), "a.arff"), TWO, None, labels)


def test_flat_arff_with_double_quotes_and_a_comment(tmp_path):
    head = "".join(f'@attribute "{name}" real\n' for name in NAMES) + '@attribute c {"a, b",c}\n'
    labels = [["a, b", "c", "c"][label] for label in CLASSES]
    rows = bare(wide().assign(c=labels)).replace("\n", "\n% a note\n", 1)
    check(read(tmp_path, f"{head}@data\n{rows}", "a.arff"), X, None, labels)


def test_an_oversized_npy_is_refused_from_its_header(tmp_path, monkeypatch):
    with (tmp_path / "a.npy").open("wb") as file:  # a sparse file: it takes no room
        np.lib.format.write_array_header_1_0(
            file, {"descr": "|u1", "fortran_order": False, "shape": (600_000, 1000)}
        )
        file.truncate(file.tell() + 600_000_000)
    monkeypatch.setattr(pd, "DataFrame", None)  # the step after the header
    with pytest.raises(InputError, match=r"a\.npy: 600,000,000 values exceed"):
        read_table(tmp_path / "a.npy", fitting=True)


def test_ids_over_two_columns_and_descriptions_beside_the_values(tmp_path):
    front = {"Province": ["", "North", "South"] * 8, "Country": np.repeat(CODES, 3)}
    ids = [" / ".join(filter(None, pair)) for pair in zip(*front.values(), strict=True)]
    dataset = read(tmp_path, csv(wide(names=DAYS.strftime("%m/%d/%y"), **front, Lat=X[:, 0] * 50)))
    check(dataset, X, ids)
    assert "left out column 'Lat'" in dataset.description

    frame = long().drop(columns="id").assign(Lat=np.repeat(X[:, 0], STEPS), version=2)
    text = csv(frame.assign(**{name: np.repeat(cells, STEPS) for name, cells in front.items()}))
    with pytest.raises(InputError, match="--id-column Province,Country"):
        read(tmp_path, text)
    check(read(tmp_path, text, id_column="Province,Country"), X, ids)


@pytest.mark.parametrize("steps", [3, 7])
def test_short_series(tmp_path, steps):
    check(read(tmp_path, csv(wide(X[:, :steps], NAMES[:steps]))), X[:, :steps])
    check(read(tmp_path, csv(long().query("time < @steps"))), X[:, :steps], IDS)


def test_a_mistyped_year_is_refused(tmp_path):
    text = csv(long(DAYS.astype(str))).replace("2020-02-09", "2200-02-09")
    with pytest.raises(InputError, match=r"jump from 2020-02-08 to 2200-02-09.*--stretch"):
        read(tmp_path, text)
    check(read(tmp_path, text, stretch=True), X, IDS)


def test_a_workbook_with_two_sheets_of_numbers(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About", index=False)
        wide(id=IDS).to_excel(book, sheet_name="Rows", index=False, startrow=2, startcol=1)
        hours = [datetime.time(step // 2, 30 * (step % 2)) for step in range(STEPS)]
        pd.DataFrame(X[:8].T, hours, CODES).to_excel(book, sheet_name="Columns")
    with pytest.raises(InputError, match="sheet='Rows'"):
        read_table(tmp_path / "a.xlsx")
    check(read_table(tmp_path / "a.xlsx", Layout(sheet="rows")), X, IDS)
    check(read_table(tmp_path / "a.xlsx", Layout(sheet=3)), X[:8], CODES)


def test_a_folder_several_files_or_a_zip_hold_a_series_each(tmp_path):
    folder, values = tmp_path / "runs", TWO[:6].copy()
    folder.mkdir()
    for run, one in enumerate(values):
        one[:, STEPS - 3 * run :] = np.nan
        times = pd.date_range(DAYS[run], periods=STEPS, freq="s", name="time")
        frame = (
            pd.DataFrame(one.T, times, ["x", "y"])
            .dropna()
            .assign(elapsed=lambda f: np.arange(len(f)))
        )
        frame.iloc[:, :: -1 if run % 2 else 1].to_csv(folder / f"run{run + 8}.csv")
    (folder / "cancelled.csv").write_text("time,x,y,elapsed\n")
    (folder / "README.txt").write_text("Six runs")
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"runs/{file.name}")
    files = [folder / f"run{run + 8}.csv" for run in range(6)]
    for source in (files, folder, tmp_path / "runs.zip"):
        dataset = read_table(source)
        check(dataset, values, [file.stem for file in files])
        assert (dataset.channels, dataset.times, dataset.step_seconds) == (("x", "y"), None, 1)
    assert list(dataset.left_out) == ["cancelled"]

    files[2].write_text(files[2].read_text().replace(str(values[2, 0, 1]), "oops"))
    with pytest.raises(InputError, match=r"runs: row 3 of 'run10', column 'x': 'oops'"):
        read_table(folder)
    files[2].write_text(files[2].read_text().replace("x,y", "x,z"))
    with pytest.raises(InputError, match=r"'run10' has the columns .*'z'"):
        read_table(folder)


def test_one_recording_keeps_its_times_names_and_labels(tmp_path):
    times = pd.date_range("2020-03-09 10:00", periods=STEPS, freq="s", name="time")
    frame = pd.DataFrame({"b": X[0], "a": X[1], "anomaly": np.arange(STEPS) // 30}, times)
    frame.drop(times[7])[::-1].to_csv(tmp_path / "a.csv")
    for source in (tmp_path / "a.csv", frame.drop(times[7])):
        whole, own = read_recording(source), read_recording(source, channels=("A", "b"))
        assert (whole.channels, whole.step_seconds) == (("b", "a"), 1)
        assert list(whole.step_labels[0]) == list(frame["anomaly"].drop(times[7]).astype(str))
        np.testing.assert_array_equal(own.values[0], np.delete(X[[1, 0]], 7, axis=1))
        np.testing.assert_array_equal(own.times, times.delete(7))
    assert read_recording(frame[::-1]).row_steps.tolist() == list(range(STEPS))[::-1]
    np.testing.assert_array_equal(read_recording(X[:3].T).values[0], X[:3])
    with pytest.raises(InputError, match=r"a\.csv: the model needs the channel 'c'"):
        read_recording(tmp_path / "a.csv", channels=("a", "c"))
    with pytest.raises(InputError, match="expected one recording"):
        read_recording(long())


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("command", ["--id-column 'Site name'", "--no-header"]),
        ("workflow", ["id_column: 'Site name'", "header: false"]),
        ("python", ["Layout(id_column='Site name')", "Layout(header=False)"]),
    ],
)
def test_an_option_is_spelt_as_its_caller_types_it(caller, expected):
    with spelling(caller):
        assert [option("id_column", "Site name"), option("header", False)] == expected
