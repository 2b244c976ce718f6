"""The claims that can be made of a cluster's values. Each sets its members beside the rest."""

from collections.abc import Iterator

import numpy as np

from dtc.data.series import extent
from dtc.report.arithmetic import correlation, mean, nonzero, ratio
from dtc.report.contrast import MOSTLY, Claim, best_run, compare, medians
from dtc.report.measures import Measures
from dtc.report.views import View
from dtc.report.wording import numbers, percent

CLEAR = 0.3  # deviations between a cluster's curve and the rest's
SHARED = 0.4  # of their swing, that the mean of series must keep for them to share a course
NEGLIGIBLE = 0.01  # of a usual range: what rounding leaves of level and size in normalised data
SHORTEST_TEXTURE = 16  # steps
SHORT_OR_LONG = "shorter", "longer"


class Traits:
    """Of the cluster that `inside` marks, in one channel. There is a method for each aspect.

    Timing is told in `view`. `name` is the channel's, if there are several.
    """

    def __init__(self, measures: Measures, view: View, channel: int, name: str, inside: np.ndarray):
        self.measures, self.view, self.channel, self.inside = measures, view, channel, inside
        self.means, self.ranges = measures.level[:, channel], measures.size[:, channel]
        self.values, self.clock = measures.values[:, channel], measures.views[0].clock
        self.they = f"In {name}, they" if name else "They"
        self.their = f"In {name}, their" if name else "Their"

    def level(self) -> Iterator[Claim]:
        if self._varies(self.means):
            yield from compare(self.means, self.inside, self.their + " mean is {rank}: {own}")

    def size(self) -> Iterator[Claim]:
        means, ranges = self.means, self.ranges
        ranks = np.argsort(np.argsort([means, ranges]))
        if not ranges[self.inside].any() and ranges.any():
            yield Claim(1.1, f"{self.they} never change.", ranges == 0)
        # The range of counts follows their mean, and naming both would say one thing twice.
        elif self._varies(ranges) and not (self._varies(means) and np.corrcoef(ranks)[0, 1] > 0.9):
            words = self.their + " range is {rank}: {own}"
            yield from compare(ranges, self.inside, words, ("smaller", "larger"))

    def length(self) -> Iterator[Claim]:
        if self.measures.ragged:
            spell, words = self.clock.duration, "Their length is {rank}: {own}"
            yield from compare(self.measures.lengths, self.inside, words, SHORT_OR_LONG, spell)

    def timing(self) -> Iterator[Claim]:
        if self.view.periods is None:
            yield from (*self._stretch(1), *self._stretch(-1))
            if not self.view.cycle and not self.view.clock.repeating:
                yield from self._trend()

    def texture(self) -> Iterator[Claim]:
        measures, inside = self.measures, self.inside
        if np.median(measures.observed) < SHORTEST_TEXTURE:
            return
        waits, words = measures.period, "They repeat every {own}"
        if np.mean(np.abs(np.log2(waits[inside] / medians(waits, inside)[0])) < 2) < MOSTLY:
            waits = measures.crossing[:, self.channel]  # since their periods are not alike
            words = self.they + " cross their mean every {own}"
        yield from compare(waits, inside, words, spell=self.clock.duration)
        if np.ptp(medians(above := measures.above[:, self.channel], inside)) >= 0.08:
            words = self.they + " spend {own} of the time above their mean"
            for claim in compare(above, inside, words, spell=percent):
                yield claim._replace(gap=0.85 * claim.gap)  # which is less plain

    def changes(self) -> Iterator[Claim]:
        moves, inside = self.measures.changes[:, self.channel], self.inside[:, None]
        known, filled = ~np.isnan(moves) & inside, np.nan_to_num(moves) * inside
        # No member is compared with itself.
        others = (filled.sum(axis=0) - filled) / nonzero(known.sum(axis=0) - known)
        own, rest = medians(correlation(moves, others), self.inside)
        if not np.isnan(own + rest):
            verb = "move together" if own > max(0.2, rest + 0.1) else "hardly stand out"
            text = f"{self.they} {verb}: their changes correlate {own:.2f} with the other members'"
            text += f" mean change, against {rest:.2f} for the rest."
            yield Claim(max(own - rest, 0.01), text, self.inside)

    def _stretch(self, sign: int) -> Iterator[Claim]:
        """Where the cluster's shape lies furthest above the rest's, or below."""
        view, inside, level, size = self.view, self.inside, self.means, self.ranges
        curves = self.measures.curves[view][:, self.channel]
        # Per cents say nothing of a level that is far larger than the swings around it.
        relative = self.measures.positive[self.channel] and np.median(size) > np.median(level) / 3
        common = np.mean(~np.isnan(curves), axis=0) >= MOSTLY  # the ends of the longest say little
        own, rest = (np.nan_to_num(mean(curves[side], 0)) * common for side in (inside, ~inside))
        swings = medians(ratio(size, level), inside) if relative else [1, 1]
        gaps = sign * (own * swings[0] - rest * swings[1]) / max(*swings, 1e-9)
        if gaps.max() < CLEAR or max(own.std(), rest.std()) < SHARED:
            return
        # The run of at least half the widest gap that holds the most of it.
        gains = np.where(gaps >= gaps.max() / 2, (gaps / gaps.max()) ** 4, -len(gaps))
        run = best_run(gains, circular=bool(view.cycle))
        places = np.concatenate([np.flatnonzero(view.stretches == one) for one in run])
        steps = places if view.phases is None else np.flatnonzero(np.isin(view.phases, places))
        when = view.clock.span(*places[[0, -1]]) if view.cycle else self.clock.span(*steps[[0, -1]])
        there = mean(self.values[:, steps])
        values = there / nonzero(level) if relative else there - level
        words = f"{self.they} are relatively {'high' if sign > 0 else 'low'} {when}: "
        words += "{own} of their mean" if relative else "{own} their mean"
        spell = "{:,.0%}".format if relative else _offset
        ours, theirs = np.subtract(medians(values, inside), int(relative))
        # The cluster's own high or low is more striking than its lack of the rest's.
        dullness = 0.06 * (abs(ours) < abs(theirs)) + 0.02 * (sign < 0)
        if sign * (ours - theirs) > 0:
            for claim in compare(values, inside, words, spell=spell, between=False):
                yield claim._replace(gap=claim.gap - dullness)

    def _trend(self) -> Iterator[Claim]:
        values, inside, they = self.values, self.inside, self.they
        first, last = (values[np.arange(len(values)), at] for at in extent(values[:, None])[:2])
        own, rest = medians(ratio(last - first, self.ranges), inside)
        if max(abs(own), abs(rest)) > 0.5 and first.min() > 0:
            yield from compare(last / first, inside, they + " end at {own} times their first value")
        elif max(abs(own), abs(rest)) > 0.5 and abs(own - rest) > 0.3:  # or else it is their size
            yield from compare(last - first, inside, they + " change by {own} from start to end")

    def _varies(self, values: np.ndarray) -> bool:
        return np.ptp(values) > NEGLIGIBLE * np.median(self.ranges)


def _offset(difference: float) -> str:
    return f"{numbers(abs(difference))[0]} {'above' if difference >= 0 else 'below'}"
