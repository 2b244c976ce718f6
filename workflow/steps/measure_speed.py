"""Run one module of `workflow.study.speed`."""

from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from workflow.study.scoring.results import write_results


def run(part: str, options: dict[str, Any], rows: Path, **files: list[Path]) -> None:
    write_results(
        pd.DataFrame(import_module(f"workflow.study.speed.{part}").measure(**files, **options)),
        rows,
    )
