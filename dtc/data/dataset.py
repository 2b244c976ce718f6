"""The type in which every source of series ends."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Dataset:
    """Series, and whatever else their source knows about them."""

    values: np.ndarray  # (n, channels, length); inner NaN is a gap, trailing NaN is padding
    ids: np.ndarray  # (n,) text, as typed
    labels: np.ndarray | None = None  # (n,) text; for scoring alone
    events: np.ndarray | None = None  # (n, most, 2): centre and sigma in steps, NaN where none
    title: str = ""  # the name that tables and figures show, such as "MMS (injected)"
    description: str = ""  # one line on how it was read
    step_seconds: float | None = None
    unit: str = ""
