"""The scan on simulated fields, and on THEMIS series whose FTEs were listed."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import correlate1d
from scipy.signal import find_peaks

from dtc.scan.find import find_events
from dtc.scan.fits import bipolar
from workflow.study.data import ropes

# The detector was designed on THEMIS A and B. No constant was chosen on these series.
HELD_OUT = "thc_"
LOW_SCORE = 0.3  # lists far more than twice as many candidates as there are listed events
SLACK = 5  # s
PLAIN_WIDTHS = 3 * 2 ** (np.arange(8) / 2)  # s
PLAIN_APART = 30  # s
LMN = 0, 0, 1  # as the normal, it leaves the field's axes as they are
ROPES = {  # the centre and duration of each, in s
    "a 10 s rope, 20 s before a 15 nT step": [(900, 10)],
    "two ropes 15 s apart": [(900, 10), (915, 10)],
    "three ropes back to back": [(900, 10), (910, 10), (920, 10)],
    **{f"a rope of {duration} s": [(900, duration)] for duration in (1, 2, 120, 240, 300)},
}

Figures = Iterator[tuple[str, str, float]]  # the case, what was measured, and its value


def simulated_figures(seed: int) -> Figures:
    rng, time = np.random.default_rng(seed), ropes.seconds(1800)
    for case, placed in ROPES.items():
        field = ropes.noisy(time, rng) + sum(ropes.rope(time, *rope) for rope in placed)
        if "step" in case:
            field += ropes.step(time, 920, rng.choice([-15, 15]))
        centres = _seconds(find_events(time, field, normal=LMN)["time_utc"])
        hits = [(np.abs(centres - centre) < duration / 4).any() for centre, duration in placed]
        yield case, "share found", np.mean(hits)
        yield case, "other candidates", len(centres) - sum(hits)
    sheet = ropes.noisy(time, rng) + ropes.current_sheet(time, 900)
    yield "a current sheet", "candidates", len(find_events(time, sheet, normal=LMN))
    for kind in ropes.WAVES:
        count = 0
        for period in (10, 20, 35, 60):
            field = ropes.noisy(time, rng) + ropes.wave(time, kind, period, rng.uniform(2, 5), rng)
            count += len(find_events(time, field, normal=LMN))
        yield f"waves: {kind}", "candidates an hour", count / 2
    yield from _edge_figures(time, ropes.turbulent(time, 1, rng) + ropes.rope(time, 900))
    yield from _turbulence_figures(rng)


def themis_figures(paths: list[Path]) -> Figures:
    """`paths` are events.csv, normals.csv, and a table for each series that those name."""
    files = {path.stem: path for path in paths}
    events, normals = pd.read_csv(files["events"]), pd.read_csv(files["normals"], index_col=0)
    found = defaultdict(list)
    for name, normal in normals.iterrows():
        ours = find_events(files[str(name)], normal=normal, min_score=LOW_SCORE)
        found["scan"].append(ours.assign(series=name, centre=_seconds(ours["time_utc"])))
        plain = _plain_filter(pd.read_csv(files[str(name)]), normal.to_numpy())
        found["plain filter"].append(plain.assign(series=name))
    held = normals.index.str.startswith(HELD_OUT)
    parts = {"all": normals.index, "design": normals.index[~held], "held out": normals.index[held]}
    for part, names in parts.items():
        listed = events[events["series"].isin(names)]
        yield f"THEMIS, {part}", "listed", len(listed)
        for method, tables in found.items():
            pooled = pd.concat(tables).sort_values("score", ascending=False, kind="stable")
            pooled = pooled[pooled["series"].isin(names)]
            cuts = {"as many": len(listed), "twice as many": 2 * len(listed)}
            if method == "scan":
                cuts["the default list"] = (pooled["score"] >= 1).sum()
                yield (
                    f"THEMIS, {part}",
                    "scan: length of the default list",
                    cuts["the default list"],
                )
            for cut, count in cuts.items():
                yield f"THEMIS, {part}", f"{method}: found in {cut}", _found(listed, pooled[:count])


def _edge_figures(time: np.ndarray, field: np.ndarray) -> Figures:
    """A rope at 900 s, in a file that ends soon after it, against the same with the next file."""
    whole = find_events(time, field, normal=LMN)["score"][0]
    alike = []
    for end in (910, 930, 960, 990, 1200):
        cut = find_events(time[time < end], field[time < end], normal=LMN)
        alike.append(len(cut) > 0 and (cut["near_edge"][0] or cut["score"][0] == whole))
    yield "a rope near the end of its file", "share flagged or scored alike", np.mean(alike)


def _turbulence_figures(rng: np.random.Generator) -> Figures:
    time = ropes.seconds(86_400)
    for strength in (0.5, 1, 2):
        table = find_events(time, ropes.turbulent(time, strength, rng), normal=LMN)
        yield f"a day of {strength} nT turbulence", "candidates", len(table)
    for rate in (0.01, 0.1, 1):  # if the rates are right, a day has 24 times as many
        count = (table["chance_per_hour"] <= rate).sum()
        yield "a day of 2 nT turbulence", f"candidates with chance_per_hour up to {rate}", count


def _plain_filter(series: pd.DataFrame, normal: np.ndarray) -> pd.DataFrame:
    """Peaks of the least-squares amplitude of a bipolar template, at the best of eight widths."""
    time, b_n = _seconds(series["time"]), series[["bx", "by", "bz"]].to_numpy() @ normal
    wait = np.median(np.diff(time))
    amplitude = np.zeros(len(time))
    for width in PLAIN_WIDTHS / wait:
        template = bipolar(np.arange(-int(4 * width), int(4 * width) + 1) / width)
        amplitude = np.maximum(amplitude, abs(correlate1d(b_n, template / (template @ template))))
    peaks = find_peaks(amplitude, distance=round(PLAIN_APART / wait))[0]
    return pd.DataFrame({"centre": time[peaks], "score": amplitude[peaks]})


def _found(listed: pd.DataFrame, candidates: pd.DataFrame) -> int:
    centres = candidates["centre"].to_numpy()[:, None]
    own = candidates["series"].to_numpy()[:, None] == listed["series"].to_numpy()
    near = (centres >= _seconds(listed["start"]) - SLACK) & (
        centres <= _seconds(listed["end"]) + SLACK
    )
    return int((own & near).any(axis=0).sum())


def _seconds(times: pd.Series) -> np.ndarray:
    return (
        (pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
    )
