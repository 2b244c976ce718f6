"""The one page with every table, figure and verdict."""

import json
import platform
from base64 import b64encode
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from dtc import __version__
from dtc.report.pages import write_page
from workflow.study.archives.folders import digest
from workflow.study.figures.table1 import caption, wide_table
from workflow.study.scoring.claims import verdicts
from workflow.study.scoring.heatmaps import hit_rate, load_heatmaps
from workflow.study.scoring.results import read_results

PACKAGES = ("snakemake", "torch", "numpy", "scipy", "pandas", "scikit-learn", "aeon", "cdflib")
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
    own = {"dtc": __version__, "Python": platform.python_version()}
    write_page(
        Path(__file__).with_name("templates") / "results.html",
        page,
        datasets=list(scores.dataset.unique()),
        verdicts=verdicts(scores, pairs, hits),
        caption=caption(scores),
        table1=wide_table(scores),
        other_scores={title: wide_table(scores, score) for score, title in known.items()},
        figure3=figure3 and b64encode(figure3.read_bytes()).decode(),
        figure4=b64encode(figure4.read_bytes()).decode(),
        ablation=_side_by_side(pairs) if len(pairs) else pairs,
        versions=own | {name: version(name) for name in PACKAGES},
        config=config,
        settings=json.dumps(config, indent=2, ensure_ascii=False),
        hashes="".join(map(_checksums, raw)).splitlines(),
    )


def _side_by_side(pairs: pd.DataFrame) -> pd.DataFrame:
    cells = pairs.joint_auc.map("{:.3f} / ".format) + pairs.disjoint_auc.map("{:.3f}".format)
    table = pairs.assign(cell=cells).pivot_table("cell", "dataset", "metric", "first", sort=False)
    table["Mean gain"] = pairs.groupby("dataset").auc_gain.mean().map("{:+.3f}".format)
    return table.reset_index(names="Data set")


def _checksums(path: Path) -> str:
    """Lines as sha256sum writes them. A folder of raw files that a rule made lists its own."""
    if (listing := path / "SHA256SUMS").is_file():
        return listing.read_text(encoding="utf-8")
    files = [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]
    return "".join(f"{digest(file)}  {file.name}\n" for file in files)
