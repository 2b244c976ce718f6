"""The tables of how far the default recipe can be trusted."""

from pathlib import Path

import pandas as pd

from dtc.files import write_text
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import group_means
from workflow.study.scoring.results import read_results, write_results
from workflow.study.scoring.trust import KINDS

RIGHT = 0.7  # the ARI over which no result should be called noise
NOTE = (
    "Means over the sets. ± is the standard deviation of that mean over the trials, each of which "
    "has its own seed, order of rows and 90%. The held-out sets are every third of dev by name."
)


def run(
    ucr: list[Path], uea: list[Path], simulated: Path, groups: Path, csv: Path, md: Path
) -> None:
    runs = read_results(simulated).rename(columns={"dataset": "simulated"})
    counts = pd.crosstab([runs.simulated, runs.k], runs.kind.fillna("untested"))
    found = runs.groupby(["simulated", "k"])
    counts["said to hold groups"] = found.has_groups.sum()
    counts["ARI"] = found.ari.mean().map("{:.2f}".format, "ignore").fillna("")
    sections = {"Verdicts on simulated series": markdown(counts.reset_index())}
    measures = read_results(*ucr, *uea) if ucr or uea else pd.DataFrame()
    if len(measures):
        scores = measures[measures.measure.str.startswith("ARI")]
        means = group_means(scores, groups, {"UEA": [path.stem for path in uea]})
        sections = {
            "Accuracy and repeatability": f"{markdown(means)}\n{NOTE}\n",
            "Probabilities, over all sets": _calibration(measures.dropna(subset="series")),
            **sections,
            **_by_set(measures[measures.series.isna()]),
        }
    write_results(measures, csv)
    write_text(md, "\n".join(f"## {title}\n\n{text}" for title, text in sections.items()))


def _calibration(binned: pd.DataFrame) -> str:
    sums = binned.assign(value=binned.value * binned.series).groupby("measure").sum()
    sums.index = sums.index.str.split(": ", expand=True)
    table, series = (sums.value / sums.series).unstack(), sums.series.unstack()["its mean"]
    table["share of series"] = series / series.sum()
    return markdown(table.map("{:.2f}".format).reset_index(names="top probability"))


def _by_set(measures: pd.DataFrame) -> dict[str, str]:
    sets, lines = measures.pivot_table("value", "dataset", "measure", sort=False), []
    for k in ("k given", "k chosen"):
        kinds = sets[f"verdict, {k}"] = [str(KINDS[int(own)]) for own in sets[f"verdict, {k}"]]
        right = pd.Series(kinds)[sets[f"ARI, {k}"].to_numpy() > RIGHT]
        counts = ", ".join(f"{(right == kind).sum()} {kind}" for kind in KINDS[:-1])
        lines.append(f"With {k}, {len(right)} sets have an ARI over {RIGHT}: {counts}.\n")
    misses = (sets["k chosen"] - sets.classes).abs()
    lines.append(
        f"The chosen k is the number of classes for {(misses == 0).sum()} of {len(sets)} sets, "
        f"and within one of it for {(misses <= 1).sum()}.\n"
    )
    shown = sets.filter(regex="^classes|k given|k chosen|all and").round(2)
    table = markdown(shown.astype({"classes": int, "k chosen": int}).reset_index(names="Data set"))
    return {"The verdict and the choice of k, over all sets": "".join(lines), "Each set": table}
