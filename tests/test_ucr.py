"""UCR sets from mirrors of every layout, and their merging."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from dtc.errors import InputError
from tests.servers import RECORDS, Servers, zipped
from workflow.steps.fetch import demo_mirror as make_demo_mirror
from workflow.steps.fetch import ucr as fetch_ucr
from workflow.steps.prepare import injected as prepare_injected
from workflow.steps.prepare import ucr as prepare_ucr
from workflow.study.data.store import load_dataset
from workflow.wiring.settings import read_resource

VALUES = np.random.default_rng(0).normal(size=(8, 12)).round(4)
LABELS = [1, -1] * 4


def text(rows, style):
    lines = []
    for values, label in zip(VALUES[rows], LABELS[rows], strict=True):
        numbers = [str(value) for value in values]
        lines += {
            "tsv": ["\t".join([str(label), *numbers])],
            "txt": ["".join(f"{value:16.7e}" for value in [label, *values])],
            "2015": [",".join([str(label), *numbers])],
            "ts": [f"{','.join(numbers)}:{label}"],
            "arff": [",".join([*numbers, str(label)])],
        }[style]
    steps = [f"@attribute att{i} numeric" for i in range(VALUES.shape[1])]
    header = {
        "ts": ["# A comment", "@problemName Toy", "@classLabel true 1 -1", "@data"],
        "arff": ["@Relation Toy", *steps, "@attribute target {1,-1}", "@data"],
    }
    return "\n".join(header.get(style, []) + lines) + "\n"


def pair(pattern, style="tsv"):
    halves = {"TRAIN": slice(0, 4), "TEST": slice(4, 8)}
    return {pattern.format(split): text(rows, style) for split, rows in halves.items()}


def load(root, files=None, name="Toy", mirror=None):
    mirror = mirror or root / "a mirror"
    for relative, content in (files or {}).items():
        (mirror / relative).parent.mkdir(parents=True, exist_ok=True)
        (mirror / relative).write_bytes(content if isinstance(content, bytes) else content.encode())
    fetch_ucr.run(name, RECORDS, str(mirror), str(root / "cache"), {}, root / "out" / "raw")
    prepare_ucr.run(name, root / "out" / "raw", root / "series.npz", root / "truth.npz")
    return load_dataset(root / "series.npz", root / "truth.npz")


ADJUSTED = "Missing_value_and_variable_length_datasets_adjusted"
LAYOUTS = {
    "zip": {"ucr/Toy.zip": zipped(pair("Toy_{}.tsv"))},
    "zip with a folder": {"Toy.zip": zipped(pair("Toy/Toy_{}.ts", "ts") | {"Toy.txt": "About"})},
    "zip in another case": {"TOY.ZIP": zipped(pair("toy_{}.TXT", "txt"))},
    "2018": pair("UCRArchive_2018/Toy/Toy_{}.tsv")
    | {f"{ADJUSTED}/Toy_{split}.tsv": "1\t0\n" for split in ("TRAIN", "TEST")},
    "2015": pair("Toy/Toy_{}", "2015"),
    "aeon": pair("Toy/Toy_{}.ts", "ts") | {"Toy/Toy_TRAIN.tsv": "1\t0\n"},
    "arff": pair("Toy_{}.arff", "arff"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_set(tmp_path, layout):
    dataset = load(tmp_path, LAYOUTS[layout])
    np.testing.assert_allclose(dataset.values[:, 0], VALUES, rtol=1e-6)
    assert dataset.labels.tolist() == [str(label) for label in LABELS]
    assert dataset.ids[[0, 4]].tolist() == ["train-1", "test-1"]


def test_splits_may_differ_in_width_and_in_how_they_spell_labels(tmp_path):
    train = "1\t1\t2\t3\n2\t3\t2\t1\n"
    test = "1.0000000e+00\t1\t2\t3\t4\n2.0\t4\t3\t2\t1\n"
    dataset = load(tmp_path, {"Toy_TRAIN.tsv": train, "Toy_TEST.tsv": test})
    assert dataset.labels.tolist() == ["1", "2", "1", "2"]
    np.testing.assert_array_equal(dataset.values[:, 0, 3], [np.nan, np.nan, 4, 1])


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    members = pair("../../Toy_{}.tsv") | {"../escaped": "x", str(tmp_path / "absolute"): "x"}
    load(tmp_path, {"Toy.zip": zipped(members)})
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    raw = {f"out/raw/{name}" for name in ("Toy_TRAIN.tsv", "Toy_TEST.tsv", "SHA256SUMS")}
    assert written == raw | {"a mirror/Toy.zip", "series.npz", "truth.npz"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Toy.zip": zipped({"Toy.txt": "About"})}, r"Toy\.zip: .*Toy_TRAIN and Toy_TEST"),
        ({"Toy.zip": LAYOUTS["zip"]["ucr/Toy.zip"][:-30]}, r"Toy\.zip: .*not a zip"),
        ({"Toy_TRAIN.tsv": "1\t0\n"}, r"a mirror has neither Toy\.zip nor Toy_TRAIN"),
        ({}, "a mirror is not a folder"),
    ],
)
def test_a_mirror_without_the_set_says_what_was_looked_for(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, files)
    assert list(tmp_path.glob("out/*")) == []


def test_a_name_cannot_be_a_path(tmp_path):
    with pytest.raises(InputError, match="not the name of a UCR data set"):
        load(tmp_path, LAYOUTS["arff"], name="../Toy")


def test_a_mirror_replaces_the_network(tmp_path):
    with Servers() as servers, pytest.raises(InputError, match=r"^mirror=.*BeetleFly"):
        fetch_ucr.run("BeetleFly", RECORDS, str(tmp_path), "", servers.sources, tmp_path / "raw")
    assert servers.requests == []


def test_files_are_copied_where_they_cannot_be_linked(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert load(tmp_path, LAYOUTS["2018"]).values.shape == (8, 1, 12)


def test_records_and_demo_sets_agree_with_aeon(tmp_path):
    from aeon.datasets import load_gunpoint
    from aeon.datasets.tsc_datasets import tsc_zenodo, univariate

    records = {row["dataset"]: row["zenodo_record"] for row in read_resource(RECORDS.name)}
    assert set(univariate) <= set(records)
    assert records == {name: str(tsc_zenodo[name]) for name in records}
    make_demo_mirror.run(["GunPoint"], tmp_path / "demo")
    dataset, (values, labels) = load(tmp_path, None, "GunPoint", tmp_path / "demo"), load_gunpoint()
    np.testing.assert_allclose(dataset.values, values, rtol=1e-6)
    np.testing.assert_array_equal(dataset.labels, labels)


def test_the_demo_mirror_is_reproducible_and_called_simulated(tmp_path):
    for folder in ("a", "b"):
        make_demo_mirror.run([], tmp_path / folder)
    assert (tmp_path / "a/SHA256SUMS").read_text() == (tmp_path / "b/SHA256SUMS").read_text()
    prepare_injected.run(tmp_path / "a", {"length": 1440}, tmp_path / "s.npz", tmp_path / "t.npz")
    dataset = load_dataset(tmp_path / "s.npz")
    assert (dataset.title, dataset.values.shape) == ("MMS (simulated)", (104, 1, 1440))


@pytest.mark.parametrize("name", ["BeetleFly", "PickupGestureWiimoteZ"])
def test_real_sets_equal_numpys_reading(tmp_path, shared, name):
    with zipfile.ZipFile(shared / "ucr" / f"{name}.zip") as archive:
        merged = archive.read(f"{name}_TRAIN.tsv") + archive.read(f"{name}_TEST.tsv")
    expected, dataset = np.loadtxt(io.BytesIO(merged)), load(tmp_path, None, name, shared)
    np.testing.assert_allclose(dataset.values[:, 0], expected[:, 1:], rtol=1e-6)
    np.testing.assert_array_equal(dataset.labels.astype(float), expected[:, 0])
