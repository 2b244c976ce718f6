"""The claims that can be made of a cluster's values. Each sets its members beside the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from dtc.data.series import extent
from dtc.report.arithmetic import mean, nonzero, ratio, z_scored
from dtc.report.contrast import Claim, best_run, excess, telling
from dtc.report.measures import Measures, curve_edges
from dtc.report.views import View
from dtc.report.wording import numbers, percent

MOSTLY = 0.6  # of a group must have a measure, for its median to speak for the group
CLEAR = 0.3  # deviations between a cluster's curve and the rest's
SHARED = 0.4  # of their swing, that the mean of series must keep for them to share a course
NEGLIGIBLE = 0.01  # of a usual range: what rounding leaves of level and size in normalised data
SHORTEST_TEXTURE = 16  # steps


@dataclass(frozen=True)
class Traits:
    """Of one cluster in one channel. There is a method for each aspect in which series differ."""

    measures: Measures
    view: View  # in which timing is told
    channel: int
    name: str  # of the channel, if there are several
    inside: np.ndarray  # a mask of the measured series

    def level(self) -> Iterator[Claim]:
        level = self.measures.level[:, self.channel]
        if self._varies(level):
            yield from self._medians(level, "Their mean is {rank}: {own}", ("lower", "higher"))

    def size(self) -> Iterator[Claim]:
        level, size = self.measures.level[:, self.channel], self.measures.size[:, self.channel]
        ranks = np.argsort(np.argsort([level, size], axis=1), axis=1)
        if not size[self.inside].any() and size.any():
            yield Claim(1.1, self._placed("They never change."), size == 0)
        # The range of counts follows their mean, and naming both would say one thing twice.
        elif self._varies(size) and not (self._varies(level) and np.corrcoef(ranks)[0, 1] > 0.9):
            yield from self._medians(size, "Their range is {rank}: {own}", ("smaller", "larger"))

    def length(self) -> Iterator[Claim]:
        if self.measures.ragged:
            words, ranks = "Their length is {rank}: {own}", ("shorter", "longer")
            yield from self._medians(self.measures.lengths, words, ranks, self._duration, True)

    def timing(self) -> Iterator[Claim]:
        if self.view.periods is not None:
            return
        yield from self._stretch(1)
        yield from self._stretch(-1)
        if not self.view.cycle and not self.view.clock.repeating:
            yield from self._trend()

    def texture(self) -> Iterator[Claim]:
        if np.median(self.measures.observed) < SHORTEST_TEXTURE:
            return
        period, crossing = self.measures.period, self.measures.crossing[:, self.channel]
        own, above = period[self.inside], self.measures.above[:, self.channel]
        if np.mean(np.abs(np.log2(own / _median(own))) < 2) >= MOSTLY:  # their periods are alike
            words = "They repeat every {own}"
            yield from self._medians(period, words, spell=self._duration, everywhere=True)
        else:
            words = "They cross their mean every {own}"
            yield from self._medians(crossing, words, spell=self._duration)
        if np.ptp(self._both(above)) >= 0.08:
            words = "They spend {own} of the time above their mean"
            claims = self._medians(above, words, spell=percent)
            yield from (claim._replace(gap=0.85 * claim.gap) for claim in claims)  # less plain

    def changes(self) -> Iterator[Claim]:
        moves, inside = self.measures.changes[:, self.channel], self.inside[:, None]
        known, filled = ~np.isnan(moves) & inside, np.nan_to_num(moves) * inside
        # No member is compared with itself.
        others = (filled.sum(axis=0) - filled) / nonzero(known.sum(axis=0) - known)
        both = ~np.isnan(moves + others)
        pair = [z_scored(np.where(both, one, np.nan)) for one in (moves, others)]
        own, rest = self._both(mean(pair[0] * pair[1]))
        if not np.isnan(own + rest):
            verb = "move together" if own > max(0.2, rest + 0.1) else "hardly stand out"
            text = f"They {verb}: their changes correlate {own:.2f} with the other members' mean"
            text += f" change, against {rest:.2f} for the rest."
            yield Claim(max(own - rest, 0.01), self._placed(text), self.inside)

    def _stretch(self, sign: int) -> Iterator[Claim]:
        """Where the cluster's shape lies furthest above the rest's, or below."""
        curves, edges = self.measures.curves[self.view][:, self.channel], curve_edges(self.view)
        level, size = self.measures.level[:, self.channel], self.measures.size[:, self.channel]
        # Per cents say nothing of a level that is far larger than the swings around it.
        relative = self.measures.positive[self.channel] and np.median(size) > np.median(level) / 3
        common = np.mean(~np.isnan(curves), axis=0) >= MOSTLY  # the ends of the longest say little
        sides = curves[self.inside], curves[~self.inside]
        own, rest = (np.nan_to_num(mean(side, 0)) * common for side in sides)
        swings = self._both(ratio(size, level)) if relative else (1, 1)
        gaps = sign * (own * swings[0] - rest * swings[1]) / max(*swings, 1e-9)
        if gaps.max() < CLEAR or max(own.std(), rest.std()) < SHARED:
            return
        # The run of at least half the widest gap that holds the most of it.
        gains = np.where(gaps >= gaps.max() / 2, (gaps / gaps.max()) ** 4, -len(gaps))
        run = best_run(gains, circular=bool(self.view.cycle))
        places = np.concatenate([np.arange(edges[one], edges[one + 1]) for one in run])
        there = mean(self.measures.values[:, self.channel, self._steps(places)])
        values = there / nonzero(level) if relative else there - level
        words = f"They are relatively {'high' if sign > 0 else 'low'} {self._span(places)}: "
        words += "{own} of their mean" if relative else "{own} their mean"
        spell = "{:,.0%}".format if relative else _offset
        ours, theirs = np.subtract(self._both(values), int(relative))
        # The cluster's own high or low is more striking than its lack of the rest's.
        dullness = 0.06 * (abs(ours) < abs(theirs)) + 0.02 * (sign < 0)
        if sign * (ours - theirs) > 0:
            for claim in self._medians(values, words, spell=spell, between=False):
                yield claim._replace(gap=claim.gap - dullness)

    def _trend(self) -> Iterator[Claim]:
        values = self.measures.values[:, self.channel]
        first, last = (values[np.arange(len(values)), at] for at in extent(values[:, None])[:2])
        own, rest = self._both(ratio(last - first, self.measures.size[:, self.channel]))
        if max(abs(own), abs(rest)) > 0.5 and first.min() > 0:
            yield from self._medians(last / first, "They end at {own} times their first value")
        elif max(abs(own), abs(rest)) > 0.5 and abs(own - rest) > 0.3:  # or else it is their size
            yield from self._medians(last - first, "They change by {own} from start to end")

    def _medians(
        self,
        values: np.ndarray,
        words: str,
        ranks: tuple[str, str] = ("", ""),
        spell: Callable[[float], str] | None = None,
        everywhere: bool = False,
        between: bool = True,
    ) -> Iterator[Claim]:
        """The members' median against the rest's, if they lie to one side or `between` others.

        `everywhere` says that the values are those of whole series, and not of this channel.
        """
        own, rest = self._both(values)
        distinct, codes = np.unique(values, return_inverse=True)
        codes[np.isnan(values)] = -1
        gains = excess(codes, self.inside, len(distinct))
        order = np.arange(len(gains))[:: -1 if own > rest else 1]
        run, band = order[: gains[order].cumsum().argmax() + 1], best_run(gains)
        gap, wider = gains[run].sum(), gains[band].sum() * between
        first, second = map(spell, np.nan_to_num([own, rest])) if spell else numbers(own, rest)
        rank, ending = ranks[own > rest], f"against {second} for the rest"
        if np.isnan(rest):
            ending = "unlike many of the rest"
        elif wider > gap + 0.2 and telling(wider, self.inside, np.inf):
            run, gap, rank, ending = band, wider, "middling", "with the rest on either side"
        elif first == second:
            return
        if telling(gap, self.inside) and not np.isnan(own):
            text = f"{words.format(rank=rank, own=first)}, {ending}."
            text = text if everywhere else self._placed(text)
            yield Claim(0.8 * gap if run is band else gap, text, np.isin(codes, run))

    def _both(self, values: np.ndarray) -> list[float]:
        """The members' median, and the rest's."""
        return [_median(values[self.inside]), _median(values[~self.inside])]

    def _varies(self, values: np.ndarray) -> bool:
        return np.ptp(values) > NEGLIGIBLE * np.median(self.measures.size[:, self.channel])

    def _duration(self, steps: float) -> str:
        return self.measures.views[0].clock.duration(steps)

    def _steps(self, places: np.ndarray) -> np.ndarray:
        """Those of the data that lie at these places of the view."""
        phases = self.view.phases
        return places if phases is None else np.flatnonzero(np.isin(phases, places))

    def _span(self, places: np.ndarray) -> str:
        if self.view.cycle:
            return self.view.clock.span(places[0], places[-1])
        return self.measures.views[0].clock.span(*self._steps(places)[[0, -1]])

    def _placed(self, text: str) -> str:
        return f"In {self.name}, {text[0].lower()}{text[1:]}" if self.name else text


def _median(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) >= MOSTLY * len(values) else np.nan


def _offset(difference: float) -> str:
    return f"{numbers(abs(difference))[0]} {'above' if difference >= 0 else 'below'}"
