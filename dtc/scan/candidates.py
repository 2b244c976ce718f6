"""Candidate events: their record, how overlapping ones are merged, and their CSV."""

import csv
from bisect import bisect
from pathlib import Path

import numpy as np

from dtc.data.mms.times import SECOND, format_utc
from dtc.files import atomic

CANDIDATE = np.dtype(
    [
        ("time", "i8"),  # TT2000 of the centre, where B_N changes sign
        ("duration", "f8"),  # s: four widths, which is twice the time from peak to peak
        ("peak_to_peak", "f8"),  # nT
        ("rising", "?"),  # the negative lobe comes first
        ("score", "f8"),
        ("position", "f8", 3),  # GSM, Earth radii
    ]
)
COLUMNS = (
    *("rank", "time_utc", "duration_s", "peak_to_peak_nt", "polarity", "score"),
    *("x_gsm_re", "y_gsm_re", "z_gsm_re", "probe"),
)


def strongest_apart(found: np.ndarray) -> np.ndarray:
    """Indices, best first, of the candidates that overlap no better one that is kept."""
    reach = (found["duration"] / 2 * SECOND).astype(np.int64)
    starts, ends = (found["time"] - reach).tolist(), (found["time"] + reach).tolist()
    edges: list[int] = []  # the starts and ends of the kept ones, in order
    kept = []
    for index in np.lexsort((found["time"], -found["score"])).tolist():
        place = bisect(edges, starts[index])
        if place % 2 == 0 and (place == len(edges) or ends[index] <= edges[place]):
            edges[place:place] = starts[index], ends[index]
            kept.append(index)
    return np.array(kept, dtype=int)


def write_candidates(path: Path, ranked: np.ndarray, probe: str) -> None:
    with atomic(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for rank, row in enumerate(ranked, 1):
            # In words, since a spreadsheet takes +/- for a formula.
            polarity = "negative-positive" if row["rising"] else "positive-negative"
            sizes = f"{row['duration']:.1f}", f"{row['peak_to_peak']:.1f}"
            place = (f"{value:.2f}" for value in row["position"])
            time = format_utc(row["time"])
            writer.writerow([rank, time, *sizes, polarity, f"{row['score']:.2f}", *place, probe])


def read_candidates(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
