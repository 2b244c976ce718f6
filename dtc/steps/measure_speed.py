"""Run one module of `dtc.speed`."""

from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from dtc.evaluate.results import write_results


def run(part: str, options: dict[str, Any], rows: Path, **files: list[Path]) -> None:
    write_results(
        pd.DataFrame(import_module(f"dtc.speed.{part}").measure(**files, **options)), rows
    )
