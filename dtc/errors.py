"""The errors that users can act on. Commands print them as one line, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

# Who is calling: "estimator" is Python code that passed its data straight to `fit` or `predict`.
Caller = Literal["command", "workflow", "python", "estimator"]
_caller: ContextVar[Caller] = ContextVar("caller", default="python")


class DTCError(Exception):
    """A failure whose message names its cause."""


class InputError(DTCError, ValueError):
    """A file, array or setting that cannot be used as it is."""


@contextmanager
def spelling(caller: Caller) -> Iterator[None]:
    """Within the block, messages spell options as this caller types them. The outermost wins."""
    token = _caller.set(caller if _caller.get() == "python" else _caller.get())
    try:
        yield
    finally:
        _caller.reset(token)


def option(name: str, value: str | int | bool) -> str:
    """A field of `Layout` with its value, ready to be copied from a message."""
    caller = _caller.get()
    if caller in ("python", "estimator"):
        layout = f"Layout({name}={value!r})"
        return layout if caller == "python" else f"read_table(X, {layout})"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if caller == "workflow":
        plain = text[:1].isalnum() and all(mark.isalnum() or mark in "_-" for mark in text)
        return f"{name}: {text}" if plain else f"{name}: '" + text.replace("'", "''") + "'"
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    import shlex

    return f"--{flag} {shlex.quote(text)}"


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Errors within the block start with the name of this file, if there is one."""
    try:
        yield
    except InputError as error:
        if not source or str(error).startswith(f"{source}: "):
            raise
        raise InputError(f"{source}: {error}") from error
