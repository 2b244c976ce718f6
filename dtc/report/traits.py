"""The ways in which one cluster can differ from the rest, each as a clause with its figures."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtc.report.clock import Clock
from dtc.report.measures import IN_STEP, Measures, bin_starts, ratio
from dtc.report.wording import numbers, percent

TIGHT = 0.2  # of the length: the middle half of the members share a moment within this
STEADY = 0.6  # of the range: a change from start to end that counts as a rise or a fall
PERIODIC = 0.25  # of the variance, at one frequency
FEWEST_CYCLES = 3
CLEAR = 0.3  # standard deviations between a cluster's curve and the rest's


class Trait(NamedTuple):
    aspect: str
    separation: float  # 0: the rest are no different in this; 1: none of the rest is like them
    clause: str  # what follows "They"
    topic: str = ""  # two traits of one aspect say different things only if their topics differ


class Channel:
    """One channel of the sample. The methods take a mask of one cluster's members."""

    def __init__(self, measures: Measures, channel: int, clock: Clock) -> None:
        self.measures, self.channel, self.clock = measures, channel, clock
        self.series, self.unit = measures.series[:, channel], measures.unit[:, channel]
        self.length = self.series.shape[1]
        self.edge = max(1, self.length // 20)

    def traits(self, inside: np.ndarray) -> Iterator[Trait]:
        yield from self._amounts(inside)
        if self.measures.size[inside, self.channel].any():
            yield from self._timing(inside)
            yield from self._stretches(inside)
            if "texture" in self.measures.features:
                yield from self._texture(inside)
            if "changes" in self.measures.features and inside.sum() > 1:
                yield self._moves(inside)

    def _amounts(self, inside: np.ndarray) -> Iterator[Trait]:
        level, size = self.measures.level, self.measures.size
        if self.measures.differs(level)[self.channel]:
            ranks = "the lowest", "low", "middling", "high", "the highest"
            words = tuple(f"have {rank} values" for rank in ranks)
            yield self._ranked("level", level[:, self.channel], inside, words, "a mean of {}")
        own = size[:, self.channel]
        if not own[inside].any() and own.any():
            yield Trait("size", 1.0, "never change")
        elif self.measures.differs(size)[self.channel] and not self._size_follows_level:
            words = "swing least", "swing little", "swing moderately", "swing widely", "swing most"
            yield self._ranked("size", own, inside, words, "a range of {}")
        lengths = self.measures.lengths
        if self.channel == 0 and np.ptp(lengths):
            words = "are shortest", "are short", "are of middling length", "are long", "are longest"
            yield self._ranked("length", lengths, inside, words, "{}", self.clock.duration)

    def _timing(self, inside: np.ndarray) -> Iterator[Trait]:
        own, rest = self._medians(self._trend, inside)
        if abs(own) >= STEADY:
            yield self._course(inside, alone=rest * np.sign(own) < STEADY / 2)
        moments = {"peak {}": self._peaks, "are lowest {}": self._troughs}
        if abs(own) >= STEADY and rest * np.sign(own) >= STEADY:
            moments = {
                f"are halfway through their {'rise' if own > 0 else 'fall'} {{}}": self._half
            }
        for wording, steps in moments.items():
            ours, theirs = (self._shared_moment(steps, side) for side in (inside, ~inside))
            apart = np.ptp(self._medians(steps, inside)) >= TIGHT / 2 * self.length
            if ours and ours != theirs and apart:
                clause = wording.format(ours) + f" (the rest {theirs})" * bool(theirs)
                # A peak at either end is a rise or a fall, which is better said with figures.
                worth, topic = (1, "moment") if ours.startswith("around") else (0.7, "trend")
                yield Trait("timing", worth * self._separation(steps, inside), clause, topic)

    def _course(self, inside: np.ndarray, alone: bool) -> Trait:
        """A rise or fall from start to end. `alone` says that the rest do not make it too."""
        first, last = self._ends
        if self.series.min() > 0:
            own, rest = (_grown(factor) for factor in self._medians(last / first, inside))
            clause = f"{own} from start to end"
            separation = (own != rest) * self._separation(last / first, inside)
        else:
            starts, ends = self._medians(first, inside), self._medians(last, inside)
            figures = numbers(starts[0], ends[0], starts[1], ends[1])
            clause = (
                f"{'rise' if ends[0] > starts[0] else 'fall'} from {figures[0]} to {figures[1]}"
            )
            rest = f"go from {figures[2]} to {figures[3]}"
            separation = alone * self._separation(self._trend, inside)
        low, high = self._quantiles(self._trend, ~inside, (0.15, 0.85))
        agree = low * high > 0 or high - low < STEADY  # or else no one course is the rest's
        return Trait("timing", separation, clause + f" (the rest {rest})" * bool(agree), "trend")

    def _stretches(self, inside: np.ndarray) -> Iterator[Trait]:
        """Where the cluster's shape lies furthest above the rest's, and furthest below."""
        curves, weights = self.measures.curve[:, self.channel], self.measures.weights
        own, rest = (np.average(curves[side], 0, weights[side]) for side in (inside, ~inside))
        edges = np.append(bin_starts(self.length, len(own)), self.length)
        if max(own.std(), rest.std()) < IN_STEP:
            return
        parts, contrast = [], np.zeros(len(curves))
        for sign, word in ((1, "high"), (-1, "low")):
            gap = sign * (own - rest)
            if gap.max() >= CLEAR:
                runs = np.cumsum(gap < gap.max() / 2)
                run = np.flatnonzero((runs == runs[gap.argmax()]) & (gap >= gap.max() / 2))
                contrast += sign * curves[:, run].mean(axis=1)
                first, last = self._moment(edges[run[0]]), self._moment(edges[run[-1] + 1] - 1)
                when = (
                    f"from {re.sub(r' [a-z ]+$', '', first)} to {last}"  # the unit once is enough
                )
                when = f"around {first}" if first == last else when
                parts.append((run[0], f"{word} {when}"))
        if parts:
            clause = "are relatively " + " but ".join(text for _, text in sorted(parts))
            # The stretches were picked for their contrast, so a simpler trait is favoured.
            yield Trait("timing", 0.8 * self._separation(contrast, inside), clause, "stretch")

    def _texture(self, inside: np.ndarray) -> Iterator[Trait]:
        periods, periodic = self._periods
        low, own, high = self._quantiles(periods, inside, (0.25, 0.5, 0.75))
        if periodic[inside].mean() > 0.6 and high < 1.5 * low:
            clause = f"repeat about every {self.clock.duration(own)}"
            low, rest, high = self._quantiles(periods, ~inside, (0.1, 0.5, 0.9))
            if periodic[~inside].mean() > 0.6 and high < 1.5 * low:
                clause += f" (the rest every {self.clock.duration(rest)})"
            if not 0.9 < own / rest < 1.1:
                yield Trait("texture", self._separation(periods, inside), clause)
        words = "are smoothest", "are smooth", "", "are jagged", "are the most jagged"
        step = "a step moves by {} of the range"
        rough = self._ranked("texture", self._roughness, inside, words, step, "{:.1%}".format)
        yield rough._replace(separation=0.9 * rough.separation)  # a period says more
        for where, shares in self._stays.items():
            own, rest = self._medians(shares, inside)
            if abs(own - rest) >= 0.1:
                clause = f"spend {percent(own)} of the time {where} (the rest {percent(rest)})"
                yield Trait("texture", 0.8 * self._separation(shares, inside), clause)

    def _moves(self, inside: np.ndarray) -> Trait:
        moves, count = self.measures.moves[:, self.channel], inside.sum()
        others = moves[inside].sum(axis=0) - moves * inside[:, None]
        correlations = (moves * others).mean(axis=1) / (count - inside)
        own, rest = self._medians(correlations, inside)
        figures = f"{own:.2f} with the other members', against {rest:.2f} for the rest"
        clause = f"move together (a series' changes correlate {figures})"
        clear = own - rest > 0.05 and own > 0.2
        return Trait("changes", clear * self._separation(correlations, inside), clause)

    @cached_property
    def _size_follows_level(self) -> bool:
        """As for counts that start from nothing, where naming both would say one thing twice."""
        both = self.measures.level[:, self.channel], self.measures.size[:, self.channel]
        ranks = np.argsort(np.argsort(both, axis=1), axis=1)
        return bool(np.ptp(both[0]) > 0 and np.corrcoef(ranks)[0, 1] > 0.9)

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        return self.series[:, : self.edge].mean(axis=1), self.series[:, -self.edge :].mean(axis=1)

    @cached_property
    def _trend(self) -> np.ndarray:
        """The change from start to end, as a share of the range."""
        return ratio(self._ends[1] - self._ends[0], self.measures.size[:, self.channel])

    @cached_property
    def _half(self) -> np.ndarray:
        return (
            ((self.unit < 0.5) == (self._trend > 0)[:, None]).sum(axis=1).clip(0, self.length - 1)
        )

    @cached_property
    def _peaks(self) -> np.ndarray:
        return self.unit.argmax(axis=1)

    @cached_property
    def _troughs(self) -> np.ndarray:
        return self.unit.argmin(axis=1)

    @cached_property
    def _roughness(self) -> np.ndarray:
        return np.abs(np.diff(self.unit)).mean(axis=1) * self.length / self.measures.lengths

    @cached_property
    def _periods(self) -> tuple[np.ndarray, np.ndarray]:
        """The strongest period in steps, and whether it stands out."""
        power = np.pad(self.measures.power[:, self.channel], [(0, 0), (1, 1)])  # by cycles
        near = power[:, 1:-1].argmax(axis=1)[:, None] + np.arange(3)
        shares = np.take_along_axis(power, near, axis=1) + 1e-12
        cycles = np.average(near, axis=1, weights=shares)
        periodic = (shares.sum(axis=1) >= PERIODIC) & (near[:, 1] >= FEWEST_CYCLES)
        return self.measures.lengths / cycles, periodic

    @cached_property
    def _stays(self) -> dict[str, np.ndarray]:
        return {
            "in the upper half of their range": (self.unit > 0.5).mean(axis=1),
            "in the middle half of their range": (np.abs(self.unit - 0.5) < 0.25).mean(axis=1),
        }

    def _ranked(
        self,
        aspect: str,
        values: np.ndarray,
        inside: np.ndarray,
        words: tuple[str, ...],
        figure: str,
        spell: Callable[[float], str] | None = None,
    ) -> Trait:
        """`words` run from the lowest of all clusters to the highest. An empty one says nothing."""
        own, rest = self._medians(values, inside)
        clusters, below = self.measures.clusters, self._share_below(values, inside)
        medians = [np.median(values[clusters == c]) for c in np.unique(clusters[~inside])]
        place = 1 if below < 0.3 else 3 if below > 0.7 else 2
        place = 0 if own < min(medians) else 4 if own > max(medians) else place
        pair = self._quantiles(values, inside, (0.1, 0.9)) if place == 2 else (own, rest)
        first, second = map(spell, pair) if spell else numbers(*pair)
        if place == 2:
            figures = "mostly " + figure.format(f"{first} to {second}")
        else:
            figures = f"{figure.format(first)}, against {second} for the rest"
        says = bool(words[place]) and first != second
        return Trait(aspect, says * self._separation(values, inside), f"{words[place]} ({figures})")

    def _separation(self, values: np.ndarray, inside: np.ndarray) -> float:
        """How far the members lie to one side of the rest, or else in a band of their own."""
        low, high = self._quantiles(values, inside, (0.1, 0.9))
        within = (values >= low) & (values <= high)
        intruders = np.average(within[~inside], weights=self.measures.weights[~inside])
        # A few members lie in a narrow band by chance.
        banded = 1 - intruders / within[inside].mean() - 1 / np.sqrt(inside.sum())
        return float(max(abs(2 * self._share_below(values, inside) - 1), banded))

    def _share_below(self, values: np.ndarray, inside: np.ndarray) -> float:
        """The chance that one of the rest lies below a member. Ties count half."""
        ordered = np.sort(values[inside])
        under = sum(np.searchsorted(ordered, values[~inside], side) for side in ("left", "right"))
        return 1 - np.average(under, weights=self.measures.weights[~inside]) / 2 / len(ordered)

    def _quantiles(self, values: np.ndarray, side: np.ndarray, shares: tuple) -> np.ndarray:
        weights = self.measures.weights[side]
        return np.quantile(values[side], shares, weights=weights, method="inverted_cdf")

    def _medians(self, values: np.ndarray, inside: np.ndarray) -> tuple[float, float]:
        """The members', and the rest's."""
        own, rest = (
            float(
                self._quantiles(values, side, (0.5,))[0] - self._quantiles(-values, side, (0.5,))[0]
            )
            for side in (inside, ~inside)
        )
        return own / 2, rest / 2  # midway between the lower median and the upper

    def _shared_moment(self, steps: np.ndarray, side: np.ndarray) -> str:
        low, middle, high = self._quantiles(steps, side, (0.25, 0.5, 0.75))
        if high - low > TIGHT * self.length:
            return ""
        if high < self.edge or low >= self.length - self.edge:
            return "at the start" if high < self.edge else "at the end"
        return f"around {self._moment(int(middle))}"

    def _moment(self, step: int) -> str:
        if np.ptp(self.measures.lengths):  # the series were stretched, and share no clock
            return f"{step / (self.length - 1):.0%} of the way"
        return self.clock.moment(step)


def _grown(factor: float) -> str:
    if factor >= 3:
        return f"grow {numbers(float(f'{factor:.2g}'))[0]}-fold"
    change = abs(factor - 1)
    return f"{'rise' if factor > 1 else 'fall'} by {percent(change)}" if change else "stay level"
