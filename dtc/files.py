"""Outputs that appear whole or not at all."""

import os
import re
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

STALE_SECONDS = 86_400  # after which another machine's partial file counts as abandoned


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a hidden sibling of `path`, with its suffix, that replaces it if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(path.parent)
    partial = path.with_name(f".partial-{_host()}-{os.getpid()}-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, partial, str(partial)):
            error.filename = str(path)  # a full disk names no file
        raise
    finally:
        partial.unlink(missing_ok=True)


def _clear_abandoned(folder: Path) -> None:
    """Remove the partial files of killed runs. Those of running jobs, and other programs', stay."""
    for partial in folder.glob(".partial-*"):
        with suppress(OSError):  # another run may be clearing it too
            owner = re.match(r"\.partial-(\w{8})-(\d{1,9})-[0-9a-f]{32}", partial.name)
            here = owner and owner[1] == _host() and os.name == "posix"
            old = time.time() - partial.stat().st_mtime > STALE_SECONDS
            if owner and (old or (here and not _is_running(int(owner[2])))):
                partial.unlink()


def _host() -> str:
    return f"{zlib.crc32(socket.gethostname().encode()):08x}"


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # signal 0 only asks
    except ProcessLookupError:
        return False
    return True


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_arrays(path: str | Path, **arrays: Any) -> None:
    """An .npz archive under exactly this name. Arrays that are None are left out."""
    import numpy as np  # not above: `dtc --help` and the downloads have no use for it

    kept = {name: array for name, array in arrays.items() if array is not None}
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **kept)
