import numpy as np
import pandas as pd
import pytest

from dtc.data.tables.read import read_table
from dtc.data.tables.text import read_named
from dtc.errors import InputError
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
    read,
    wide,
)

FULL = wide(id=IDS, label=CLASSES)
WORDS = [["cat", "dog", "owl"][label] for label in CLASSES]
TAGS = [f"site {number}" for number in range(COUNT)]
ROWS = [str(row) for row in range(COUNT)]
SERIALS = [str(number) for number in np.random.default_rng(1).permutation(9000)[:COUNT] + 1000]
DAYS = pd.date_range("2020-01-01", periods=STEPS)
HEADERS = {
    "steps": NAMES,
    "from 0": range(STEPS),
    "from 1": range(1, STEPS + 1),
    "years": range(1980, 1980 + STEPS),
    "fives": range(0, 5 * STEPS, 5),
    "dates": DAYS.strftime("%Y-%m-%d"),
    "US dates": DAYS.strftime("%m/%d/%y"),
    "months": pd.date_range("2020", periods=STEPS, freq="MS").strftime("%b %Y"),
    "clock": pd.date_range("2020", periods=STEPS, freq="15min").strftime("%H:%M"),
    "R": [f"V{step + 1}" for step in range(STEPS)],
}


@pytest.mark.parametrize("values", [X, COUNTS], ids=["fractions", "counts"])
@pytest.mark.parametrize("header", HEADERS)
def test_any_header_is_a_header(tmp_path, header, values):
    names = HEADERS[header]
    check(read(tmp_path, csv(wide(values, names))), values)
    check(read(tmp_path, csv(wide(values, names), index=True)), values, ROWS)
    check(read(tmp_path, csv(wide(values, names, Country=TAGS))), values, TAGS)
    check(read(tmp_path, csv(wide(values, names, ID=IDS, Class=CLASSES))), values, IDS, LABELS)
    check(read(tmp_path, csv(wide(values, names).assign(target=CLASSES))), values, None, LABELS)
    check(read(tmp_path, csv(wide(values, names, loja=SERIALS))), values, SERIALS)


@pytest.mark.parametrize(
    ("frame", "ids", "labels"),
    [
        (wide(), None, None),
        (wide(a=CLASSES), None, LABELS),
        (wide(a=CLASSES.astype(float)), None, LABELS),
        (wide(a=WORDS), None, WORDS),
        (wide(a=IDS), IDS, None),
        (wide(a=ROWS), ROWS, None),
        (wide(a=SERIALS), SERIALS, None),
        (wide(a=TAGS), TAGS, None),
        (wide(a=TAGS, b=CLASSES), TAGS, LABELS),
        (wide(a=SERIALS, b=CLASSES), SERIALS, LABELS),
        (wide(a=WORDS, b=SERIALS), SERIALS, WORDS),
        (wide(a=CLASSES, b=SERIALS), SERIALS, LABELS),
        (wide(a=CLASSES, b=IDS), IDS, LABELS),
        (wide().assign(z=CLASSES), None, LABELS),
        (wide(a=TAGS).assign(z=WORDS), TAGS, WORDS),
    ],
)
def test_ids_and_labels_are_found_without_a_header(tmp_path, frame, ids, labels):
    check(read(tmp_path, bare(frame)), X, ids, labels)


def test_labels_and_row_numbers_are_found_among_counts(tmp_path):
    check(read(tmp_path, bare(wide(COUNTS))), COUNTS)
    check(read(tmp_path, bare(wide(COUNTS, a=CLASSES))), COUNTS, None, LABELS)
    check(read(tmp_path, bare(wide(COUNTS, a=ROWS))), COUNTS, ROWS)


def test_labels_are_found_under_a_made_up_header(tmp_path):
    frame = pd.DataFrame(np.column_stack([CLASSES, X]))
    check(read(tmp_path, csv(frame, index=True)), X, ROWS, LABELS)


@pytest.mark.parametrize("start", [0, 100])
def test_a_common_starting_value_is_a_value(tmp_path, start):
    walks = start + np.cumsum(X - X[:, :1], axis=1)
    check(read(tmp_path, bare(wide(walks), float_format="%.12g")), walks)


def test_constant_series_in_order_of_level_are_rows(tmp_path):
    levels = np.repeat(np.arange(COUNT)[:, None] / 2, STEPS, axis=1)
    check(read(tmp_path, bare(wide(levels))), levels)


def test_rising_series_keep_their_first_row(tmp_path):
    rising = np.cumsum(np.abs(X) + 0.1, axis=1)
    check(read(tmp_path, bare(wide(rising))), rising)


CLEAN = csv(FULL)
SAVED = {
    "semicolons and decimal commas": csv(FULL, sep=";", decimal=","),
    "quoted decimal commas": csv(FULL, decimal=","),
    "tabs": csv(FULL, sep="\t"),
    "spaces": csv(FULL, sep=" "),
    "pipes": csv(FULL, sep="|"),
    "space after comma": CLEAN.replace(",", ", "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + "  \n,,,\n",
    "title": "Readings, 2024; final\n\n" + CLEAN,
    "padded title": "Readings" + "," * (STEPS + 1) + "\n" + CLEAN,
    "export details": "sep=,\nDate,2024-01-31\nRows,24\n" + CLEAN,
    "comments": "# made by a script\n" + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "capitals": CLEAN.upper(),
    "all quoted": csv(FULL, quoting=1),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "pandas index as well": csv(FULL, index=True),
    "saved twice by pandas": csv(FULL.reset_index(names="Unnamed: 0"), index=True),
    "notes": csv(FULL.assign(note="fine, thanks", empty="")),
    "start dates": csv(FULL.assign(date=DAYS[:COUNT])),
    "columns sorted as text": csv(FULL.sort_index(axis=1)),
    "columns reversed": csv(FULL.iloc[:, ::-1]),
    "a dose": csv(FULL.assign(dose="10 mg")),
    "typographic minus": CLEAN.replace("-", "−"),
    "totals": CLEAN + "Total,," + ",".join(map(str, X.sum(axis=0))),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, way):
    check(read(tmp_path, SAVED[way]), X, IDS, LABELS)


def test_titles_are_skipped_above_numeric_or_absent_headers(tmp_path):
    check(read(tmp_path, "Run 7\nRows,24\n" + bare(wide())))
    check(read(tmp_path, "Run 7\n" + csv(wide(names=range(STEPS)))))


def test_row_names_as_r_writes_them(tmp_path):
    check(read(tmp_path, csv(wide().set_axis(TAGS), index=True, index_label=False)), X, TAGS)


@pytest.mark.parametrize("header", [True, False])
def test_ragged_rows_are_padded_and_gaps_kept(tmp_path, header):
    values = X.copy()
    values[0, 9:], values[5, 30:], values[2, 0], values[3, 7] = (np.nan,) * 4
    text = csv(wide(values, id=TAGS), header=header)
    dataset = read(tmp_path, "\n".join(line.rstrip(",") for line in text.splitlines()))
    check(dataset, values, TAGS)
    size, missing = ("40", 43) if header else ("9 to 40", 2)  # a header is a shared clock
    assert dataset.description.startswith(f"24 series × {size} steps")
    assert dataset.description.endswith(f"; {missing} missing values")
    check(read(tmp_path, csv(wide(values), header=header, na_rep="NA")), values)


def test_ids_come_back_as_typed(tmp_path):
    ids = ["007", "NA", "1e5", "1.10", "True", "a,b", 'say "x"', "=1+1", "#3", "Zoë", *IDS[:14]]
    check(read(tmp_path, csv(wide(id=ids))), X, ids)
    check(read(tmp_path, csv(wide().assign(tag=IDS)), id_column="TAG"), X, IDS)


@pytest.mark.parametrize("first", ["Time", "-", "user_id", "#1"])
@pytest.mark.parametrize("header", [True, False])
def test_no_id_turns_the_first_series_into_a_header(tmp_path, first, header):
    ids = [first, *TAGS[1:]]
    check(read(tmp_path, csv(wide(id=ids), header=header)), X, ids)


def test_hours_past_midnight_and_lags_keep_their_order(tmp_path):
    for names in (
        [f"h{(n + 30) % STEPS}" for n in range(STEPS)],
        [f"lag_{STEPS - n}" for n in range(STEPS)],
    ):
        check(read(tmp_path, csv(wide(names=names))))


def test_a_world_bank_export(tmp_path):
    values = np.where(np.arange(STEPS) < 3, np.nan, X)
    front = {
        "Country Name": TAGS,
        "Country Code": [f"C{n}" for n in IDS],
        "Indicator Name": "GDP, real",
    }
    table = csv(wide(values, range(1960, 2000), **front), quoting=1).replace("\n", ",\n")
    above = '"Data Source","Indicators",\n\n"Last Updated Date","2024-06-28",\n\n'
    check(read(tmp_path, above + table), X[:, 3:], TAGS)


def test_parallel_runs_of_names_are_channels(tmp_path):
    frame = pd.concat([wide().add_prefix("x_"), wide(-X).add_prefix("y_")], axis=1)
    check(read(tmp_path, csv(frame)), np.stack([X, -X], axis=1))


def test_the_description_says_how_the_file_was_read(tmp_path):
    assert read(tmp_path, bare(wide(a=CLASSES))).description == (
        "24 series × 40 steps; labels from column 1"
    )
    assert read(tmp_path, "Title\n" + csv(FULL.assign(note="x"))).description == (
        "24 series × 40 steps; ids from column 'id'; labels from column 'label'; "
        "left out column 'note'; skipped 1 line above the table"
    )


@pytest.mark.parametrize(
    ("text", "option", "settled", "labels"),
    [
        (csv(wide(names=np.arange(STEPS) / 8)), "--header", {"header": True}, None),
        (bare(wide(a=[7] * COUNT)), "--label-column 1", {"label_column": 1}, ["7"] * COUNT),
        (
            csv(wide(names=[f"sensor{n}" for n in range(STEPS)])),
            "--layout",
            {"layout": "wide"},
            None,
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    tmp_path, text, option, settled, labels
):
    with pytest.raises(InputError, match=option):
        read(tmp_path, text)
    check(read(tmp_path, text, **settled), X, None, labels)


def test_commas_that_may_group_thousands_are_not_guessed(tmp_path):
    text = bare(wide(COUNTS / 10 + 1), sep="\t", decimal=",", float_format="%.3f")
    with pytest.raises(InputError, match="--decimal"):
        read(tmp_path, text)
    check(read(tmp_path, text, decimal=","), COUNTS / 10 + 1)


def test_none_makes_a_guess_a_value_but_never_a_named_label(tmp_path):
    both = np.column_stack([CLASSES, X])
    check(read(tmp_path, bare(wide(a=CLASSES)), label_column="none"), both)
    check(read(tmp_path, CLEAN, label_column="none", id_column="none"))


def spoiled(row, column, cell, frame=FULL):
    frame = frame.astype(object)
    frame.iloc[row, column] = cell
    return frame


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("\n \n", "the file is empty"),
        ("id,t0,t1\n", "a header and no rows"),
        ("\n" + csv(spoiled(3, 7, "oops")), "row 6, column 't5': 'oops' is not a number"),
        (bare(spoiled(0, 7, "oops", wide())), "row 1, column 8: 'oops'"),
        (bare(spoiled(0, 0, "oops", wide())), "row 1, column 1: 'oops'"),
        (csv(spoiled(slice(None), -1, "12 kg")), "row 2, column 't39': '12 kg'"),
        (bare(spoiled(slice(None), 9, "broken", wide())), "row 1, column 10: 'broken'"),
        (csv(spoiled(3, 7, "-inf")), "row 5, column 't5' holds an infinity"),
        (CLEAN.replace("024", "é").encode("latin-1"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        (CLEAN + '"open', "EOF inside string"),
        (
            "".join(f"{','.join(map(str, x[: 20 + i]))},{i % 2}\n" for i, x in enumerate(X[:9])),
            "end in a label",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"^.*data\.csv: .*{message}.*$"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id_column": "nobody"}, "no column 'nobody'"),
        ({"id_column": 99}, "1 to 42"),
        ({"id_column": 1, "label_column": "id"}, "two roles"),
        ({"layout": "tall"}, "unknown layout"),
        ({"encoding": "klingon"}, "unknown encoding"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN, **options)


def test_another_encoding_can_be_named(tmp_path):
    check(read(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16"), X, IDS, LABELS)


def test_size_limits_refuse_before_parsing(tmp_path):
    with pytest.raises(InputError, match="limit of 200,000"):
        read(tmp_path, "1," * 300_000)
    # A small file, but its one long row would pad all the others.
    with pytest.raises(InputError, match="limit of 250,000,000 cells"):
        read(tmp_path, bare(wide()) * 100 + "1," * 150_000)


def test_a_list_keeps_row_numbers_and_text(tmp_path):
    text = "\ufeffEvents\n\nprobe;Time;note\n-;UTC\n# checked\n007; 2015-10-16 13:07;x\nNA;n/a\n"
    (tmp_path / "list.csv").write_text(text + "probe;Time;note\n", "utf-8")
    found = read_named(tmp_path / "list.csv", {"probe": "id", "Time": "centre"}.get)
    assert found.to_dict("index") == {
        6: {"id": "007", "centre": "2015-10-16 13:07"},
        7: {"id": "NA", "centre": ""},
    }


def test_the_themis_windows(shared):
    path = shared / "themis_fte" / "windows.csv"
    frame = pd.read_csv(path, dtype={"label": str})
    check(read_table(path), frame.iloc[:, 2:].to_numpy(), list(frame["id"]), list(frame["label"]))
