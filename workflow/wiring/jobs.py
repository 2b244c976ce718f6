"""How a rule calls a module of `workflow.steps`, and what it asks of a cluster."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflow.wiring import warm
from workflow.wiring.fingerprints import code, contents
from workflow.wiring.imports import ROOT

ENVIRONMENT = str(ROOT / "envs" / "dtc.yaml")
# A job runs on Snakemake's own Python, unless Snakemake has activated a conda environment for it.
RUN = """
if [ "${{CONDA_PREFIX:-none}}" = {params.outer[0]:q} ]; then python={params.outer[1]:q}
else python=python; fi
env {params.environment:q} "$python" -P -m workflow.wiring.run_step \
    {params.call:q} {params.files:q} {log:q} 2>&1 | tee {log:q}
"""
VARIABLES = {"PYTHONPATH": str(ROOT)}
VARIABLES |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
# PyPI's torch on Linux is a CUDA build, which takes 500 MB to import even where there is no GPU.
TORCH_MB = 1000
CUDA_CONTEXT_MB = 4000


def step_params(
    outdir: str, step: Any, reads: Any = (), watch: Any = None, loads: Any = (), **settings: Any
) -> dict[str, Callable[..., Any]]:
    """The `params` of a rule that calls `workflow.steps.<step>.run` with its files and `settings`.

    The job is rerun when any of these changes: the settings; the step's code, with the modules
    that it `loads` by name; the contents of the files that it `reads` and no rule makes; the value
    of `watch`. Any argument may be a function of the wildcards.
    """

    def value(item: Any, wildcards: Any) -> Any:
        return item(wildcards) if callable(item) else item

    def modules(wildcards: Any) -> list[str]:
        return [f"workflow.steps.{value(step, wildcards)}", *value(loads, wildcards)]

    def call(wildcards: Any) -> str:
        """One string, because Snakemake compares separate params as a set."""
        parts = {
            "modules": modules(wildcards),
            "code": code(*modules(wildcards)),
            "reads": [contents(path) for path in value(reads, wildcards)],
            "watch": value(watch, wildcards),
            "settings": {key: value(item, wildcards) for key, item in settings.items()},
        }
        return json.dumps(parts, sort_keys=True)

    # Snakemake does not compare the params that are functions of `input`. Paths of this machine go
    # there, so that moving the checkout reruns nothing.
    def files(wildcards: Any, input: Any, output: Any) -> str:
        parts = {"input": dict(input.items()), "output": dict(output.items()), "outdir": outdir}
        return json.dumps(parts | {"reads": value(reads, wildcards)}, default=str)

    def environment(wildcards: Any, input: Any, resources: Any) -> list[str]:
        # Only a job that asked for a GPU sees one, and only one that needs torch is forked.
        hidden = {"gres": "CUDA_VISIBLE_DEVICES", "torch": warm.FOLDER}
        blank = {name: "" for resource, name in hidden.items() if not resources.get(resource)}
        return [f"{name}={text}" for name, text in (VARIABLES | blank).items()]

    def outer(wildcards: Any, input: Any) -> list[str]:
        return [os.environ.get("CONDA_PREFIX") or "none", sys.executable]

    return {"call": call, "files": files, "environment": environment, "outer": outer}


def recipe(name: str) -> list[str]:
    """What a step `loads` to run this recipe."""
    return [f"dtc.recipes.{name}.recipe"]


def needs(
    mem_mb: float, minutes: float, mem_per_mb: float = 0, minutes_per_mb: float = 0
) -> dict[str, Any]:
    """Resources that grow with each MB of input, and double on every retry."""

    def growing(base: float, slope: float) -> Callable[..., int]:
        def amount(wildcards: Any, input: Any, attempt: int) -> int:
            size = sum(map(_megabytes, map(Path, input))) if slope else 0
            return round((base + slope * size) * 2 ** (attempt - 1))

        return amount

    return {"mem_mb": growing(mem_mb, mem_per_mb), "runtime": growing(minutes, minutes_per_mb)}


def torch_needs(gpu: bool | str, mem_mb: float, minutes: float, **growth: float) -> dict[str, Any]:
    """The same, plus what torch takes. `gpu` is false, true, or the name of a Slurm partition."""
    asked = needs(mem_mb + TORCH_MB + CUDA_CONTEXT_MB * bool(gpu), minutes, **growth) | {"torch": 1}
    if gpu:
        asked |= {"gres": "gpu:1"} | ({"slurm_partition": gpu} if isinstance(gpu, str) else {})
    return asked


def record_start() -> str:
    """A file as old as Snakemake's record of the code and settings that made each output.

    Without that record, Snakemake would take any old output for current. The first rules have this
    file as an input, so all that is older than the record is made again.
    """
    marker = Path(".snakemake", "dtc_record_start")
    if not marker.exists():
        marker.parent.mkdir(exist_ok=True)
        marker.touch()
    return str(marker)


def _megabytes(path: Path) -> float:
    """A file that another job of the same group has yet to write counts for nothing."""
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
