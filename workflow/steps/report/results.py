"""The one page with every table, figure and verdict."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from dtc.report.pages import write_page
from dtc.report.style import png_uri
from workflow.study.figures import provenance
from workflow.study.figures.table1 import caption, wide_table
from workflow.study.scoring.claims import verdicts
from workflow.study.scoring.heatmaps import hit_rate, load_heatmaps
from workflow.study.scoring.results import read_results

OTHER_SCORES = {
    "auc_hard": "AUC from hard labels",
    "ari": "Adjusted Rand index",
    "nmi": "Normalised mutual information",
    "trial_ari": "Agreement between trials (ARI; needs no labels)",
}


def run(
    table: Path,
    ablation: Path,
    figure4: Path,
    raw: list[Path],
    config: dict[str, Any],
    page: Path,
    figure3: Path | None = None,
    maps: list[Path] | None = None,
) -> None:
    scores, pairs = read_results(table), read_results(ablation).dropna(subset="auc_gain")
    heat = load_heatmaps(*maps) if maps else None
    events = heat.dataset.events if heat else None
    hits = hit_rate(heat.paper, events) if heat and events is not None else None
    known = {score: title for score, title in OTHER_SCORES.items() if scores[score].notna().any()}
    write_page(
        Path(__file__).with_name("templates") / "results.html",
        page,
        datasets=list(scores.dataset.unique()),
        verdicts=verdicts(scores, pairs, hits),
        caption=caption(scores),
        table1=wide_table(scores),
        other_scores={title: wide_table(scores, score) for score, title in known.items()},
        figure3=figure3 and png_uri(figure3.read_bytes()),
        figure4=png_uri(figure4.read_bytes()),
        ablation=_side_by_side(pairs),
        versions=provenance.versions(),
        config=config,
        settings=json.dumps(config, indent=2, ensure_ascii=False),
        hashes=provenance.input_hashes(raw),
    )


def _side_by_side(pairs: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"Data set": dataset}
        | {
            row.metric: f"{row.joint_auc:.3f} / {row.disjoint_auc:.3f}"
            for row in group.itertuples()
        }
        | {"Mean gain": f"{group.auc_gain.mean():+.3f}"}
        for dataset, group in pairs.groupby("dataset", sort=False)
    ]
    return pd.DataFrame(rows)
