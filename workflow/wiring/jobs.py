"""How a rule calls a module of `workflow.steps`, and what it asks of a cluster."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflow.wiring.fingerprints import code
from workflow.wiring.settings import ROOT

ENVIRONMENT = str(ROOT / "envs" / "dtc.yaml")
RUN = "{params.runner:q} {params.call:q} 2>&1 | tee {log:q}"


def step_params(
    python: str, step: Any, watch: Any = None, loads: Any = (), **settings: Any
) -> dict[str, Callable[..., Any]]:
    """The `params` of a rule that calls `workflow.steps.<step>.run` with its files and `settings`.

    Any argument may be a function of the wildcards. The job is rerun when its settings, its code
    (with the modules that it `loads` by name) or the value of `watch` change.
    """

    def call(wildcards: Any) -> str:
        def value(item: Any) -> Any:
            return item(wildcards) if callable(item) else item

        modules = [f"workflow.steps.{value(step)}", *value(loads)]
        given = {key: value(item) for key, item in settings.items()}
        # One string, because Snakemake compares separate params as a set.
        parts = {
            "step": modules[0],
            "code": code(*modules),
            "watch": value(watch),
            "settings": given,
        }
        return json.dumps(parts, sort_keys=True)

    # Snakemake leaves a function of `input` out of that comparison, so moving the checkout is free.
    def runner(wildcards: Any, input: Any, output: Any) -> list[str]:
        files = json.dumps(dict(input.items()) | dict(output.items()))
        script = str(ROOT / "workflow" / "scripts" / "run_step.py")
        # Snakemake limits the threads of OpenMP and BLAS, but not those of Numba.
        return ["env", f"PYTHONPATH={ROOT}", "NUMBA_NUM_THREADS=1", python, script, files]

    return {"call": call, "runner": runner}


def recipe(name: str) -> list[str]:
    """What a step `loads` to run this recipe."""
    return [f"dtc.recipes.{name}.recipe"]


def needs(
    mem_mb: float, minutes: float, mem_per_mb: float = 0, minutes_per_mb: float = 0
) -> dict[str, Callable[..., int]]:
    """Resources that grow with each MB of input, and double on every retry."""

    def growing(base: float, slope: float) -> Callable[..., int]:
        def amount(wildcards: Any, input: Any, attempt: int) -> int:
            size = sum(map(_megabytes, map(Path, input))) if slope else 0
            return round((base + slope * size) * 2 ** (attempt - 1))

        return amount

    return {"mem_mb": growing(mem_mb, mem_per_mb), "runtime": growing(minutes, minutes_per_mb)}


def _megabytes(path: Path) -> float:
    """A file that another job of the same group has yet to write counts for nothing."""
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
