"""A row of speed.csv, and the two ways of timing that fill it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.errors import DTCError
from workflow.study.scoring.results import write_results
from workflow.study.speed.timing import Run, peak_mb
from workflow.wiring.imports import ROOT

Row = dict[str, Any]


def writes_rows(*parts: Callable[..., Iterator[Row]]) -> Callable[..., None]:
    """A step's `run`, from generators of rows. Of several, the output's name says which to run."""

    def run(rows: Path, options: dict[str, Any] | None = None, **settings: Any) -> None:
        part = next((part for part in parts if part.__name__ == rows.stem), parts[0])
        write_results(pd.DataFrame(part(**settings, **options or {})), rows)

    return run


def row(case: str, ours: Sequence[Run], peer: str = "", theirs: Sequence[Run] = ()) -> Row:
    """Medians. A spread is the range of the repeats, as a share of their median."""
    (ours_s, ours_spread), (peer_s, peer_spread) = _middle(ours), _middle(theirs)
    return {
        "case": case,
        "ours_s": ours_s,
        "peer": peer,
        "peer_s": peer_s,
        "ratio": peer_s / ours_s,
        "peak_mb": np.rint(max(run.peak_mb for run in ours)),
        "ours_spread": ours_spread,
        "peer_spread": peer_spread,
    }


def in_turns(ours: Callable[[], Run], peer: Callable[[], Run], repeats: int) -> list[list[Run]]:
    """Alternate the two, so that both meet the same load. The first turn only warms up."""
    turns = [(ours(), peer()) for _ in range(repeats + 1)]
    return [list(side) for side in zip(*turns[1:], strict=True)]


def whole_process(*command: object) -> Run:
    """Clock time from start to exit."""
    words, start = [str(word) for word in command], time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise DTCError(f"{' '.join(words[:4])} failed: {output[-2000:]}")
    return Run(output, time.perf_counter() - start, peak_mb(usage))


def whole_workflow(folder: str, settings: dict[str, Any], *words: object) -> Run:
    """A run of Snakemake, on a study of its own in `folder`."""
    (study := Path(folder, "study.json")).write_text(json.dumps(settings))
    places = "--snakefile", ROOT / "Snakefile", "--directory", folder, "--configfile", study
    return whole_process(sys.executable, "-m", "snakemake", *words, *places)


def _middle(runs: Sequence[Run]) -> tuple[float, float]:
    seconds = [run.seconds for run in runs] or [np.nan]
    median = float(np.median(seconds))
    return median, float(np.ptp(seconds)) / median if len(runs) > 1 else np.nan
