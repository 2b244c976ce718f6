"""A folder holds one run's outputs."""

from itertools import permutations

import pytest

from dtc import InputError
from dtc.folders import Run, run_in, write_folder


def files(run, text):
    return dict.fromkeys(run.value, lambda path: path.write_text(text))


@pytest.mark.parametrize(("first", "second"), [*permutations(Run, 2)])
def test_another_kind_of_run_is_refused(tmp_path, first, second):
    write_folder(tmp_path, first, files(first, "old"))
    with pytest.raises(InputError, match="another kind of run"):
        write_folder(tmp_path, second, files(second, "new"))
    assert run_in(tmp_path) is first
    assert {path.read_text() for path in tmp_path.iterdir()} == {"old"}


def test_what_only_the_earlier_run_had_is_removed(tmp_path):
    write_folder(tmp_path, Run.SCAN, files(Run.SCAN, "old"))
    write_folder(tmp_path, Run.SCAN, files(Run.SCAN, "new") | {"listed.csv": None})
    assert {path.read_text() for path in tmp_path.iterdir()} == {"new"}


@pytest.mark.parametrize("name", [".partial-download", ".partial-12345678-1-x", "listed.csv"])
def test_files_that_are_not_ours_stay(tmp_path, name):
    (tmp_path / name).write_text("theirs")
    write_folder(tmp_path, Run.SCAN, files(Run.SCAN, "new") | {"listed.csv": None})
    assert (tmp_path / name).read_text() == "theirs"
