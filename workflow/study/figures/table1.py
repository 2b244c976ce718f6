"""Table 1 in the paper's layout: a row per data set, a column per method and metric."""

import pandas as pd

from workflow.study.figures.names import METHOD_NAMES

CAPTION = (
    "ROC AUC from soft scores, mean of the trials, with the published value in parentheses. "
    "N series of length L; r is the ratio of the classes and P the pool size. Null is the highest "
    "95th percentile that any method reaches with shuffled labels. Methods marked (ours) are not "
    "the paper's."
)


def caption(table: pd.DataFrame) -> str:
    other_windows = " The published MMS values are for other windows than these."
    losses = table[table.left_out != ""].drop_duplicates("dataset")
    notes = "".join(f" {row.dataset} has {row.left_out}." for row in losses.itertuples())
    return CAPTION + other_windows * ("MMS" in set(table.name)) + notes


def wide_table(table: pd.DataFrame, score: str = "auc") -> pd.DataFrame:
    """Text cells of one score. Its last row is the mean of the paper's UCR sets, if it has any."""
    rows = [
        _describe(group) | _cells(group, score) for _, group in table.groupby("dataset", sort=False)
    ]
    ucr = table[table.name.isin(table.name[table.published_auc.notna()]) & (table.name != "MMS")]
    if (count := ucr.name.nunique()) > 1:
        means = ucr.groupby(["method", "metric"])[[score, "published_auc"]].mean().reset_index()
        rows.append({"Data set": f"Mean of {count} UCR sets"} | _cells(means, score))
    methods = table[["method", "metric"]].drop_duplicates().itertuples(index=False)
    order = [_heading(*each) for each in sorted(methods, key=_place)]
    columns = ["Data set", "N", "L", "r", "P", *order] + ["Null"] * (score == "auc")
    wide = pd.DataFrame(rows, columns=columns).fillna("")
    return wide.loc[:, (wide != "").any()]


def _describe(group: pd.DataFrame) -> dict[str, str]:
    first = group.iloc[0]
    return {
        "Data set": ", ".join(filter(None, [first.dataset, first.left_out.partition(":")[0]])),
        "N": str(first.n),
        "L": str(first.length),
        "r": _number(first.ratio),
        "P": f"{first.pool:.0f}",
        "Null": _number(group.null_high.max()),
    }


def _cells(group: pd.DataFrame, score: str) -> dict[str, str]:
    cells = {}
    for row in group.itertuples():
        beside = score == "auc" and pd.notna(row.published_auc)
        published = f" ({_number(row.published_auc)})" if beside else ""
        cells[_heading(row.method, row.metric)] = _number(getattr(row, score)) + published
    return cells


def _heading(method: str, metric: str) -> str:
    return f"{METHOD_NAMES[method]} {metric}".strip()


def _place(column: tuple[str, str]) -> tuple[bool, str, int]:
    method, metric = column
    return not metric, metric, list(METHOD_NAMES).index(method)


def _number(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.2f}".replace("-0.00", "0.00")
