"""Cluster windows by their evidence for a short event, wherever in the window it lies.

A fixed bank of templates gives each window a contrast (how clearly its best pulse stands out of its
own background) and a size (how large that pulse is beside the usual background). From the
unlabelled windows it learns the background's colour, the pulses' shape, the contrast that chance
reaches, how much size counts, and the share of windows that hold an event. docs/mms.md has more.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dtc.model.device import resolve_device
from dtc.model.network import NetworkModel, apply, as_tensor
from dtc.recipes.base import Fitted, Options
from dtc.recipes.transient.bank import TINY
from dtc.recipes.transient.format1 import Format1Network
from dtc.recipes.transient.mixture import count_events, seldom_reached, size_weight, surrogates
from dtc.recipes.transient.network import (
    QUIETEST,
    SPAN,
    TransientNetwork,
    cached_parts,
    standardise,
)

SAMPLE_SERIES = 1000  # for the shape; some of them give the colour
SAMPLE_VALUES = 2**20
COLOUR_VALUES = 2**18
# Any red background is full of bumps. So in one of these shares of the windows, the clearest bumps
# must have this many times the contrast of the clearest bipolar pulses.
BUMP_MARGINS = {1 / 10: 4.5, 1 / 3: 2.3}


@torch.no_grad()
def fit(series: np.ndarray, options: Options) -> Fitted[NetworkModel]:
    rng, device = np.random.default_rng(options.seed), resolve_device(options.device)
    count = max(8, min(SAMPLE_SERIES, SAMPLE_VALUES // series[0].size))
    sample = as_tensor(series[np.sort(rng.permutation(len(series))[:count])], device)
    model, measures = _choose_shape(sample, options.n_clusters)
    model.clear_contrast.fill_(_chance_contrast(model, sample, measures, rng))
    if len(sample) < len(series):
        measures = apply(model.measure, series, device)
    calibrate(model, measures)
    latents = model.latents(measures)
    model.clustering.centroids.copy_(_centroids(latents, options))
    model.clustering.fill_empty(latents)
    return model.fitted(latents)


def rebuild(config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> NetworkModel:
    kind = TransientNetwork if config.pop("odds", False) else Format1Network
    return NetworkModel.rebuild(kind, config, arrays)


def _choose_shape(sample: Tensor, n_clusters: int) -> tuple[TransientNetwork, Tensor]:
    """The model whose templates best fit the clearest windows, and its measures of the sample."""
    bipolar, bump = (_start(sample, n_clusters, shape) for shape in ("bipolar", "bump"))
    pulses, bumps = bipolar.measure(sample), bump.measure(sample)
    # A bump that takes the narrowest template is a spike; the widest, a swing of the background.
    brief = (bumps[..., 3] < 0) & (bumps[..., 3] > 1e-6 - np.log(bump.widths[-1]))
    ranked = [
        contrast.amax(dim=1).sort(descending=True).values.clamp_min(TINY).log()
        for contrast in (pulses[..., 0], bumps[..., 0] * brief)
    ]
    gain = ranked[1] - ranked[0]
    for share, margin in BUMP_MARGINS.items():
        if gain[: max(1, int(share * len(sample)))].mean().exp() > margin:
            return bump, bumps
    return bipolar, pulses


def _start(sample: Tensor, n_clusters: int, shape: str) -> TransientNetwork:
    model = TransientNetwork(sample.shape[1], sample.shape[2], n_clusters, shape).to(sample.device)
    model.colour.copy_(_colour(model, sample))
    return model


def _colour(model: TransientNetwork, sample: Tensor) -> Tensor:
    """(channels, widths). Medians over time and then over windows leave the events out."""
    few = sample[:: min(-(-sample.numel() // COLOUR_VALUES), -(-len(sample) // 8))]
    levels = [
        torch.cat([fits.amplitude.abs().median(dim=2).values for fits in model.fits(part)], dim=1)
        for part in cached_parts(few)
    ]
    return torch.cat(levels).view(*few.shape[:2], -1).median(dim=0).values.clamp_min(QUIETEST)


def _chance_contrast(
    model: TransientNetwork, sample: Tensor, measures: Tensor, rng: np.random.Generator
) -> float:
    windows, contrast = standardise(sample)[0].cpu().numpy(), measures[..., 0].amax(dim=1)
    eventless = sample.new_tensor(surrogates(windows, contrast.cpu().numpy(), rng))
    return seldom_reached(model.measure(eventless)[..., 0].amax(dim=1).cpu().numpy()) or 1


def calibrate(model: TransientNetwork, measures: Tensor) -> None:
    """Learn the usual background, how much size counts, and where events begin."""
    backgrounds = measures[..., 4].nan_to_num(neginf=torch.nan)  # a flat window has none
    model.usual_size.copy_(backgrounds.nanmedian(dim=0).values.nan_to_num())
    model.size_weight.fill_(size_weight(model.features(measures).cpu().numpy()))
    evidence = np.sort(model.evidence(measures).cpu().numpy())
    events = max(1, min(count_events(evidence), len(evidence) - 1))  # no cluster is left empty
    weakest = evidence[-events]
    below = evidence[evidence < weakest]
    model.threshold.fill_((weakest + below[-1]) / 2 if len(below) else weakest + 1e-9)
    model.spread.fill_(max(np.median(np.abs(evidence - model.threshold.item())) / 2, 0.05))


def _centroids(latents: Tensor, options: Options) -> Tensor:
    if options.n_clusters <= 2:
        return latents.new_tensor([[0.0], [SPAN]])[: options.n_clusters]
    from sklearn.cluster import KMeans

    points = latents.cpu().numpy()
    distinct = min(options.n_clusters, len(np.unique(points, axis=0)))
    centres = KMeans(distinct, n_init=4, random_state=options.seed).fit(points).cluster_centers_
    ordered = centres[np.argsort(centres[:, 0])]
    return latents.new_tensor(np.resize(ordered, (options.n_clusters, points.shape[1])))
