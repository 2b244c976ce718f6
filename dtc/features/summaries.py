"""What stands for each series, in the likenesses that do not compare the series themselves."""

from collections.abc import Callable

import numpy as np

from dtc.data.alignment import Kept, without_empty
from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.features.cycles import Cycle
from dtc.features.uneven import Course, Rhythm

Summary = Cycle | Course | Rhythm
SUMMARIES: dict[str, Callable[..., Summary]] = {"cycle": Cycle, "samples": Course, "period": Rhythm}


def summary_for(by: str, dataset: Dataset, normalize: bool) -> Summary | None:
    if by not in SUMMARIES:
        return None
    dataset = without_empty(dataset).dataset
    if by == "cycle":
        if cycle := Cycle.find(dataset) or Cycle.find(dataset, required=True):
            return cycle
        raise InputError("comparing by cycle needs series of two days, weeks or years at least")
    return Course.of(dataset) if by == "samples" else Rhythm(sized=not normalize)


def summarised(summary: Summary | None, kept: Kept) -> Kept:
    """The series that the summary can stand for."""
    if not isinstance(summary, Cycle):
        return kept
    short = np.isnan(summary.means(kept.dataset)).mean(axis=2).max(axis=1) > 0.5
    reason = f"under half of the cycle that is compared ({summary.name})"
    if short.all():
        raise InputError(f"every series covers {reason}")
    return kept.without(short, reason)
