"""Tables with a row per series."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, combinations, pairwise

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import SHORTEST
from dtc.data.tables import names
from dtc.data.tables.layout import Layout
from dtc.data.tables.plan import Plan
from dtc.data.tables.roles import Roles
from dtc.data.tables.table import Column, rows_per
from dtc.data.tables.times import header_times
from dtc.errors import InputError, option


def plan_rows(roles: Roles) -> Plan:
    steps, beside = _steps(roles)
    ids = _ids(roles, beside["id"]) if roles.said.leaves_open("id") else roles.given["id"]
    groups = [c for c in roles.texts if c not in ids and 2 <= c.repeats < len(roles.table)]
    labels = roles.named("label") or beside["label"] or groups[: len(groups) == 1]
    labels = [] if roles.said.refuses("label") else [c for c in labels if c not in steps][:1]
    return Plan("wide", roles.table, steps, ids, labels, [], [])


def gather_rows(plan: Plan, said: Layout) -> Dataset:
    """The series, under whatever times the header gives."""
    runs, times, zone, remark = _channels(plan.values), None, "", ""
    for name, run in runs.items():
        if found := header_times([column.name for column in run], said):
            order = np.argsort(found.values)
            times, zone, remark = found.values[order], found.zone, found.remark
            if (np.diff(order) < 0).any() and said.value_columns is not None:
                times, zone = None, ""  # the user chose this order
            elif (np.diff(order) < 0).any():
                runs[name], remark = [run[j] for j in order], "steps put in order by their names"
    values = plan.table.numbers(list(chain(*runs.values())))
    if not plan.labels and said.leaves_open("label") and not plan.table.typed:
        _refuse_trailing_labels(values)
    values, channels = values.reshape(len(values), len(runs), -1), tuple(runs) * (len(runs) > 1)
    dataset = Dataset(values, plan.id_names(), plan.label_names(), attributes=plan.attributes())
    return replace(dataset, channels=channels, times=times, zone=zone, description=remark)


def _steps(roles: Roles) -> tuple[list[Column], dict[str, list[Column]]]:
    """The columns of values, and the numbers beside them that turn out to be ids or labels."""
    steps, said = list(roles.plain), roles.said
    beside: dict[str, list[Column]] = {"id": [], "label": []}
    if roles.given["value"]:
        return roles.given["value"], beside
    stems = {column: names.stem(column.name) for column in steps if column.name}
    sizes = Counter(stems.values())
    odd = {c: None for c, stem in stems.items() if stem is None or sizes[stem] == 1}
    if len(steps) > 2 * len(odd):  # beside t0, t1, t2..., "age" is not one more step
        steps = [column for column in steps if column not in odd]
        beside["id"] = [column for column in odd if column.repeats == 1 and column.is_whole]
    if not steps:
        raise InputError("found no column of values")
    named = not all(names.is_placeholder(column.name) for column in steps[:200] if column.name)
    # Unnamed ids and labels lie in the first two columns or in the last.
    for end in () if named or roles.table.typed or said.refuses("label") else (1, 1, -1):
        labelled = roles.named("label") or beside["label"]
        identified = roles.named("id") or beside["id"] or said.refuses("id")
        if labelled and (end < 0 or identified):
            break
        if (role := _edge_role(steps[::end][:9])) and not said.refuses(role):
            role = "id" if labelled else "label" if identified else role
            beside[role].append(steps.pop(min(end, 0)))
    return steps, beside


def _ids(roles: Roles, serials: list[Column]) -> list[Column]:
    """One column that tells the rows apart, or else two that do so together."""
    named = [column for column in roles.named("id") if column.kind != "empty"]
    sure = [column for column in named if roles.hints[column].certain]
    words, others = named + serials + roles.texts, roles.clock + roles.named("channel")
    nearly = sorted((c for c in words if c.repeats < 1.5 or c in named), key=lambda c: c.repeats)
    alone = sure or words + others * all(column.repeats >= 1.5 for column in words)
    choices = chain(zip(alone), combinations((words + others)[:6], 2))
    unique = next((list(columns) for columns in choices if rows_per(*columns) == 1), [])
    index = [column for column in roles.named("index") if column.repeats == 1]
    return sorted(unique, key=lambda column: column.place) or (sure or nearly or index)[:1]


def _channels(steps: list[Column]) -> dict[str, list[Column]]:
    """acc1_0, acc1_1... and acc2_0, acc2_1... are two channels; anything else is one."""
    titles = [column.name for column in steps]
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


def _edge_role(columns: list[Column]) -> str | None:
    """Whether the first of these columns, at one end of the series, is an "id" or a "label"."""
    edge, block = columns[0], np.column_stack([column.loose for column in columns])
    filled = np.isfinite(block)
    if len(columns) < 3 or filled[:, 0].mean() < 0.9:
        return None
    block = np.where(filled, block, np.nan)[filled[:, 0]]
    values, known = block[:, 0], block[:, 1:][np.abs(block[:, 1:]) > 0]
    count, distinct, *variety = len(values), *(len(np.unique(one)) for one in block.T[:3])
    # Whole numbers beside fractions: how likely is that by chance? Zeros prove nothing.
    unlikely = known.size and np.mean(known % 1 == 0) ** np.count_nonzero(values) < 1e-3
    if edge.is_whole and distinct > 1 and (unlikely or (filled.mean(axis=0)[1:] < 0.5).all()):
        return "id" if distinct == count else "label"
    if edge.is_whole and edge.is_counter and not columns[1].is_counter:
        return "id"

    # The change from the edge to its neighbour, in units of the changes that follow.
    first, *changes = np.nan_to_num(np.abs(np.diff(block, axis=1))).mean(axis=0)
    jump = first / ((np.median if count >= 10 else np.max)(changes) or np.mean(changes) or 1e-300)
    if not edge.is_whole:
        doubt = first > 30 * max(changes) > 0
    elif distinct == 1:  # one class, or a value that all series start from
        doubt = jump > 3 or (unlikely and (jump > 1.5 or count == 1))
    else:  # among whole numbers, a label takes other values than its neighbours, or comes in order
        apart = [np.sum(~np.isin(a, b) * 1 + ~np.isin(b, a)) for a, b in pairwise(block[:2000].T)]
        cyclic = (block[distinct:] == block[:-distinct]).all(axis=0)
        ordered = cyclic | (np.diff(block, axis=0) >= 0).all(axis=0)
        in_order, few = count >= 12 and ordered[0] > ordered[1], distinct <= min(variety) // 2
        if distinct <= count // 3 and few and (jump > 4 or in_order):
            return "label"
        unlike = few or in_order or apart[0] > 10 + 3 * max(apart[1:])
        doubt = jump > 3 or (distinct <= count // 3 and unlike)
    if doubt:
        raise InputError(
            f"{edge.title} may hold labels, ids or values: pass "
            f"{option('label_column', edge.place + 1)}, {option('id_column', edge.place + 1)} or, "
            f"for values, {option('label_column', 'none')}"
        )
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
