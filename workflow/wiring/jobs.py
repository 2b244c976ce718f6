"""How a rule calls a module of `workflow.steps`, and what it asks of a cluster."""

import json
import os
import sys
from collections.abc import Callable, Iterable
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
CUDA_CONTEXT_MB = 4000


def step_params(
    outdir: str, step: Any, reads: Any = (), watch: Any = None, loads: Any = (), **settings: Any
) -> dict[str, Callable[..., Any]]:
    """The `params` of a rule that calls `workflow.steps.<step>.run` with its files and `settings`.

    The job is rerun when any of these changes: the settings; the step's code, with the modules
    that it `loads` by name and the recipe of its `estimator` setting; the contents of the files
    that it `reads` and no rule makes; the value of `watch`. Any argument may be a function of the
    wildcards.
    """

    def value(item: Any, wildcards: Any) -> Any:
        return item(wildcards) if callable(item) else item

    def call(wildcards: Any) -> str:
        """One string, because Snakemake compares separate params as a set."""
        given = {key: value(item, wildcards) for key, item in settings.items()}
        modules = [f"workflow.steps.{value(step, wildcards)}", *value(loads, wildcards)]
        modules += recipe(given["estimator"]["recipe"]) if "estimator" in given else []
        parts = {"modules": modules, "code": code(*modules), "watch": value(watch, wildcards)}
        parts["reads"] = [contents(path) for path in value(reads, wildcards)]
        return json.dumps(parts | {"settings": given}, sort_keys=True)

    # Snakemake does not compare the params that are functions of `input`. Paths of this machine go
    # there, so that moving the checkout reruns nothing.
    def files(wildcards: Any, input: Any, output: Any) -> str:
        parts = {"input": dict(input.items()), "output": dict(output.items()), "outdir": outdir}
        return json.dumps(parts | {"reads": value(reads, wildcards)}, default=str)

    def environment(wildcards: Any, input: Any, resources: Any) -> list[str]:
        # Only a job that asked for a GPU sees one, and only one that asked to be forked is.
        hidden = {"gres": "CUDA_VISIBLE_DEVICES", "forked": warm.FOLDER}
        blank = {name: "" for resource, name in hidden.items() if not resources.get(resource)}
        return [f"{name}={text}" for name, text in (VARIABLES | blank).items()]

    def outer(wildcards: Any, input: Any) -> list[str]:
        return [os.environ.get("CONDA_PREFIX") or "none", sys.executable]

    return {"call": call, "files": files, "environment": environment, "outer": outer}


def recipe(name: str) -> list[str]:
    """What a step `loads` to run this recipe."""
    return [f"dtc.recipes.{name}.recipe"]


def needs(
    minutes: float = 5,
    minutes_per_mb: float = 0.3,
    mem_mb: float = 2000,
    mem_per_mb: float = 10,
    gpu: bool | str = False,
    forked: bool = True,
) -> dict[str, Any]:
    """Resources that grow with each MB of input, and double on every retry.

    `gpu` is false, true, or the name of a Slurm partition. A job whose own memory is of interest
    is not `forked`, since a fork starts with that of all the libraries.
    """

    def growing(base: float, slope: float) -> Callable[..., int]:
        def amount(wildcards: Any, input: Any, attempt: int) -> int:
            return round((base + slope * sum(map(_megabytes, input))) * 2 ** (attempt - 1))

        return amount

    asked: dict[str, Any] = {"runtime": growing(minutes, minutes_per_mb), "forked": int(forked)}
    asked["mem_mb"] = growing(mem_mb + CUDA_CONTEXT_MB * bool(gpu), mem_per_mb)
    if gpu:
        asked |= {"gres": "gpu:1"} | ({"slurm_partition": gpu} if isinstance(gpu, str) else {})
    return asked


def complete(rules: Iterable[Any], outdir: str) -> None:
    """Give each rule that calls a step its log, logs/<rule>/<wildcards>.log, and one more input.

    That input is as old as Snakemake's record of the code and settings that made each output.
    Were the record lost, Snakemake would otherwise take any old output for current.
    """
    record_start = Path(".snakemake", "dtc_record_start")
    if not record_start.exists():
        record_start.parent.mkdir(exist_ok=True)
        record_start.touch()
    for rule in rules:
        if rule.shellcmd == RUN and not rule.log:
            rule.input_modifier = rule.log_modifier = rule.ruleinfo.path_modifier
            wildcards = (f"{{{name}}}" for name in sorted(rule.wildcard_names))
            rule.set_log(f"{Path(outdir, 'logs', rule.name, *wildcards)}.log")
            rule.set_input(record_start)


def _megabytes(name: str) -> float:
    """A file that another job of the same group has yet to write counts for nothing."""
    files = path.rglob("*") if (path := Path(name)).is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
