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

    if len(block) < 16 or (block.shape[1] > 1 and (block == block[:, :1]).all()):
        return 1.0, ratio(block.T)  # too few rows to tell, or each is a constant series
    return ratio(block), ratio(block.T)


def edge_role(table: Table, columns: list[int]) -> str | None:
    """Whether `columns[0]`, at one end of the series in the other columns, is "id" or "label"."""
    column = columns[0]
    block = np.column_stack([table.loose(other) for other in columns[: NEIGHBOURS + 1]])
    block[np.isinf(block)] = np.nan
    filled = (~np.isnan(block)).mean(axis=0)
    if len(columns) < 3 or filled[0] < 0.9:
        return None
    block = block[~np.isnan(block[:, 0])]
    values, beside = block[:, 0], block[:, 1:]
    distinct = len(np.unique(values))
    role = "id" if distinct == len(values) else "label"

    # The change from the edge to its neighbour, in units of the changes that follow.
    changes = np.nan_to_num(np.abs(np.diff(block, axis=1))).mean(axis=0)
    usual = np.median(changes[1:]) if len(values) >= 10 else changes[1:].max()
    jump = changes[0] / max(usual or changes[1:].mean(), 1e-300)
    if not is_whole(table, column):
        if jump > 30 and changes[0] > 30 * changes[1:].max() > 0:
            raise _which_role(table, column)
        return None

    # Whole numbers beside fractions: how likely is that by chance? Zeros prove nothing.
    known = beside[~np.isnan(beside) & (beside != 0)]
    unlikely = known.size and np.mean(known % 1 == 0) ** np.count_nonzero(values) < 1e-3
    if distinct > 1 and (unlikely or (filled[1:] < 0.5).all()):
        return role
    if len(values) > 4 and (np.diff(values) == 1).all() and (np.diff(beside[:, 0]) != 1).any():
        return "id"
    if distinct == 1:  # one class, or a value that all series start from
        if jump > 3 or (unlikely and (jump > 1.5 or len(values) == 1)):
            raise _which_role(table, column)
        return None

    variety = min(len(np.unique(other)) for other in beside.T[:2])
    few = distinct <= min(len(values) // 3, variety // 2)
    rising = [(np.diff(one) >= 0).all() for one in (values, beside[:, 0])]
    sorted_by = len(values) >= 12 and rising == [True, False]
    if few and (jump > 4 or sorted_by):
        return "label"
    if few or jump > 3 or sorted_by:
        raise _which_role(table, column)
    return None


def _which_role(table: Table, column: int) -> InputError:
    return InputError(
        f"{table.title(column)} may hold labels, ids or values: pass --label-column "
        f"{column + 1}, --id-column {column + 1} or, for values, --label-column none"
    )
