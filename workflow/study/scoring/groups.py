"""The groups of sets over which scores are averaged."""

from pathlib import Path

import pandas as pd


def group_means(scores: pd.DataFrame, groups: Path, more: dict[str, list[str]]) -> pd.DataFrame:
    """Text: a row for each measure and a column for each group, with the spread over the trials.

    `scores` has dataset, measure, trial and value. The groups are those of the file, the third of
    dev that was set aside while the recipe was designed, and `more`.
    """
    named = pd.read_csv(groups, sep="\t").groupby("group", sort=False).dataset.agg(sorted).to_dict()
    columns = {}
    for group, names in (named | {"dev, held out": named["dev"][2::3]} | more).items():
        if len(own := scores[scores.dataset.isin(names)]):
            table = own.pivot_table("value", "dataset", ["measure", "trial"], sort=False)
            means = table.dropna(axis=1).mean().groupby("measure", sort=False).agg(spread)
            columns[f"{group} ({len(table)})"] = means
    return pd.DataFrame(columns).reindex(scores.measure.unique()).fillna("").reset_index(names="")


def spread(means: pd.Series) -> str:
    """The mean of the trials' means, and their standard deviation."""
    return f"{means.mean():.3f}" + f" ± {means.std():.3f}" * (len(means) > 1)
