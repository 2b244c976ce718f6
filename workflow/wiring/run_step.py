"""Call one step's `run`: `run_step CALL FILES LOG`, as `jobs.RUN` does. A failure is one line."""

import gc
import json
import logging
import os
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from dtc.errors import DTCError
from workflow.wiring.audit import Audit


def main(call: dict[str, Any], files: dict[str, Any], log: Path) -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("dtc", "workflow"):
        logging.getLogger(package).setLevel(logging.INFO)
    paths = {
        name: Path(value) if isinstance(value, str) else [Path(each) for each in value]
        for name, value in (files["input"] | files["output"]).items()
    }
    name, start, audit = call["modules"][0], time.perf_counter(), Audit()
    try:
        # Imports cost more than most fits, and a fifth of that is spent looking for garbage.
        gc.disable()
        step = import_module(name)
        gc.freeze()
        gc.enable()
        step.run(**paths, **call["settings"])
        audit.check(call, files)
    except (DTCError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit(f"Error: {name} ran out of memory")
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
    main(json.loads(sys.argv[1]), json.loads(sys.argv[2]), Path(sys.argv[3]))
    sys.stdout.flush()
    os._exit(0)  # every output is closed by now, and unloading torch would take a while
