"""The transient recipe beside simple detectors and its own fixed bank, on windows with events."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from dtc.data.dataset import Dataset
from dtc.data.mms.field import Segment
from dtc.data.mms.grid import RATE, STEP
from dtc.estimator import DTC
from dtc.recipes.base import apply
from dtc.recipes.transient.mixture import FIRST_WEIGHT
from dtc.recipes.transient.recipe import RecipeModel, calibrate
from dtc.scan.detect import find_pulses
from workflow.study.baselines.detectors import matched_filter, window_std
from workflow.study.data.inject import bipolar_pulse, injected_windows
from workflow.study.scoring.heatmaps import hit_rate

THEMIS_STEP_SECONDS = 3.0
SEEDS = range(100, 105)
# Functions of (time - centre) / sigma that reach 1.
OTHER_SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "one sine period": lambda u: np.sin(np.pi * u / 2) * (np.abs(u) < 2),
    "unequal lobes": lambda u: u * np.exp((1 - u**2) / 2) * np.where(u < 0, 0.6, 1),
    "one lobe": lambda u: np.exp(-(u**2) / 2),
}

Cases = Iterator[tuple[str, Dataset]]


def injected_cases(segments: list[Segment]) -> Cases:
    for seed in SEEDS:
        usual, empty = injected_windows(segments, seed), injected_windows(segments, seed, share=0)
        yield usual.title, usual
        yield f"{usual.title}, 10% events", injected_windows(segments, seed, share=0.1)
        for name, shape in OTHER_SHAPES.items():
            yield f"{usual.title}, {name}", _reshaped(usual, empty.values, shape)


def themis_cases(dataset: Dataset) -> Cases:
    """The windows as they are, centred on their events, and changed to be more like a user's."""
    dataset = replace(dataset, step_seconds=THEMIS_STEP_SECONDS)
    values, labels = dataset.values, np.asarray(dataset.labels)
    n, _, length = values.shape
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        yield "THEMIS", dataset
        kept = length * 3 // 4
        steps = rng.integers(0, length - kept + 1, (n, 1, 1)) + np.arange(kept)
        yield "THEMIS, cropped off centre", replace(dataset, values=_take(values, steps))
        steps = (
            rng.integers(-length // 3, length // 3 + 1, (n, 1, 1)) + np.arange(length)
        ) % length
        yield "THEMIS, rotated off centre", replace(dataset, values=_take(values, steps))
        rows = (labels != "1") | (rng.random(n) < 1 / 6)
        yield (
            "THEMIS, a sixth of its events",
            replace(dataset, values=values[rows], ids=dataset.ids[rows], labels=labels[rows]),
        )


def score_cases(cases: Cases, estimator: dict[str, Any]) -> pd.DataFrame:
    """One row for each case: the means over its seeds."""
    table = pd.DataFrame(
        [{"windows": name} | _score(dataset, estimator) for name, dataset in cases]
    )
    return table.groupby("windows", sort=False).mean().reset_index()


def both_found(heat: np.ndarray, events: np.ndarray) -> float:
    """The share of two-pulse windows whose two highest peaks lie within 2σ of one pulse each.

    The second peak is the highest step more than a ninth of the window from the first.
    """
    rows = np.isfinite(events[:, 1, 0])
    if not rows.any():
        return np.nan
    heat, centres, sigmas = heat[rows], events[rows, :, 0], events[rows, :, 1]
    first = heat.argmax(axis=1)
    apart = np.abs(np.arange(heat.shape[1]) - first[:, None]) > heat.shape[1] / 9
    peaks = np.column_stack([first, np.where(apart, heat, -np.inf).argmax(axis=1)])
    return float((np.abs(np.sort(peaks) - centres) <= 2 * sigmas).all(axis=1).mean())


def _score(dataset: Dataset, estimator: dict[str, Any]) -> dict[str, float]:
    series, truth = dataset.values, dataset.labels == "1"
    model = DTC(**estimator).fit(series)
    heat = model.heatmap(series)
    rankings = {
        "window_std": window_std(series),
        "matched_filter": matched_filter(series),
        **_fixed_bank(series),
        "transient": model.predict_proba(series)[:, 1],
        "heatmap_peak": heat.max(axis=1),
    }
    scores = {f"auc_{name}": roc_auc_score(truth, value) for name, value in rankings.items()}
    scores["ari"] = adjusted_rand_score(truth, model.labels_)
    if dataset.events is not None:
        scores["peak_within_pulse"] = hit_rate(heat, dataset.events)[0]
        scores["both_pulses_found"] = both_found(heat, dataset.events)
    if dataset.step_seconds:
        listed = np.array([_scan_lists(row[0], dataset.step_seconds) for row in series])
        scores["scan_lists_events"] = listed[truth].mean()
        scores["scan_lists_others"] = listed[~truth].mean()
    return scores


def _scan_lists(b_n: np.ndarray, step_seconds: float) -> bool:
    """Whether a scan of this window alone, at 16 Hz and default settings, gives a candidate."""
    steps = np.arange(len(b_n)) * step_seconds * RATE
    grid = np.arange(int(steps[-1]) + 1)
    field = np.zeros((len(grid), 3))
    field[:, 2] = CubicSpline(steps, b_n)(grid)
    return len(find_pulses(Segment(grid * STEP, field, np.zeros_like(field)))) > 0


def _fixed_bank(series: np.ndarray) -> dict[str, np.ndarray]:
    """The recipe with no colour, shape or weight learned: contrast alone, and with size."""
    model = RecipeModel(series.shape[1], series.shape[2], 2, "bipolar")
    measures = apply(model.measure, series, "cpu")
    calibrate(model, measures)
    contrast, size = model.features(measures).numpy().T
    return {"fixed_contrast": contrast, "fixed_with_size": contrast + FIRST_WEIGHT * size}


def _reshaped(
    dataset: Dataset, backgrounds: np.ndarray, shape: Callable[[np.ndarray], np.ndarray]
) -> Dataset:
    """The same backgrounds, times, widths and amplitudes, with pulses of another shape."""
    values, length = backgrounds.copy(), backgrounds.shape[2]
    for row, added, events in zip(
        values, dataset.values - backgrounds, np.asarray(dataset.events), strict=True
    ):
        for centre, sigma in events[np.isfinite(events[:, 0])]:
            pulse = bipolar_pulse(length, centre, sigma)
            row += added @ pulse / (pulse @ pulse) * shape((np.arange(length) - centre) / sigma)
    return replace(dataset, values=values)


def _take(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, steps, axis=2)
