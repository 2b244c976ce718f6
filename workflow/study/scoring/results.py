"""Scores of all data sets, beside the published ones."""

from pathlib import Path

import pandas as pd

from dtc.files import write_text

KEY = ["name", "method", "metric"]


def read_results(*paths: Path) -> pd.DataFrame:
    """Tables that our own steps wrote, joined. Names stay text, even one such as NA."""
    texts = {"dataset": str, "name": str, "metric": str, "left_out": str}
    return pd.concat([pd.read_csv(path, converters=texts) for path in paths], ignore_index=True)


def with_published(scores: pd.DataFrame, published: Path) -> pd.DataFrame:
    paper = pd.read_csv(published).rename(columns={"dataset": "name", "auc": "published_auc"})
    merged = scores.merge(paper[[*KEY, "published_auc"]], on=KEY, how="left")
    merged.insert(merged.columns.get_loc("nmi") + 1, "published_auc", merged.pop("published_auc"))
    return merged


def ablation(scores: pd.DataFrame) -> pd.DataFrame:
    """Joint against disjoint training from the same start, per data set and metric."""
    columns = ["auc", "auc_low", "auc_high", "ari"]
    joint, disjoint = (
        scores[scores.method == method].set_index(["dataset", "metric"])[columns].add_prefix(prefix)
        for method, prefix in (("dtc", "joint_"), ("disjoint", "disjoint_"))
    )
    table = joint.join(disjoint)
    return table.assign(auc_gain=table.joint_auc - table.disjoint_auc).reset_index()


def write_results(table: pd.DataFrame, path: Path) -> None:
    write_text(path, table.to_csv(index=False, float_format="%.4f", lineterminator="\n"))
