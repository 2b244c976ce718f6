"""What a candidate must reach to be listed. `dtc --help` reads this, so NumPy stays out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dtc.errors import InputError

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Limits:
    min_score: float = 1.0
    min_peak_to_peak: float = 3.0  # nT

    def __post_init__(self) -> None:
        if not self.min_score > 0:
            raise InputError(f"the lowest score must be above 0, not {self.min_score}")
        if not self.min_peak_to_peak >= 0:
            raise InputError(f"the smallest swing must be 0 or more, not {self.min_peak_to_peak}")

    def passed(self, candidates: "np.ndarray") -> "np.ndarray":
        high = candidates["score"] >= self.min_score
        return high & (candidates["peak_to_peak"] >= self.min_peak_to_peak)
