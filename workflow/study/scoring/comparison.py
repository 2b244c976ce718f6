"""Methods compared across many sets."""

from pathlib import Path

import pandas as pd
from scipy.stats import wilcoxon

OURS = "multiscale"
MOST_MISSING = 0.1


def with_published_ari(scores: pd.DataFrame, published: Path) -> pd.DataFrame:
    known = pd.read_csv(published)
    known = known[known.dataset.isin(scores.dataset)]
    return pd.concat(
        [scores, known.assign(method=known.method + " (published)")], ignore_index=True
    )


def by_method(scores: pd.DataFrame, column: str) -> pd.DataFrame:
    """Sets × methods, in the order given."""
    wide = scores.pivot(index="dataset", columns="method", values=column)
    return wide.loc[scores.dataset.unique(), scores.method.unique()]


def paired_tests(ari: pd.DataFrame) -> pd.DataFrame:
    """Ours against each method on the sets that both have: two-sided Wilcoxon, Holm-corrected."""
    rows = []
    for method in ari.columns.drop(OURS):
        pair = ari[[OURS, method]].dropna()
        gain = pair[OURS] - pair[method]
        means = {"ours_ari": pair[OURS].mean(), "their_ari": pair[method].mean()}
        counts = {"wins": (gain > 0).sum(), "ties": (gain == 0).sum(), "losses": (gain < 0).sum()}
        p_value = wilcoxon(gain).pvalue if gain.any() else 1.0
        rows.append({"method": method, "sets": len(pair)} | means | counts | {"p": p_value})
    tests = pd.DataFrame(rows)
    ordered = tests.p.sort_values()
    return tests.assign(p_holm=(ordered * range(len(ordered), 0, -1)).cummax().clip(upper=1))


def complete_block(ari: pd.DataFrame) -> pd.DataFrame:
    """What can be ranked: the methods with a score on nearly all sets, on the sets they share."""
    return ari.loc[:, ari.isna().mean() <= MOST_MISSING].dropna()
