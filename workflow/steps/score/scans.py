"""Score the scan on simulated turbulence, on the MMS bursts and, if given, on THEMIS series."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import correlate1d
from scipy.signal import find_peaks

from dtc import find_events
from dtc.data.mms.grid import RATE
from dtc.data.mms.simulate import turbulence
from dtc.scan.fits import bipolar
from workflow.study.scoring.results import write_results

SEEDS = range(100, 110)
# The detector was designed on THEMIS A and B. No constant was chosen on these series.
PARTS = {"all": "th", "design": ("tha", "thb"), "held out": "thc"}
LOW_SCORE = 0.3  # lists far more than twice as many candidates as there are listed events
SLACK = 5  # s
PLAIN_WIDTHS = 3 * 2 ** (np.arange(8) / 2)  # s
PLAIN_APART = 30  # s

Figures = Iterator[tuple[str, str, float]]  # the case, what was measured, and its value


def run(raw: Path, table: Path, series: list[Path] | None = None) -> None:
    figures = [*themis_figures(series)] if series else []
    figures.append(("MMS bursts", "candidates", len(find_events(raw))))
    figures += [figure for seed in SEEDS for figure in _turbulence_figures(seed)]
    values = pd.DataFrame(figures, columns=["case", "measure", "value"])
    groups = values.groupby(["case", "measure"], sort=False)["value"]
    write_results(groups.agg(mean="mean", sd="std", runs="size").reset_index(), table)


def themis_figures(paths: list[Path]) -> Figures:
    """`paths` are events.csv, normals.csv, and a table for each series that those name."""
    files = {path.stem: path for path in paths}
    events, normals = pd.read_csv(files["events"]), pd.read_csv(files["normals"], index_col=0)
    tables = []
    for name, normal in zip(normals.index, normals.to_numpy(), strict=True):
        ours = find_events(files[name], normal=normal, min_score=LOW_SCORE)
        tables.append(ours.assign(series=name, method="scan", centre=_seconds(ours["time_utc"])))
        tables.append(_plain_filter(files[name], normal).assign(series=name, method="plain filter"))
    pooled = pd.concat(tables).sort_values("score", ascending=False, kind="stable")
    for part, prefix in PARTS.items():
        listed, own = (one[one["series"].str.startswith(prefix)] for one in (events, pooled))
        case, default = f"THEMIS, {part}", own.query("method == 'scan' and score >= 1")
        yield case, "listed", len(listed)
        yield case, "scan: length of the default list", len(default)
        yield case, "scan: found in the default list", _found(listed, default)
        for method, ranked in own.groupby("method"):
            for cut, count in ("as many", len(listed)), ("twice as many", 2 * len(listed)):
                yield case, f"{method}: found in {cut}", _found(listed, ranked[:count])


def _turbulence_figures(seed: int) -> Figures:
    """A day without a rope, so that every candidate is a false one."""
    time = np.arange(86_400 * RATE) / RATE
    field = turbulence(len(time), RATE, np.random.default_rng(seed))
    for strength in (1, 2):
        scaled = field.mean(axis=0) + (field - field.mean(axis=0)) * strength / 2
        rates = find_events(time, scaled, normal=(1, 0, 0))["chance_per_hour"]
        case = f"simulated: a day of {strength} nT turbulence"
        yield case, "candidates", len(rates)
        # If the rates are right, a day has 24 of these.
        yield case, "candidates with chance_per_hour up to 1", (rates <= 1).sum()


def _plain_filter(path: Path, normal: np.ndarray) -> pd.DataFrame:
    """Peaks of the least-squares amplitude of a bipolar template, at the best of eight widths."""
    series = pd.read_csv(path)
    time, b_n = _seconds(series["time"]), series[["bx", "by", "bz"]].to_numpy() @ normal
    wait = np.median(np.diff(time))
    amplitude = np.zeros(len(time))
    for width in PLAIN_WIDTHS / wait:
        template = bipolar(np.arange(-int(4 * width), int(4 * width) + 1) / width)
        amplitude = np.maximum(amplitude, abs(correlate1d(b_n, template / (template @ template))))
    peaks = find_peaks(amplitude, distance=round(PLAIN_APART / wait))[0]
    return pd.DataFrame({"centre": time[peaks], "score": amplitude[peaks]})


def _found(listed: pd.DataFrame, candidates: pd.DataFrame) -> int:
    pairs = listed[["series", "start", "end"]].reset_index().merge(candidates, on="series")
    near = pairs["centre"].between(_seconds(pairs["start"]) - SLACK, _seconds(pairs["end"]) + SLACK)
    return pairs["index"][near].nunique()


def _seconds(times: pd.Series) -> np.ndarray:
    return pd.to_datetime(times, utc=True).to_numpy("M8[ns]").astype(float) / 1e9
