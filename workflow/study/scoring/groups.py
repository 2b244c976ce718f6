"""The groups of sets over which scores are averaged."""

from pathlib import Path

import pandas as pd


def members(groups: Path) -> dict[str, list[str]]:
    """Those of the file, and the third of dev that was set aside while the recipe was designed."""
    named = pd.read_csv(groups, sep="\t").groupby("group", sort=False).dataset.agg(sorted).to_dict()
    held_out = named["dev"][2::3]
    designed_on = [name for name in named["dev"] if name not in held_out]
    return named | {"dev, designed on": designed_on, "dev, held out": held_out}


def spread(means: pd.Series) -> str:
    """The mean of the trials' means, and their standard deviation."""
    return f"{means.mean():.3f}" + f" ± {means.std():.3f}" * (len(means) > 1)
