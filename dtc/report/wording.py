"""Numbers and lists as a sentence has them, and the sentences that several results share."""

from collections.abc import Sequence

import numpy as np

MOST_SIZES = 20  # that are listed


def numbers(*values: float) -> list[str]:
    """With three digits, or as many more as it takes to tell them apart."""
    known = [value for value in values if value == value] or [0]
    gap, largest = max(known) - min(known), max(map(abs, known))
    digits = next(d for d in range(3, 16) if not gap or d == 15 or gap * 10 ** (d - 2) >= largest)
    return [_number(value, digits) for value in values]


def _number(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits}g}") + 0.0  # adding zero turns -0.0 into 0.0
    for size, word in ((1e9, "billion"), (1e6, "million")):
        if size <= abs(rounded) < 1000 * size and digits <= 4:
            return f"{rounded / size:g} {word}".replace("-", "−")
    return f"{rounded:,.{max(digits, 12)}g}".replace("-", "−")


def percent(share: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "under 0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
    return f"{share:.0%}"


def joined(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def sizes_line(sizes: np.ndarray, names: Sequence[str] | None) -> str:
    parts = [f"{size} ({names[i]})" if names else str(size) for i, size in enumerate(sizes)]
    listed = ", ".join(parts[:MOST_SIZES]) + ", ..." * (len(sizes) > MOST_SIZES)
    return f"{counted(len(sizes), 'cluster')} of {listed} series"


def agreement_lines(labels: np.ndarray | None, found: np.ndarray, column: str) -> list[str]:
    """With the labels of the series that have one, if there are classes to agree with."""
    if labels is None or len(np.unique(labels[labels != ""])) < 2:
        return []
    from sklearn import metrics  # slow to import

    pair = labels[labels != ""], found[labels != ""]
    ari, nmi = metrics.adjusted_rand_score(*pair), metrics.normalized_mutual_info_score(*pair)
    named = f"the labels in {column}" if column else "the file's labels"
    return [f"Against {named}: ARI {ari:.2f}, NMI {nmi:.2f}"]
