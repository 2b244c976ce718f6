"""The tables of how far the default recipe can be trusted."""

from pathlib import Path

import pandas as pd

from dtc.files import write_text
from dtc.verdict import STABLE, WEAK
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import members, spread
from workflow.study.scoring.results import read_results, write_results

RIGHT = 0.8  # the ARI from which a verdict should be "stable"
ROWS = {
    "ari": "ARI, k given",
    "ari_other_kernels": "ARI with other draws of the kernels",
    "ari_resampled": "ARI on a random 90%",
    "between_seeds": "ARI between two seeds' labels",
    "with_resampled": "ARI between fits to all and to 90%",
    "ari_chosen": "ARI, k chosen",
    "ari_lost": "ARI lost by choosing k",
}
NOTE = (
    "Means over the sets. ± is the standard deviation of that mean over the trials, each of which "
    "has its own seed, order of rows and 90%. The held-out sets are every third of dev by name."
)


def run(
    ucr: list[Path], uea: list[Path], simulated: Path, groups: Path, csv: Path, md: Path
) -> None:
    sections = _simulated(read_results(simulated))
    measures = pd.DataFrame()
    if ucr or uea:
        measures = read_results(*ucr, *uea)
        sets = measures.pivot_table("value", "dataset", "measure", sort=False)
        lost = (sets.ari - sets.ari_chosen).rename("value").reset_index()
        table = pd.concat([measures, lost.assign(measure="ari_lost", trial=0)])
        grouped = members(groups) | {"UEA": [path.stem for path in uea]}
        sections = {
            "Accuracy and repeatability": f"{_means(table, grouped)}\n{NOTE}\n",
            "Probabilities, over all sets": _calibration(measures),
            "The verdict and the choice of k, over all sets": _verdicts(sets),
            **sections,
            "Each set": _each_set(sets),
        }
    write_results(measures, csv)
    write_text(md, "\n".join(f"## {title}\n\n{text}" for title, text in sections.items()))


def _means(table: pd.DataFrame, grouped: dict[str, list[str]]) -> str:
    columns = {}
    for group, names in grouped.items():
        if len(own := table[table.dataset.isin(names)]):
            by_trial = own.groupby(["measure", "trial"]).value.mean()
            columns[f"{group} ({own.dataset.nunique()})"] = by_trial.groupby("measure").agg(spread)
    cells = pd.DataFrame(columns).reindex(ROWS).dropna().rename(ROWS)
    return markdown(cells.reset_index(names=""))


def _calibration(measures: pd.DataFrame) -> str:
    binned = measures[measures.series > 0]
    sums = binned.assign(total=binned.value * binned.series).groupby("measure")[["total", "series"]]
    means, counts = sums.sum().total / sums.sum().series, sums.sum().series
    bins = [name.removeprefix("kept ") for name in means.index if name.startswith("kept ")]
    rows = [
        {
            "top probability": name,
            "share of series": f"{2 * counts[f'kept {name}'] / counts.sum():.2f}",
            "its mean": f"{means[f'probability {name}']:.2f}",
            "kept their cluster in a 90% sample": f"{means[f'kept {name}']:.2f}",
        }
        for name in bins
    ]
    return markdown(pd.DataFrame(rows))


def _verdicts(sets: pd.DataFrame) -> str:
    right, misses = sets[sets.ari > RIGHT], (sets.k_chosen - sets.k_given).abs()
    return (
        f"Of the {len(right)} sets with an ARI over {RIGHT}, {(right.stability >= STABLE).sum()} "
        f"are called stable, and {(right.stability < WEAK).sum()} may be noise.\n"
        f"The chosen k is the number of classes for {(misses == 0).sum()} of {len(sets)} sets, "
        f"and within one of it for {(misses <= 1).sum()}.\n"
    )


def _simulated(runs: pd.DataFrame) -> dict[str, str]:
    def table(rows: pd.DataFrame, titles: dict[str, str]) -> str:
        means = rows.groupby(["dataset", "k"], sort=False)[[*titles]].mean().map("{:.2f}".format)
        counted = means.rename(columns=titles).assign(runs=rows.groupby(["dataset", "k"]).size())
        return markdown(counted.reset_index(names=["simulated", "k"]))

    noise = {
        "stable": "share called stable",
        "no_groups": "share with no groups",
        "probability": "median top probability",
        "silhouette": "silhouette of the latents",
    }
    return {
        "Noise": table(runs[runs.ari.isna()], noise),
        "Small groups": table(runs[runs.ari.notna()], {"ari": "ARI"}),
    }


def _each_set(sets: pd.DataFrame) -> str:
    counts = sets[["k_given", "k_chosen"]].astype(int)
    scores = sets[["ari", "ari_chosen", "with_resampled", "stability"]].map("{:.2f}".format)
    titles = ROWS | {"k_given": "classes", "k_chosen": "k chosen"}
    return markdown(counts.join(scores).rename(columns=titles).reset_index(names="Data set"))
