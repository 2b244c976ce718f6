"""Tables with a row per series."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from dtc.data.series import MIN_LENGTH
from dtc.data.tables import evidence, names
from dtc.data.tables.roles import Roles
from dtc.data.tables.table import Table
from dtc.errors import InputError


def gather_rows(roles: Roles, archive: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """The series and any ids. In an `archive` file, a whole first column is the label."""
    table = roles.table
    if roles.said.value_columns is None:
        if archive and roles.is_open("label") and not table.names and evidence.is_whole(table, 0):
            roles.take("label", 0)
        else:
            _set_aside_odd_names(roles)
            _set_aside_edges(roles)
    _choose_id_and_label(roles)

    channels = _channels(roles)
    if roles.said.value_columns is None:
        channels = [_in_order_of_names(table, channel) for channel in channels]
    values = table.numbers([column for channel in channels for column in channel])
    _refuse_trailing_labels(roles, values)
    ids = table.text(roles.id[0]) if roles.id else None
    return values.reshape(len(table), len(channels), -1), ids


def _set_aside_odd_names(roles: Roles) -> None:
    """Beside t0, t1, t2..., a column of numbers called "age" is not simply one more step."""
    table = roles.table
    odd = [j for j in roles.values if table.name(j) and names.stem(table.name(j)) is None]
    if len(roles.values) - len(odd) <= len(odd):
        return
    for column in odd:
        role = names.hint(table.name(column)).role
        if role or table.kinds[column] == "empty":
            roles.values.remove(column)  # such as a regression target, "y"
        elif (
            roles.is_open("id") and roles.rows_per(column) == 1 and evidence.is_whole(table, column)
        ):
            roles.take("id", column)
        else:
            steps = [j + 1 for j in roles.values if j not in odd]
            raise InputError(
                f"{table.title(column)} is not named like the steps: pass it as --label-column or "
                f"--id-column, or choose the steps, as in --value-columns {steps[0]}-{steps[-1]}"
            )


def _set_aside_edges(roles: Roles) -> None:
    """Unnamed ids and labels lie in the first two columns or in the last."""
    titles = roles.value_names()
    if titles and not all(map(names.is_placeholder, titles[:100])):
        return
    for end in (1, 1, -1):
        # "none" turns the search off. Once the label is known, only an id in front is left to find.
        if roles.said.refuses("label") or (roles.label and (end < 0 or not roles.is_open("id"))):
            return
        role = evidence.edge_role(roles.table, roles.values[::end]) if roles.values else None
        if role and not roles.said.refuses(role):
            vacant = [one for one in (role, "id", "label") if roles.is_open(one)]
            roles.take(vacant[0] if vacant else "index", roles.values[::end][0])


def _choose_id_and_label(roles: Roles) -> None:
    if roles.said.id_column is None:
        candidates = roles.id + roles.text + roles.time + roles.channel + roles.index
        unique = [column for column in candidates if roles.rows_per(column) == 1]
        # Text that is nearly unique is still an id, and no label.
        nearly = [column for column in roles.text if roles.rows_per(column) < 1.5]
        best = [j for j in unique if j in roles.id] or roles.id or nearly or unique
        if best:
            roles.id = []
            roles.take("id", best[0])
    varied = [j for j in roles.text if 1 < roles.rows_per(j) < len(roles.table)]
    if roles.is_open("label") and len(varied) == 1:
        roles.take("label", varied[0])
    roles.time, roles.channel = [], []


def _channels(roles: Roles) -> list[list[int]]:
    """x_0, x_1... and y_0, y_1... are two channels; anything else is one."""
    if not roles.values:
        raise InputError("found no column of values")
    runs = defaultdict(list)
    for column in roles.values:
        runs[names.stem(roles.table.name(column))].append(column)
    counts = Counter(
        tuple(re.findall(r"\d+", roles.table.name(column))[-1:]) for column in roles.values
    )
    parallel = (
        None not in runs and set(counts.values()) == {len(runs)} and len(counts) >= MIN_LENGTH
    )
    even = len({len(run) for run in runs.values()}) == 1
    return [runs[stem] for stem in sorted(runs, key=str)] if parallel and even else [roles.values]


def _in_order_of_names(table: Table, columns: list[int]) -> list[int]:
    """Undo a shuffle such as t1, t10, t2, but not hours that pass midnight, or lags."""
    titles = [table.name(column) for column in columns]
    shapes = {re.sub(r"\d+", "0", title.lower()) for title in titles}
    if len(shapes) > 1 or not re.fullmatch(r"(?!.*lag)[a-z_ .]*0|0-0(-0)?", shapes.pop()):
        return columns
    keys = [names.in_order(title) for title in titles]
    falls = sum(later < earlier for earlier, later in pairwise(keys))
    year_last = "-" in titles[0] and not titles[0][:4].isdigit()
    if not falls or (falls == 1 and keys[-1] < keys[0]) or year_last:
        return columns
    if len(set(titles)) < len(titles):
        return columns
    table.notes.append("steps put in the order of their names")
    return [column for _, column in sorted(zip(keys, columns, strict=True))]


def _refuse_trailing_labels(roles: Roles, values: np.ndarray) -> None:
    """In ragged rows, a label that comes last lies in no one column."""
    if not roles.is_open("label") or not np.isnan(values[:, -1]).any() or len(values) < 4:
        return
    ends = values.shape[1] - 1 - np.isfinite(values[:, ::-1]).argmax(axis=1)
    last, before = (values[np.arange(len(values)), ends - back] for back in (0, 1))
    if (last % 1 == 0).all() and np.ptp(last) > 0 and np.mean(before % 1 > 0) > 0.8:
        raise InputError(
            "the ragged rows seem to end in a label: move it to the first column, "
            "or pass --label-column none if it is a value"
        )
