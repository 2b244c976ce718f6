"""Label-free time-series clustering: `from dtc import DTC`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtc.data.windows import windows
    from dtc.estimator import DTC

__version__ = "0.1.0"
__all__ = ["DTC", "windows"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dtc --help` and jobs without a network never import torch.
    if name == "DTC":
        return import_module("dtc.estimator").DTC
    if name == "windows":
        return import_module("dtc.data.windows").windows
    raise AttributeError(f"module 'dtc' has no attribute {name!r}")
