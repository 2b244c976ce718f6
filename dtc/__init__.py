"""Label-free time-series clustering: `from dtc import DTC`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtc.data.windows import windows
    from dtc.estimator import DTC
    from dtc.scan.find import find_events
    from dtc.states.estimator import States

__version__ = "0.2.0"
__all__ = ["DTC", "States", "find_events", "windows"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dtc --help` and jobs without a network never import torch.
    if name == "DTC":
        return import_module("dtc.estimator").DTC
    if name == "States":
        return import_module("dtc.states.estimator").States
    if name == "windows":
        return import_module("dtc.data.windows").windows
    if name == "find_events":
        return import_module("dtc.scan.find").find_events
    raise AttributeError(f"module 'dtc' has no attribute {name!r}")
