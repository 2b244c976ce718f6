"""What a candidate must reach to be listed."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from dtc.data.tables.layout import parse_duration
from dtc.errors import InputError

LONGEST_SECONDS = 300
Duration = float | str | timedelta | None  # a plain number is seconds


@dataclass
class Limits:
    min_score: float = 1.0
    min_peak_to_peak: float = 3.0  # nT
    min_duration: Any = None  # given as any `Duration`, and kept in seconds
    max_duration: Any = None

    def __post_init__(self) -> None:
        shortest = _seconds(self.min_duration or 0)
        longest = math.inf if self.max_duration is None else _seconds(self.max_duration)
        self.min_duration, self.max_duration = shortest, longest
        if not self.min_score > 0:
            raise InputError(f"the lowest score must be above 0, not {self.min_score}")
        if not self.min_peak_to_peak >= 0:
            raise InputError(f"the smallest swing must be 0 or more, not {self.min_peak_to_peak}")
        if not 0 <= shortest < min(longest, LONGEST_SECONDS) or not longest > 1:
            raise InputError(
                f"no pulse lasts from {shortest:g} to {longest:g} s: the scan finds "
                f"those of 1 to {LONGEST_SECONDS} s"
            )

    def passed(self, candidates: np.ndarray) -> np.ndarray:
        high = candidates["score"] >= self.min_score
        return high & (candidates["peak_to_peak"] >= self.min_peak_to_peak)

    def __str__(self) -> str:
        lasting = f" from {self.min_duration:g} s" * (self.min_duration > 0)
        lasting += f" up to {self.max_duration:g} s" * (self.max_duration < math.inf)
        return (
            f"a score of at least {self.min_score:g} and at least {self.min_peak_to_peak:g} nT "
            f"from peak to peak{lasting and f', lasting{lasting}'}"
        )


def _seconds(duration: float | str | timedelta) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    with suppress(ValueError):
        return float(duration)
    with suppress(InputError):
        if (parsed := parse_duration(str(duration))).unit == "ns":
            return parsed.amount / 1e9
    raise InputError(f"cannot read {duration!r} as a duration: write it like 20, 20s or 2min")
