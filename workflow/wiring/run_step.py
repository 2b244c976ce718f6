"""Call one step's `run`: `run_step CALL FILES LOG`, as `jobs.RUN` does. A failure is one line.

With no arguments, this is the process that `warm` forks jobs from.
"""

import gc
import json
import logging
import os
import resource
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

from dtc.errors import DTCError
from workflow.wiring import warm
from workflow.wiring.audit import Audit


def main(arguments: list[str]) -> int:
    """The exit status."""
    try:
        _run(json.loads(arguments[0]), json.loads(arguments[1]), Path(arguments[2]))
        return 0
    except (DTCError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
    except MemoryError:
        print("Error: the job ran out of memory", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
    return 1


def _run(call: dict[str, Any], files: dict[str, Any], log: Path) -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("dtc", "workflow"):
        logging.getLogger(package).setLevel(logging.INFO)
    paths = {
        name: Path(value) if isinstance(value, str) else [Path(each) for each in value]
        for name, value in (files["input"] | files["output"]).items()
    }
    start, audit = time.perf_counter(), Audit()
    # Imports cost more than most fits, and a fifth of that is spent looking for garbage.
    gc.disable()
    step = import_module(call["modules"][0])
    gc.freeze()
    gc.enable()
    step.run(**paths, **call["settings"])
    audit.check(call, files)
    _write_usage(Path(files["outdir"]), log, time.perf_counter() - start)


def _write_usage(outdir: Path, log: Path, seconds: float) -> None:
    """Seconds and megabytes, under the column names of Snakemake's own benchmark files."""
    used = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    path = outdir / "usage" / log.relative_to(outdir / "logs").with_suffix(".tsv")
    path.parent.mkdir(parents=True, exist_ok=True)
    values = f"{seconds:.2f}\t{megabytes:.0f}\t{used.ru_utime + used.ru_stime:.2f}"
    path.write_text(f"s\tmax_rss\tcpu_time\n{values}\n", encoding="utf-8")


if __name__ == "__main__":
    if not (given := sys.argv[1:]):
        warm.serve(main)
    status = warm.delegate(given)
    # Every output is closed by then, and unloading torch would take a while.
    os._exit(main(given) if status is None else status)
