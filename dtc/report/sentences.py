"""A plain sentence on what sets each cluster apart."""

import numpy as np

from dtc.report.aspects import Aspect, followed
from dtc.report.clock import DAY
from dtc.report.traits import Channel
from dtc.report.wording import joined, percent

TELLING = 0.45  # the least separation that is worth a clause
SECOND = 0.7  # a second clause must be this nearly as telling as the first
GATHERED = 0.4  # how much more of a cluster than of the rest must fall on certain days
FEWEST_WINDOWS = 5
WEEKDAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
HOURS = tuple(f"{hour:02}:00" for hour in range(24))


def describe(
    channels: list[Channel], names: list[str], aspects: list[Aspect], inside: np.ndarray
) -> str:
    """The one or two traits that best tell the members, the mask `inside`, from the rest."""
    if inside.all():
        return "They are all the series."
    # Of traits that tell as much, take the one that the whole grouping follows. Series with one
    # curve share a texture and move together, which is seldom the point unless it is followed.
    worth = {aspect.name: 1 + aspect.strength / 2 for aspect in aspects}
    worth |= {"texture": 1, "changes": 0.5}
    worth |= {aspect.name: 1 + aspect.strength for aspect in followed(aspects)}
    ranked = sorted(
        (
            (trait.separation * worth.get(trait.aspect, 1), name, trait)
            for channel, name in zip(channels, names, strict=True)
            for trait in channel.traits(inside)
            if trait.separation >= TELLING
        ),
        key=lambda one: -one[0],
    )
    if not ranked:
        return "No plain measure of level, size, timing or texture sets them apart."
    best, name, first = ranked[0]
    named = len(channels) > 1
    sentence = f"In {name} they" if named and first.aspect != "length" else "They"
    sentence += f" {first.clause}"
    for score, other, second in ranked:
        repeats = (other, second.aspect, second.topic) == (name, first.aspect, first.topic)
        if score >= SECOND * best and not repeats:
            moved = named and other != name and second.aspect != "length"
            return f"{sentence}, and {f'in {other} they ' * moved}{second.clause}."
    return f"{sentence}."


def when(starts: np.ndarray | None, inside: np.ndarray) -> str:
    """The weekdays, months or hours in which a cluster's windows gather, if they do."""
    if starts is None or starts.dtype.kind != "M" or inside.sum() < FEWEST_WINDOWS or inside.all():
        return ""
    days, span = starts.astype("M8[D]"), np.ptp(starts) / DAY
    on_the_hour = (starts == starts.astype("M8[h]")).all()
    hours = (starts - days).astype("m8[h]").astype(int)
    cycles = [
        (2, "start at" if on_the_hour else "start in the hours from", HOURS, hours),
        (14, "fall on", WEEKDAYS, (days.astype(int) + 3) % 7),  # day 0 was a Thursday
        (150, "fall in", MONTHS, days.astype("M8[M]").astype(int) % 12),
    ]
    sentences, fewer = [], min(inside.sum(), (~inside).sum())
    for least_days, verb, names, places in cycles:
        own, rest = (np.bincount(places[side], minlength=len(names)) for side in (inside, ~inside))
        excess = own / own.sum() - rest / rest.sum()
        # Picking the places after the fact makes a gap by chance, most of all for few windows.
        chance, usual = np.sqrt(len(names) / fewer) / 3, excess > 0
        if span >= least_days and excess[usual].sum() > GATHERED + chance:
            share, others = (percent(side[usual].sum() / side.sum()) for side in (own, rest))
            sentences.append(f"{share} {verb} {_runs(names, usual)}, against {others} of the rest.")
    return " ".join(sentences)


def _runs(names: tuple[str, ...], chosen: np.ndarray) -> str:
    """Such as "Nov to Feb or Jul". The names form a circle, and not all are chosen."""
    parts: list[str] = []
    for start in np.flatnonzero(chosen & ~np.roll(chosen, 1)):
        run = np.roll(names, -start)[: np.roll(chosen, -start).argmin()].tolist()
        parts += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return joined(parts, "or")
