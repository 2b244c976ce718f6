"""Call one step's `run`: run_step.py FILES CALL, both as JSON. A failure is one line."""

import gc
import json
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from dtc.errors import DTCError


def main(files: dict[str, str | list[str]], call: dict) -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("dtc", "workflow"):
        logging.getLogger(package).setLevel(logging.INFO)
    paths = {
        name: Path(value) if isinstance(value, str) else [Path(each) for each in value]
        for name, value in files.items()
    }
    try:
        # Imports cost more than most fits, and a fifth of that is spent looking for garbage.
        gc.disable()
        step = import_module(call["step"])
        gc.freeze()
        gc.enable()
        step.run(**paths, **call["settings"])
    except (DTCError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit(f"Error: {call['step']} ran out of memory")


if __name__ == "__main__":
    main(*map(json.loads, sys.argv[1:]))
    sys.stdout.flush()
    os._exit(0)  # every output is closed by now, and unloading torch would take a while
