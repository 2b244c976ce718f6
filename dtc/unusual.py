"""What the fitted series were like, so as to name dead sensors, and new data of another kind."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Self

import numpy as np

from dtc.data.dataset import Dataset, listed
from dtc.data.series import slices

SIZED = ("auto", "overall", "level", "recurring", "samples")  # likenesses that see the units
RARE = 0.25  # the share of flat series, under which they count as unusual
TAIL = 0.02  # of the fitted series, which lie beyond the usual scores, and either usual size
SCORE_MARGIN, SIZE_MARGIN = 1.5, 5  # factors past those, from which a series is unlike the fit
MEASURED = 2000  # series, to find their sizes


@dataclass(frozen=True)
class Usual:
    """A saved model keeps these few numbers."""

    score: float  # that few fitted series fall below
    flat_score: float | None  # given to a series that never changes; None: it keeps its own
    # (3, channels): small, median and large. None where size plays no part in the clusters.
    sizes: list[list[float]] | None

    @classmethod
    def of(cls, dataset: Dataset, scores: np.ndarray, sized: bool, flat_first: bool) -> Self:
        """With `flat_first`, a few flat series score lower than any other that was fitted."""
        rare = flat_first and flat(dataset).mean() < RARE
        sizes = np.quantile(_sizes(dataset), [TAIL, 0.5, 1 - TAIL], axis=0)
        return cls(
            float(np.quantile(scores, TAIL)),
            2 * float(scores.min()) if rare else None,
            sizes.tolist() if sized else None,
        )

    def rescored(self, dataset: Dataset, scores: np.ndarray) -> np.ndarray:
        """Copies of one flat series are near each other, and no farther out than a busy one."""
        if self.flat_score is None:
            return scores
        return np.where(flat(dataset), np.minimum(scores, self.flat_score), scores)

    def remark(self, dataset: Dataset, scores: np.ndarray) -> str:
        """A warning if most of these series are unlike the fitted ones, and otherwise nothing."""
        start = "these series are unlike those that the model was fitted on"
        if self.sizes:
            own, (small, median, large) = np.median(_sizes(dataset), axis=0), np.array(self.sizes)
            odd = (np.minimum(own, median) > 0) & (
                (own * SIZE_MARGIN < small) | (own > large * SIZE_MARGIN)
            )
            for channel in np.flatnonzero(odd):
                values = repr(dataset.channels[channel]) if len(dataset.channels) > 1 else "values"
                ratio = float(f"{own[channel] / median[channel]:.1g}")
                return (
                    f"{start}: their {values} are about {ratio:,g} times as large. Check the units"
                )
        unlike = np.median(scores) < SCORE_MARGIN * self.score - 1e-3
        return f"{start}, so their clusters mean little" * bool(unlike)


def flat(dataset: Dataset) -> np.ndarray:
    """(n,): the series that never change, in any channel."""
    blocks = (dataset.values[part] for part in slices(len(dataset), dataset.values[0].size))
    return np.concatenate([(np.fmax.reduce(b, 2) == np.fmin.reduce(b, 2)).all(1) for b in blocks])


def flat_lines(ids: Sized, total: int) -> list[str]:
    """A line that names the flat series among `total`, if there are a few."""
    line = f"{len(ids):,} series never change{'s' * (len(ids) == 1)}: {listed(ids, 10)}"
    return [line] if 0 < len(ids) < RARE * total else []


def _sizes(dataset: Dataset) -> np.ndarray:
    """(some series, channels): the mean absolute value."""
    step = max(-(-len(dataset) // MEASURED), min(dataset.values.size // 2**22, len(dataset) // 20))
    return np.nanmean(np.abs(dataset.values[::step], dtype=float), axis=2)
