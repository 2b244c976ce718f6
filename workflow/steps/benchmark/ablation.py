"""Score the default recipe with one of its parts removed or changed at a time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from dtc.clusterer import Clusterer
from dtc.data.alignment import comparable
from dtc.data.dataset import Dataset
from dtc.files import write_text
from dtc.recipes.multiscale import proposals, recipe, survey, views
from workflow.study.data.field import field_jobs
from workflow.study.data.store import load_dataset
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import group_means
from workflow.study.scoring.results import write_results


def _propose_without(view: int, graphs: list[Any], k: int) -> proposals.Proposals:
    return proposals.propose(graphs[:view] + graphs[view + 1 :] or graphs, k)


def _other_draw(draw: int, *given: Any) -> survey.Survey:
    series, sample, device, by, _, starts = given
    return survey.survey(series, sample, device, by, draw, starts)


# A name under `dtc.recipes.multiscale`, and what stands in for it.
CHANGES: dict[str, tuple[str, Any]] = {
    "as shipped": ("proposals.DEPTHS", proposals.DEPTHS),
    **{f"kernels of draw {n}": ("recipe.survey", partial(_other_draw, n)) for n in (1, 2, 3)},
    "no structure noticed": ("recipe.ranked", lambda *_: ["overall"]),
    **{
        f"no view of {view}": ("partition.propose", partial(_propose_without, place))
        for place, view in enumerate(views.VIEWS)
    },
    "one depth of diffusion": ("proposals.DEPTHS", (10,)),
    "no diffusion": ("proposals.diffuse", lambda rows, *_: rows),
    "plain mean of the views' support": ("proposals.SURENESS", 1),
    "no reward for even sizes": ("proposals.EVENNESS", 0),
    "no penalty on explained variance": ("proposals.VARIANCE", 0),
    "best proposal, no vote": ("partition.vote", lambda labels, odds, _: labels[odds.argmax()]),
    "no small groups": ("recipe.find_islands", lambda _: []),
    "k chosen": ("proposals.DEPTHS", proposals.DEPTHS),
    "k chosen, no second view": ("counting.SECONDED", 0),
    "k chosen, no bias to the finer": ("counting.FINER", 0),
    "k chosen, no step in the hierarchy": ("counting.STEP", 0),
}


def run(
    series: list[Path],
    truths: list[Path],
    uea: list[Path],
    field: list[Path],
    groups: Path,
    csv: Path,
    md: Path,
) -> None:
    sets: list[tuple[str, Any, Any, Any]]
    sets = [(own.title, own, slice(None), own.labels) for own in map(load_dataset, series, truths)]
    sets += [(path.stem, np.load(path)["X"], slice(None), np.load(path)["y"]) for path in uea]
    jobs = [job for folder in field for job in field_jobs(folder)]
    sets += [(job.name, own := comparable(job.read()).dataset, *job.truth_of(own)) for job in jobs]
    rows = [(name, *row, 0) for name, *labelled in sets for row in _scores(*labelled)]
    table = pd.DataFrame(rows, columns=["dataset", "measure", "value", "trial"])
    write_results(table.pivot_table("value", "dataset", "measure", sort=False).reset_index(), csv)
    more = {"UEA": [path.stem for path in uea], "field": [job.name for job in jobs]}
    write_text(md, markdown(group_means(table, groups, more | {"all": [*table.dataset]})))


def _scores(series: Dataset | np.ndarray, known: Any, truth: Any) -> Iterator[tuple[str, float]]:
    surveys: dict[tuple[bytes, str], survey.Survey] = {}

    def survey_once(*given: Any) -> survey.Survey:
        """The views cost most, and few changes touch them."""
        key = given[0][given[1]].tobytes(), given[3]
        return surveys.get(key) or surveys.setdefault(key, survey.survey(*given))

    for change, (name, stand_in) in CHANGES.items():
        k = "auto" if change.startswith("k chosen") else len(np.unique(truth))
        with (
            patch.object(recipe, "survey", survey_once),
            patch(f"{recipe.__package__}.{name}", stand_in),
        ):
            labels = Clusterer(k).fit(series).labels_  # type: ignore[arg-type]
        yield change, adjusted_rand_score(truth, labels[known])
