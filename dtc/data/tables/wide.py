"""Tables with a row per series."""

import re
from collections import Counter, defaultdict
from itertools import combinations, pairwise

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import SHORTEST
from dtc.data.tables import names
from dtc.data.tables.columns import Columns
from dtc.data.tables.table import Table
from dtc.data.tables.times import header_times
from dtc.data.tables.uses import Uses, id_names, label_names
from dtc.errors import InputError, option

NEIGHBOURS = 8


def gather_rows(columns: Columns) -> tuple[Dataset, Uses]:
    """The series, under whatever times the header gives."""
    table, said = columns.table, columns.said
    steps, beside = _steps(columns)
    ids = _ids(columns, beside.get("id", []))
    groups = [j for j in columns.texts if j not in ids and 2 <= table.rows_per(j) < len(table)]
    label = columns.named("label") or beside.get("label") or groups[: len(groups) == 1]
    label = [] if said.refuses("label") else [j for j in label if j not in steps][:1]

    runs = _channels(table, steps)
    times, zone = None, ""
    for name, run in runs.items():
        if (found := header_times([table.name(j) for j in run], said)) is None:
            times = None
            continue
        times, zone = found.values, found.zone
        table.notes += filter(None, [found.remark])
        order = np.argsort(times)
        if (np.diff(order) > 0).all():
            continue
        if said.value_columns is not None:
            times = None  # the user chose this order
        else:
            runs[name], times = [run[place] for place in order], times[order]
            table.notes.append("steps put in the order of their names")
    values = table.numbers([column for run in runs.values() for column in run])
    if not label and said.leaves_open("label") and not table.typed:
        _refuse_trailing_labels(values)
    dataset = Dataset(
        values.reshape(len(table), len(runs), -1),
        id_names(table, ids),
        label_names(table, label[0]) if label else None,
        channels=tuple(runs) if len(runs) > 1 else (),
        times=times,
        zone=zone,
    )
    return dataset, Uses(steps, ids, label)


def _steps(columns: Columns) -> tuple[list[int], dict[str, list[int]]]:
    """The columns of values, and the numbers beside them that turn out to be ids or labels."""
    table, said = columns.table, columns.said
    if columns.given["value"]:
        return columns.given["value"], {}
    steps = list(columns.plain)
    stems = {j: names.stem(table.name(j)) for j in steps if table.name(j)}
    sizes = Counter(stems.values())
    odd = [j for j, stem in stems.items() if stem is None or sizes[stem] == 1]
    beside: dict[str, list[int]] = {}
    if len(steps) - len(odd) > len(odd):  # beside t0, t1, t2..., "age" is not one more step
        steps = sorted(set(steps) - set(odd))
        beside["id"] = [j for j in odd if table.rows_per(j) == 1 and table.is_whole(j)]
    if not steps:
        raise InputError("found no column of values")
    if (
        table.typed
        or said.refuses("label")
        or not all(map(names.is_placeholder, columns.titles(steps)))
    ):
        return steps, beside
    # Unnamed ids and labels lie in the first two columns or in the last.
    for end in (1, 1, -1):
        labelled = columns.named("label") or "label" in beside
        identified = columns.named("id") or beside.get("id") or said.refuses("id")
        if labelled and (end < 0 or identified):
            break
        role = _edge_role(table, steps[::end])
        if role and not said.refuses(role):
            taken = labelled if role == "label" else identified
            role = {"id": "label", "label": "id"}[role] if taken else role
            beside.setdefault(role, []).append(steps.pop(0 if end > 0 else -1))
    return steps, beside


def _ids(columns: Columns, serials: list[int]) -> list[int]:
    """One column that tells the rows apart, or else two that do so together."""
    table = columns.table
    if not columns.said.leaves_open("id"):
        return columns.given["id"]
    named = [j for j in columns.named("id") if table.kinds[j] != "empty"]
    sure = [j for j in named if columns.hints[j].certain]
    words = named + serials + columns.texts
    others = columns.clock + columns.named("channel")
    alone = words if sure or any(table.rows_per(j) < 1.5 for j in words) else words + others
    unique = [[j] for j in (sure or alone) if table.rows_per(j) == 1]
    pairs = combinations((words + others)[:6], 2) if not unique else ()
    unique += [sorted(pair) for pair in pairs if table.rows_per(*pair) == 1][:1]
    nearly = [j for j in columns.texts if table.rows_per(j) < 1.5]
    rest = [j for j in columns.named("index") if table.rows_per(j) == 1]
    return unique[0] if unique else (sure or sorted(named + nearly, key=table.rows_per) or rest)[:1]


def _channels(table: Table, steps: list[int]) -> dict[str, list[int]]:
    """acc1_0, acc1_1... and acc2_0, acc2_1... are two channels; anything else is one."""
    titles = [table.name(column) for column in steps]
    dated = all(map(names.DATE_WITHIN.search, titles))
    pieces = [names.around_date(title) if dated else re.split(r"(\d+)", title) for title in titles]
    if (fewest := min(map(len, pieces))) < 3 or names.DATE.fullmatch(titles[0]):
        return {"": steps}
    # The number that takes the most values counts the steps, and the rest names the channel.
    at = max(range(-2, -fewest, -2), key=lambda at: len({piece[at] for piece in pieces}))
    runs, counts = defaultdict(list), Counter(piece[at].lstrip("0") for piece in pieces)
    for column, piece in zip(steps, pieces, strict=True):
        before, after = "".join(piece[:at]), "".join(piece[at + 1 :])
        name = after if before.lower().strip("_ ") in ("t", "step") and after else before + after
        runs[name.strip("_-. []()")].append(column)
    parallel = set(counts.values()) == {len(runs)} and len(counts) >= SHORTEST
    days = all(re.match(r"(?i)(d|day|w|week|m|month|year)?_?\d", name) for name in runs)
    if not parallel or (days and len(set(map(names.stem, runs))) == 1):  # day2_h0 follows day1_h23
        return {"": steps}
    return {name: runs[name] for name in sorted(runs, key=names.in_order)}


def _edge_role(table: Table, columns: list[int]) -> str | None:
    """Whether `columns[0]`, at one end of the series in the other columns, is "id" or "label"."""
    block = np.column_stack([table.loose(other) for other in columns[: NEIGHBOURS + 1]])
    block[np.isinf(block)] = np.nan
    filled = (~np.isnan(block)).mean(axis=0)
    if len(columns) < 3 or filled[0] < 0.9:
        return None
    block = block[~np.isnan(block[:, 0])]
    values, beside = block[:, 0], block[:, 1:]
    distinct = len(np.unique(values))
    number = columns[0] + 1
    doubt = InputError(
        f"{table.title(columns[0])} may hold labels, ids or values: pass "
        f"{option('label_column', number)}, {option('id_column', number)} or, for values, "
        f"{option('label_column', 'none')}"
    )
    # The change from the edge to its neighbour, in units of the changes that follow.
    changes = np.nan_to_num(np.abs(np.diff(block, axis=1))).mean(axis=0)
    usual = np.median(changes[1:]) if len(values) >= 10 else changes[1:].max()
    jump = changes[0] / max(usual or changes[1:].mean(), 1e-300)
    if not table.is_whole(columns[0]):
        if jump > 30 and changes[0] > 30 * changes[1:].max() > 0:
            raise doubt
        return None

    # Whole numbers beside fractions: how likely is that by chance? Zeros prove nothing.
    known = beside[~np.isnan(beside) & (beside != 0)]
    unlikely = known.size and np.mean(known % 1 == 0) ** np.count_nonzero(values) < 1e-3
    if distinct > 1 and (unlikely or (filled[1:] < 0.5).all()):
        return "id" if distinct == len(values) else "label"
    if len(values) > 4 and (np.diff(values) == 1).all() and (np.diff(beside[:, 0]) != 1).any():
        return "id"
    if distinct == 1:  # one class, or a value that all series start from
        if jump > 3 or (unlikely and (jump > 1.5 or len(values) == 1)):
            raise doubt
        return None

    # Among whole numbers, a label takes other values than its neighbours, or comes in order.
    apart = [np.sum(~np.isin(a, b)) + np.sum(~np.isin(b, a)) for a, b in pairwise(block[:2000].T)]
    variety = min(len(np.unique(other)) for other in beside.T[:2])
    unlike = distinct <= variety // 2 or apart[0] > 10 + 3 * max(apart[1:])
    ordered = [
        (np.diff(one) >= 0).all() or (one[distinct:] == one[:-distinct]).all()
        for one in block.T[:2]
    ]
    repeats, in_order = distinct <= len(values) // 3, len(values) >= 12 and ordered == [True, False]
    if repeats and distinct <= variety // 2 and (jump > 4 or in_order):
        return "label"
    if jump > 3 or (repeats and (unlike or in_order)):
        raise doubt
    return None


def _refuse_trailing_labels(values: np.ndarray) -> None:
    """In ragged rows, a label that comes last lies in no one column."""
    if not np.isnan(values[:, -1]).any() or len(values) < 4:
        return
    ends = values.shape[1] - 1 - np.isfinite(values[:, ::-1]).argmax(axis=1)
    last, before = (values[np.arange(len(values)), ends - back] for back in (0, 1))
    if (last % 1 == 0).all() and np.ptp(last) > 0 and np.mean(before % 1 > 0) > 0.8:
        raise InputError(
            "the ragged rows seem to end in a label: move it to the first column, "
            f"or pass {option('label_column', 'none')} if it is a value"
        )
