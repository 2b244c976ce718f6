"""The paper's claims, each with a verdict computed from this run."""

from typing import NamedTuple

import pandas as pd
from scipy.stats import wilcoxon

CLOSE = 0.03  # a mean AUC this near to the paper's counts as reproduced
MMS_AUC = 0.93


class Verdict(NamedTuple):
    claim: str
    holds: bool | None  # None where this run cannot tell
    evidence: str


def verdicts(
    table: pd.DataFrame, ablation: pd.DataFrame, hit_rate: tuple[float, float] | None
) -> list[Verdict]:
    """`hit_rate` is the share of events that the paper's heatmap locates, and that of chance."""
    in_paper = table[table.dataset.isin(table.dataset[table.published_auc.notna()])]
    ucr = in_paper[in_paper.name != "MMS"]
    return [
        _table_reproduces(ucr),
        _beats_linkage(in_paper, "auc_hard", "hard labels, as the published figures suggest"),
        _beats_linkage(in_paper, "auc", "soft scores, as DTC is"),
        _beats_kshape(in_paper),
        _joint_helps(ablation[ablation.dataset.isin(in_paper.dataset)]),
        _finds_ftes(in_paper),
        _locates_events(hit_rate),
    ]


def _untested(claim: str, needs: str = "any of the paper's data sets") -> Verdict:
    return Verdict(claim, None, f"This run does not include {needs}.")


def _method(table: pd.DataFrame, method: str) -> pd.DataFrame:
    return table[table.method == method].set_index(["dataset", "metric"])


def _table_reproduces(ucr: pd.DataFrame) -> Verdict:
    claim = f"DTC's mean AUC on the UCR sets is as published (to within {CLOSE})."
    dtc = _method(ucr, "dtc")
    if dtc.empty:
        return _untested(claim, "any of the paper's UCR sets")
    ours, theirs = dtc.auc.mean(), dtc.published_auc.mean()
    inside = dtc.published_auc.between(dtc.auc_low, dtc.auc_high).sum()
    evidence = (
        f"{ours:.3f} against {theirs:.3f}. The published value lies inside our 95% interval in "
        f"{inside} of {len(dtc)} cells."
    )
    return Verdict(claim, bool(abs(ours - theirs) <= CLOSE), evidence)


def _beats_linkage(table: pd.DataFrame, column: str, scoring: str) -> Verdict:
    claim = f"DTC beats complete linkage on every set and metric (linkage scored from {scoring})."
    return _wins_all(claim, _method(table, "dtc").auc, _method(table, "hierarchical")[column])


def _beats_kshape(table: pd.DataFrame) -> Verdict:
    claim = "DTC beats k-Shape on every set (with DTC's best metric, a choice that needs labels)."
    best = _method(table, "dtc").auc.groupby("dataset").max()
    return _wins_all(claim, best, _method(table, "kshape").auc.droplevel("metric"))


def _wins_all(claim: str, ours: pd.Series, theirs: pd.Series) -> Verdict:
    if ours.empty:
        return _untested(claim)
    wins = int((ours - theirs > 0).sum())
    means = f"mean AUC {ours.mean():.3f} against {theirs.mean():.3f}"
    return Verdict(claim, wins == len(ours), f"Ahead in {wins} of {len(ours)}; {means}.")


def _joint_helps(ablation: pd.DataFrame) -> Verdict:
    claim = "Joint training beats training the autoencoder and the clusters apart."
    gains = ablation.groupby("dataset").auc_gain.mean()
    if len(gains) < 5:  # with fewer, no one-sided signed-rank test can reach 0.05
        return _untested(claim, "five of the paper's data sets, the fewest that can show it")
    p_value = wilcoxon(gains, alternative="greater").pvalue if gains.any() else 1.0
    evidence = (
        f"Mean AUC gain {gains.mean():+.3f}, where the paper reports +0.05 on MMS; ahead on "
        f"{(gains > 0).sum()} of {len(gains)} sets; one-sided Wilcoxon p = {p_value:.2f}."
    )
    return Verdict(claim, bool(p_value < 0.05), evidence)


def _finds_ftes(table: pd.DataFrame) -> Verdict:
    claim = f"DTC with CID separates flux transfer events from other MMS windows (AUC {MMS_AUC})."
    rows = table[(table.name == "MMS") & (table.method == "dtc") & (table.metric == "CID")]
    if rows.empty:
        return _untested(claim, "MMS under CID")
    row = rows.iloc[0]
    evidence = (
        f"AUC {row.auc:.2f} ({row.auc_low:.2f} to {row.auc_high:.2f}) on {row.dataset}. "
        "These are not the paper's windows, which were never published."
    )
    return Verdict(claim, bool(row.auc_high >= MMS_AUC), evidence)


def _locates_events(hit_rate: tuple[float, float] | None) -> Verdict:
    claim = "The heatmap locates the events (taken as: its peak is in the pulse for most of them)."
    if hit_rate is None:
        return _untested(claim, "events at known times (mms=injected has them)")
    hits, chance = hit_rate
    evidence = f"Within 2σ of an injected pulse in {hits:.0%} of windows; chance is {chance:.0%}."
    return Verdict(claim, hits > 0.5, evidence)
