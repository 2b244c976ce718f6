"""What stands for each series, in the likenesses that do not compare the series themselves."""

from collections.abc import Callable

from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.features.cycles import Cycle
from dtc.features.uneven import Course, Rhythm

Summary = Cycle | Course | Rhythm
SUMMARIES: dict[str, Callable[..., Summary]] = {"cycle": Cycle, "samples": Course, "period": Rhythm}


def summary_for(by: str, dataset: Dataset, normalize: bool) -> Summary | None:
    if by == "cycle":
        if cycle := Cycle.find(dataset) or Cycle.find(dataset, required=True):
            return cycle
        raise InputError("comparing by cycle needs series of two days, weeks or years at least")
    if by == "samples":
        return Course.of(dataset)
    return Rhythm(sized=not normalize) if by == "period" else None
