import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError
from tests.tables.samples import (
    CLASSES,
    COUNTS,
    IDS,
    LABELS,
    NAMES,
    STEPS,
    X,
    bare,
    check,
    long,
    read,
    wide,
)

TWO = np.stack([X, -X], axis=1)


def joined(values):
    return ",".join(map(str, values)).replace("nan", "?")


def test_ucr_tsv_and_txt(tmp_path):
    check(read(tmp_path, bare(wide(a=CLASSES), sep="\t"), "A_TRAIN.tsv"), X, None, LABELS)
    np.savetxt(tmp_path / "a.txt", np.column_stack([CLASSES, X]), "%16.7e", "")
    check(read_table(tmp_path / "a.txt"), X, None, LABELS)
    # Only the file's name can tell that this column is a label.
    text = bare(wide(COUNTS % 3, a=CLASSES), sep="\t")
    check(read(tmp_path, text, "A_TEST.tsv"), COUNTS % 3, None, LABELS)


def test_ts_with_channels_gaps_and_unequal_lengths(tmp_path):
    values = TWO.copy()
    values[0, :, 20:] = values[1, 0, 3] = np.nan
    series = [values[0, :, :20], *values[1:]]
    head = "# about\n@univariate false\n@equalLength false\n@classLabel true 0 1 2\n@data\n"
    rows = [":".join([*map(joined, s), label]) for s, label in zip(series, LABELS, strict=True)]
    check(read(tmp_path, head + "\n".join(rows), "a.TS"), values, None, LABELS)
    check(read(tmp_path, "@classLabel false\n@data\n" + "\n".join(map(joined, X)), "a.ts"))
    with pytest.raises(InputError, match=r"a\.ts: .*'oops'"):
        read(tmp_path, "@classLabel false\n@data\n1,oops,3", "a.ts")


def test_flat_arff_with_and_without_a_class(tmp_path):
    head = "% about\n@Relation a\n" + "".join(f"@attribute att{n} numeric\n" for n in range(STEPS))
    check(read(tmp_path, f"{head}\n@data\n{bare(wide())}%\n", "a.arff"))
    text = f"{head}@ATTRIBUTE 'my kind' {{0,1,2}}\n@DATA\n{bare(wide().assign(z=CLASSES))}"
    check(read(tmp_path, text, "a.arff"), X, None, LABELS)


@pytest.mark.parametrize("name", ["GunPoint", "BasicMotions"])
def test_aeons_arff_and_ts_copies_agree(name):
    import aeon

    stem = Path(aeon.__file__).parent / "datasets" / "data" / name / f"{name}_TRAIN"
    arff, ts = (read_table(stem.with_suffix(suffix)) for suffix in (".arff", ".ts"))
    np.testing.assert_allclose(arff.values, ts.values, atol=1e-4)
    assert list(arff.labels) == list(ts.labels)


@pytest.mark.parametrize(
    ("array", "values", "labels"),
    [
        (X, X, None),
        (X.astype(np.float32), X.astype(np.float32), None),
        (COUNTS, COUNTS, None),
        (np.column_stack([CLASSES, X]), X, LABELS),
        (TWO, TWO, None),
        (TWO.swapaxes(1, 2), TWO, None),
    ],
)
def test_npy_is_memory_mapped(tmp_path, array, values, labels):
    np.save(tmp_path / "a.npy", array)
    dataset = read_table(tmp_path / "a.npy")
    check(dataset, values, None, labels)
    assert not dataset.values.flags.writeable


def test_npy_is_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(tmp_path / "a.npy", np.array([Trap()]))
    with pytest.raises(InputError, match="pickle"):
        read_table(tmp_path / "a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("frame", "ids", "labels"),
    [
        (wide(), None, None),
        (wide(id=IDS, label=CLASSES), IDS, LABELS),
        (wide().set_axis(IDS), IDS, None),
        (wide(label=pd.Categorical(CLASSES)).astype({NAMES[0]: "Float64"}), None, LABELS),
        (pd.DataFrame({"id": IDS, "values": list(X)}), IDS, None),
        (long(pd.date_range("2020", periods=STEPS, tz="UTC")), IDS, None),
        (long().set_index(["id", "time"]), IDS, None),
        (
            pd.DataFrame(X.T, pd.date_range("2020", periods=STEPS), IDS).add_prefix("s"),
            [f"s{i}" for i in IDS],
            None,
        ),
    ],
)
def test_parquet(tmp_path, frame, ids, labels):
    frame.to_parquet(tmp_path / "a.parquet")
    check(read_table(tmp_path / "a.parquet"), X, ids, labels)


@pytest.mark.parametrize("name", ["a.npy", "a.parquet", "a.ts", "a.arff", "a.xlsx"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read(tmp_path, "<html>Not found</html>", name)


def test_no_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "a.csv")
    with pytest.raises(InputError, match="holds no"):
        read_table(tmp_path)


def test_real_ucr_files_need_no_hint_from_their_names(shared, tmp_path):
    for path in sorted((shared / "ucr").glob("*.zip"))[::6]:
        with zipfile.ZipFile(path) as archive:
            text = archive.read(next(n for n in archive.namelist() if n.endswith("TRAIN.tsv")))
        expected = np.loadtxt(io.BytesIO(text))
        dataset = read(tmp_path, text)
        np.testing.assert_allclose(
            dataset.values[:, 0], expected[:, 1:][:, : dataset.values.shape[2]]
        )
        np.testing.assert_array_equal(dataset.labels.astype(float), expected[:, 0])
        assert (
            read_table(tmp_path / "data.csv", Layout(label_column=1)).values.shape
            == dataset.values.shape
        )
