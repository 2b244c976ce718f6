"""What the numbers in a column say about it, where its name says nothing."""

import numpy as np

from dtc.data.series import MIN_LENGTH
from dtc.data.tables.table import Table
from dtc.errors import InputError

NEIGHBOURS = 8


def is_whole(table: Table, column: int) -> bool:
    values = table.loose(column)
    return bool((np.isnan(values) | (values == np.round(values))).all())


def is_ordered(values: np.ndarray) -> bool:
    """Strictly rising or falling, for longer than chance allows."""
    steps = np.diff(values)
    return len(values) >= MIN_LENGTH and bool((steps > 0).all() or (steps < 0).all())


def is_even(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return is_ordered(values) and bool(np.allclose(steps, np.median(steps), rtol=0.1, atol=0))


def is_grid(values: np.ndarray) -> bool:
    """Whether the distinct values are mostly one step apart, as sampling times are."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return len(steps) > 2 and np.isclose(steps, np.median(steps), rtol=0.1, atol=0).mean() > 0.8


def continuity(table: Table, columns: list[int]) -> tuple[float, float]:
    """How much more values change in four steps than in one: down the columns, and along the rows.

    It is about 1 in a direction whose order means nothing, and 2 for a random walk.
    """
    head = Table(table.frame.iloc[:300], decimal=table.decimal)
    block = np.column_stack([head.loose(column) for column in columns[:100]])
    block[np.isinf(block)] = np.nan

    def ratio(values: np.ndarray) -> float:
        near, far = (np.abs(values[lag:] - values[:-lag]) for lag in (1, 4))
        near, far = near[near > 0], far[far > 0]
        return float(np.median(far) / np.median(near)) if len(far) > 20 < len(near) else 1.0

    return ratio(block) if len(block) >= 16 else 1.0, ratio(block.T)


def edge_role(table: Table, columns: list[int]) -> str | None:
    """Whether `columns[0]`, at one end of the series in the other columns, is "id" or "label"."""
    column, values = columns[0], table.loose(columns[0])
    if len(columns) < 3 or np.isfinite(values).mean() < 0.9 or not is_whole(table, column):
        return None
    beside = np.column_stack([table.loose(other) for other in columns[1 : NEIGHBOURS + 1]])
    rows = np.isfinite(values) & np.isfinite(beside[:, :2]).all(axis=1)
    if not rows.any():
        return None
    values, beside = values[rows], np.where(np.isinf(beside[rows]), np.nan, beside[rows])
    distinct = len(np.unique(values))
    role = "id" if distinct == len(values) else "label"

    # Whole numbers beside fractions: how likely is that by chance? Zeros prove nothing.
    known = beside[np.isfinite(beside) & (beside != 0)]
    whole_share = np.mean(known % 1 == 0) if known.size else 1.0
    if distinct > 1 and whole_share ** np.count_nonzero(values) < 1e-3:
        return role
    if len(values) > 4 and (np.diff(values) == 1).all() and (np.diff(beside[:, 0]) != 1).any():
        return "id"

    changes = np.abs(np.diff(np.column_stack([values, beside]), axis=1))
    jumps = changes[:, 0].mean() > 4 * np.nan_to_num(changes[:, 1:]).mean(axis=0).max() > 0
    variety = min(len(np.unique(other)) for other in beside.T[:2])
    few = 1 < distinct <= min(len(values) // 3, variety // 2)
    rising = [(np.diff(one) >= 0).all() for one in (values, beside[:, 0])]
    sorted_by = distinct > 1 and len(values) >= 12 and rising == [True, False]
    if few and (jumps or sorted_by):
        return "label"
    if few or jumps or sorted_by:
        raise InputError(
            f"{table.title(column)} may hold labels, ids or values: pass --label-column "
            f"{column + 1}, --id-column {column + 1} or, for values, --label-column none"
        )
    return None
