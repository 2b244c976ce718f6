"""Find the states of a user's recording, as `dtc states` does."""

from pathlib import Path
from typing import Any

from dtc.cli.options import take_layout
from dtc.cli.states import find_states
from dtc.errors import spelling


def run(file: Path, entry: dict[str, Any], segments: Path, model: Path, page: Path) -> None:
    parameters = {key: value for key, value in entry.items() if key != "states"}
    with spelling("workflow"):
        layout = take_layout(parameters)
        find_states([file], layout, parameters, [segments, model, page])
