"""Label-free time-series clustering: `from dtc import DTC`. docs/reference.md lists the names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtc.data.tables.layout import Layout
    from dtc.data.tables.read import read_table
    from dtc.data.windows import windows
    from dtc.errors import InputError
    from dtc.estimator import DTC
    from dtc.scan.find import find_events
    from dtc.states.estimator import States

__version__ = "0.3.0"
__all__ = ["DTC", "InputError", "Layout", "States", "find_events", "read_table", "windows"]
_MODULES = {
    "DTC": "estimator",
    "InputError": "errors",
    "Layout": "data.tables.layout",
    "States": "states.estimator",
    "find_events": "scan.find",
    "read_table": "data.tables.read",
    "windows": "data.windows",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dtc --help` and the downloads import nothing heavy.
    if name not in _MODULES:
        raise AttributeError(f"module 'dtc' has no attribute {name!r}")
    return getattr(import_module(f"dtc.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
