"""The transient recipe beside simple detectors and its own fixed bank, on windows with events."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from dtc.data.dataset import Dataset
from dtc.data.mms.field import Segment
from dtc.estimator import DTC
from dtc.model.network import apply
from dtc.recipes.transient.network import TransientNetwork
from workflow.study.baselines.detectors import matched_filter, window_std
from workflow.study.data.inject import bipolar_pulse, injected_windows
from workflow.study.scoring.heatmaps import hit_rate

SEEDS = range(100, 110)
# The recipe's constants were chosen on the other days. Ids begin with the probe and the date.
HELD_OUT = ("thb_20071114", "thb_20090406", "thc_20080415", "thc_20080419")
# Functions of (time - centre) / sigma that reach 1.
OTHER_SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "one sine period": lambda u: np.sin(np.pi * u / 2) * (np.abs(u) < 2),
    "unequal lobes": lambda u: u * np.exp((1 - u**2) / 2) * np.where(u < 0, 0.6, 1),
    "one lobe": lambda u: np.exp(-(u**2) / 2),
}

Cases = Iterator[tuple[str, int, Dataset]]  # a name, a seed and the windows


def injected_cases(segments: list[Segment]) -> Cases:
    for seed in SEEDS:
        usual, empty = injected_windows(segments, seed), injected_windows(segments, seed, share=0)
        yield usual.title, seed, usual
        yield f"{usual.title}, 10% events", seed, injected_windows(segments, seed, share=0.1)
        for name, shape in OTHER_SHAPES.items():
            yield f"{usual.title}, {name}", seed, _reshaped(usual, empty.values, shape)
        yield f"{usual.title}, no events", seed, empty


def themis_cases(dataset: Dataset) -> Cases:
    """The windows as they are, centred on their events, and changed to be more like a user's."""
    values, events = dataset.values, np.asarray(dataset.labels) == "1"
    n, _, length = values.shape
    held_out = np.array([name.startswith(HELD_OUT) for name in dataset.ids])
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        kept = length * 3 // 4
        cropped = rng.integers(0, length - kept + 1, (n, 1, 1)) + np.arange(kept)
        rotated = (
            rng.integers(-length // 3, length // 3 + 1, (n, 1, 1)) + np.arange(length)
        ) % length
        variants = {
            "": dataset,
            ", cropped off centre": replace(dataset, values=_take(values, cropped)),
            ", rotated off centre": replace(dataset, values=_take(values, rotated)),
            ", a sixth of its events": dataset.take(~events | (rng.random(n) < 1 / 6)),
            ", no events": dataset.take(~events),
        }
        if held_out.any():
            variants[", the held-out days alone"] = dataset.take(held_out)
        yield from ((f"THEMIS{name}", seed, windows) for name, windows in variants.items())


def score_cases(cases: Cases, estimator: dict[str, Any]) -> pd.DataFrame:
    """One row for each case: the means over its seeds, and then their standard deviations."""
    rows = [
        {"windows": name} | _score(dataset, estimator | {"random_state": seed})
        for name, seed, dataset in cases
    ]
    groups = pd.DataFrame(rows).groupby("windows", sort=False)
    return groups.mean().join(groups.std(), rsuffix="_sd").reset_index()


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
    series, truth = dataset.values, np.asarray(dataset.labels) == "1"
    model = DTC(**estimator).fit(series)
    scores = {"share_in_cluster_1": model.labels_.mean()}
    if not truth.any():
        return scores
    heat = model.heatmap(series)
    rankings = {
        "window_std": window_std(series),
        "matched_filter": matched_filter(series),
        **_fixed_bank(series),
        "transient": model.predict_proba(series)[:, 1],
        "heatmap_peak": heat.max(axis=1),
    }
    scores |= {f"auc_{name}": roc_auc_score(truth, value) for name, value in rankings.items()}
    scores["ari"] = adjusted_rand_score(truth, model.labels_)
    if dataset.events is not None:
        scores["peak_within_pulse"] = hit_rate(heat, dataset.events)[0]
        scores["both_pulses_found"] = both_found(heat, dataset.events)
    return scores


def _fixed_bank(series: np.ndarray) -> dict[str, np.ndarray]:
    """The recipe's two features, with no colour, shape or weight learned."""
    model = TransientNetwork(series.shape[1], series.shape[2], 2, "bipolar")
    contrast, size = model.features(apply(model.measure, series, "cpu")).numpy().T
    return {"fixed_contrast": contrast, "fixed_size": size}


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
