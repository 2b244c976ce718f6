"""Find the states of a user's recording, as `dtc states` does."""

from pathlib import Path
from typing import Any

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_recording
from dtc.errors import spelling
from dtc.states.estimator import States


def run(
    file: Path, layout: dict[str, Any], settings: dict[str, Any], page: Path, **_: Path
) -> None:
    with spelling("workflow"):
        recording = read_recording([file], Layout(**layout))
        States(**settings).fit(recording).result(recording).write(page.parent)
