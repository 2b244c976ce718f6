"""The benchmark's tables and figures."""

from pathlib import Path

import pandas as pd

from dtc.files import write_text
from dtc.report.style import save_figure
from workflow.study.figures.benchmark import accuracy_against_time, critical_difference
from workflow.study.figures.markup import markdown
from workflow.study.figures.names import METHOD_NAMES
from workflow.study.scoring.comparison import by_method, paired_tests, with_published_ari
from workflow.study.scoring.results import read_results, write_results


def run(scores: list[Path], published: Path, groups: Path, **outputs: Path) -> None:
    table = with_published_ari(read_results(*scores), published)
    ari = by_method(table, "ari")
    paired = paired_tests(ari)
    write_results(table, outputs["csv"])
    p_values = {name: paired[name].map("{:.2g}".format) for name in ("p", "p_holm")}
    write_results(paired.assign(**p_values), outputs["tests"])
    save_figure(critical_difference(table), outputs["ranks"])
    save_figure(accuracy_against_time(table), outputs["times"])

    group = pd.read_csv(groups, sep="\t", index_col="dataset").group.reindex(ari.index)
    parts = {f"Mean, {name}": part for name, part in ari.groupby(group.fillna("other"), sort=False)}
    means = pd.DataFrame({title: _means(part) for title, part in parts.items()}).T
    cells = pd.concat([means, ari.map("{:.3f}".format, na_action="ignore").fillna("")])
    note = (
        "Adjusted Rand index. A blank is a set with no published score, or on which the method "
        "passed the time cap. A mean's parentheses give the number of sets behind it."
    )
    shown = cells.rename(columns=METHOD_NAMES).reset_index(names="Data set")
    write_text(outputs["md"], f"{markdown(shown)}\n{note}\n")


def _means(ari: pd.DataFrame) -> pd.Series:
    return ari.apply(lambda own: f"{own.mean():.3f} ({own.count()})" if own.count() else "")
