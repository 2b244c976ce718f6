"""Large files and many files, read in batches, give what reading them whole does."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from dtc import InputError, Layout, read_table
from dtc.data.tables import batches, delimited, formats
from dtc.data.tables.batches import join, read_batches

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(600, 12)).cumsum(axis=1).round(3)
IDS = [f"m{number:03d}" for number in range(len(X))]
WIDE = pd.DataFrame(X).add_prefix("t").assign(id=IDS, region=np.arange(len(X)) % 2 * 1.5)
DAYS = pd.date_range("2020", periods=12)
LONG = pd.DataFrame({"id": np.repeat(IDS, 12), "date": np.tile(DAYS, len(X)), "x": X.ravel()})


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 4000)
    monkeypatch.setattr(formats, "BATCH_CELLS", 1000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1000)


def save(path, data):
    if path.suffix == ".npy":
        np.save(path, data)
    elif path.suffix == ".parquet":
        data.to_parquet(path)
    else:
        data.to_csv(path, index=False, header=isinstance(data.columns[0], str))
    return path


def check_as_whole(source, least=4, layout=Layout()):  # noqa: B008
    parts, whole = list(read_batches(source, layout)), read_table(source, layout)
    assert len(parts) >= least
    found = join(parts)
    for name in ("values", "ids", "labels", "times"):
        np.testing.assert_array_equal(getattr(found, name), getattr(whole, name), name)
    np.testing.assert_equal(found.attributes, whole.attributes)
    return parts


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.npy", X),
        ("a.npy", np.stack([X, -X], axis=2)),
        ("a.npy", np.column_stack([np.arange(len(X)) // 500, X])),
        ("a.csv", pd.DataFrame(X)),
        ("a.csv", WIDE),
        ("a.csv", WIDE.assign(note='says "two\nlines"')),
        ("a.parquet", WIDE),
        ("a.parquet", pd.DataFrame({"id": IDS, "values": list(X)})),
        ("a.parquet", pd.DataFrame(X).add_prefix("t").rename_axis("id")),
        ("a.parquet", pd.DataFrame(X).add_prefix("t").drop(index=500)),
        ("a.parquet", pd.DataFrame(X).add_prefix("t")[100:]),
        ("a.csv", LONG),
        ("a.csv", LONG.replace({"id": {IDS[-1]: "Total"}})),
        ("a.parquet", LONG),
    ],
)
def test_batches_make_up_the_whole(tmp_path, name, data):
    parts = check_as_whole(save(tmp_path / name, data))
    assert not any(np.isnan(part.values).any() for part in parts)


def test_later_rows_may_be_longer(tmp_path):
    rows = (",".join(map(str, row[: 10 + 2 * (j > 550)])) for j, row in enumerate(X))
    (tmp_path / "a.csv").write_text("\n".join(rows))
    check_as_whole(tmp_path / "a.csv")


@pytest.mark.parametrize("order", [["date"], ["week", "id"]])
def test_series_whose_rows_lie_apart_come_whole(tmp_path, order):
    apart = LONG.assign(week=LONG["date"] > DAYS[5]).sort_values(order).drop(columns="week")
    assert len(check_as_whole(save(tmp_path / "a.csv", apart), least=1)) == 1


def test_windows_keep_the_names_of_their_recordings(tmp_path):
    check_as_whole(save(tmp_path / "a.csv", LONG), layout=Layout(window="4d"))


def test_a_bad_cell_is_named_by_its_row_in_the_file(tmp_path):
    frame = WIDE.astype(object)
    frame.loc[590, "t3"] = "oops"
    with pytest.raises(InputError, match=r"a\.csv: row 592, column 't3'"):
        list(read_batches(save(tmp_path / "a.csv", frame)))


def test_files_hold_a_series_each_or_are_shards(tmp_path):
    for name, rows in list(LONG.groupby("id"))[:21]:
        save(tmp_path / f"{name}.csv", rows[["date", "x"]])
    check_as_whole(tmp_path)
    shards = [save(tmp_path / f"part{j}.npy", X[300 * j :][:300]) for j in (0, 1)]
    found = join(list(read_batches(shards)))
    np.testing.assert_array_equal(found.values[:, 0], X)
    assert list(found.ids[[0, 299, 300]]) == ["part0/1", "part0/300", "part1/1"]
    assert len(join(list(read_batches(shards, n_channels=12)))) == 2


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2**16)
    peaks = []
    for copies in (10, 40):
        path = save(tmp_path / "a.csv", pd.DataFrame(np.tile(X, (copies, 1))))
        tracemalloc.start()
        assert sum(map(len, read_batches(path))) == copies * len(X)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
