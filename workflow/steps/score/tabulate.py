"""Gather the data sets' scores into Table 1 and the ablation."""

from pathlib import Path

from dtc.files import write_text
from workflow.study.figures.markup import latex, markdown, markdown_text
from workflow.study.figures.table1 import caption, wide_table
from workflow.study.scoring import results


def run(
    scores: list[Path], published: Path, csv: Path, md: Path, tex: Path, ablation: Path
) -> None:
    everything = results.read_results(*scores)
    table = results.with_published(everything[everything.method != "disjoint"], published)
    results.write_results(table, csv)
    results.write_results(results.ablation(everything), ablation)
    wide = wide_table(table)
    write_text(md, f"{markdown(wide)}\n{markdown_text(caption(table))}\n")
    write_text(tex, latex(wide, caption(table)))
