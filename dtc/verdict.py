"""The verdict on a set of clusters: groups with gaps between them, a continuum, or noise."""

from dataclasses import dataclass
from typing import Any, Literal, Self

Kind = Literal["gap", "continuum", "noise"]

FEWEST_PER_CLUSTER = 4  # series, on average, from which clusters can be judged
STABLE = 0.6  # the score of a clear gap
WEAK = 0.45  # and that of a dip in which the clusters overlap


@dataclass(frozen=True)
class Stability:
    """What the clusters are worth. docs/verdict.md says how to act on each kind."""

    kind: Kind | None  # None: there is one cluster, or too few series to tell
    verdict: str  # the same in a sentence
    score: float  # 0: no more gap than inside a cluster; 1: empty space. The mean over the series.
    cluster_scores: tuple[float, ...]  # of each cluster, against the one that it touches most
    cluster_verdicts: tuple[str, ...]  # "stable", "continuum", "may be noise" or "too few"
    has_groups: bool | None  # False if the series hold nothing but noise; None if untested

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        own: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        return cls(**own)
