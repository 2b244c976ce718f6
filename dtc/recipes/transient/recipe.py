"""Cluster windows by their evidence for a short event, wherever in the window it lies.

A fixed bank of templates gives each window a contrast (how clearly its best pulse stands out of its
own background) and a size (how large that pulse is beside the usual background). From the
unlabelled windows it learns the background's colour, the pulses' shape, the contrast that chance
reaches, how much size counts, and the share of windows that hold an event. docs/mms.md has more.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from dtc.data.centring import centred
from dtc.data.series import slices
from dtc.model.clustering import ClusteringLayer
from dtc.recipes.base import Fitted, Model, Options, apply, as_tensor
from dtc.recipes.transient.bank import TINY, Fits, clarity, fit_templates, widths_between
from dtc.recipes.transient.mixture import (
    count_events,
    log_odds,
    seldom_reached,
    size_weight,
    surrogates,
)

WIDEST = 1 / 9  # of the window, so that the widest template just fits in it
SAMPLE_SERIES = 1000  # for the shape; some of them give the colour
SAMPLE_VALUES = 2**20
COLOUR_VALUES = 2**18
CACHE_VALUES = 2**15  # on a CPU, the fits of this many values stay in its cache
# Any red background is full of bumps. So in one of these shares of the windows, the clearest bumps
# must have this many times the contrast of the clearest bipolar pulses.
BUMP_MARGINS = {1 / 10: 4.5, 1 / 3: 2.3}
QUIETEST = 1e-3  # the least background, in deviations of the window
# Latents run from 0 to this, so that eq. 1 gives assignments from 0.05 to 0.95.
SPAN = 18.0


class RecipeModel(Model):
    """The first latent rises with the evidence. Beyond two clusters, polarity and width follow.

    Models saved in format 1 have no `odds`, and keep their own size and evidence.
    """

    colour: Tensor  # the usual amplitude of each width, in deviations of the window
    usual_size: Tensor
    clear_contrast: Tensor
    size_weight: Tensor
    threshold: Tensor
    spread: Tensor

    def __init__(
        self, channels: int, length: int, n_clusters: int, shape: str, odds: bool = False
    ) -> None:
        super().__init__()
        self.config = {
            "channels": channels,
            "length": length,
            "n_clusters": n_clusters,
            "shape": shape,
            "odds": odds,
        }
        self.widths = widths_between(1, WIDEST * length)
        self.register_buffer("colour", torch.ones(channels, len(self.widths)))
        self.register_buffer("usual_size", torch.zeros(channels))
        for name in ("clear_contrast", "size_weight", "threshold", "spread"):
            self.register_buffer(name, torch.ones(()))
        self.clustering = ClusteringLayer(n_clusters, 1 if n_clusters <= 2 else 3)
        self.double()

    def encode(self, x: Tensor) -> Tensor:
        return self.latents(self.measure(x))

    def assess(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The more evidence of an event, the more unusual a window is."""
        return self.clustering(latents), (-latents[:, 0] / SPAN).float()

    def heatmap(self, x: Tensor) -> Tensor:
        """The contrast along time, scaled so that its peak is the window's evidence, 0 to 1."""
        traces = torch.cat([self._trace(part) for part in _parts(x)]).sqrt()
        peaks = traces.amax(dim=1, keepdim=True).clamp_min(TINY)
        return (traces / peaks * self.encode(x)[:, :1] / SPAN).float()

    def measure(self, x: Tensor) -> Tensor:
        """(b, channels, 5): contrast, log size, polarity, log relative width, log background."""
        return torch.cat([self._measure(part) for part in _parts(x)])

    def features(self, measures: Tensor) -> Tensor:
        """(b, 2): contrast and size against their usual values; the best channel's."""
        contrast = measures[..., 0].amax(dim=1) / self.clear_contrast
        size = (measures[..., 1] - self.usual_size).amax(dim=1).clamp(-10, 10)
        return torch.stack(
            [(contrast + 1e-3).log() if self.config["odds"] else contrast, size], dim=1
        )

    def evidence(self, measures: Tensor) -> Tensor:
        features = self.features(measures)
        if self.config["odds"]:
            return log_odds(features, self.size_weight)
        contrast, size = features.T
        return contrast**0.75 / 0.75 + self.size_weight * torch.asinh(2 * size) / 2

    def latents(self, measures: Tensor) -> Tensor:
        # Bounded, since past a centroid eq. 1 would fall again; never saturated, so no ties.
        excess = (self.evidence(measures) - self.threshold) / self.spread
        event = (1 + excess / (1 + excess.square()).sqrt())[:, None] / 2
        if self.config["n_clusters"] <= 2:
            return SPAN * event
        best = measures[torch.arange(len(measures)), measures[..., 0].argmax(dim=1)]
        traits = best[:, 2:4] * best.new_tensor([1 / 3, 1 / 6])  # neither outweighs the evidence
        return SPAN * event * torch.cat([torch.ones_like(event), traits], dim=1)

    def fits(self, x: Tensor) -> Iterator[Fits]:
        """The bank's fits to every channel of every window, each at unit deviation."""
        rows = _standardise(x)[0].flatten(0, 1)
        # A GPU would round float32 convolutions to about three digits.
        return fit_templates(rows.float() if x.is_cpu else rows, self.config["shape"], self.widths)

    def _contrasts(self, x: Tensor) -> Iterator[tuple[Fits, Tensor, Tensor]]:
        """Each block size's fits, their clarity, and the weight that makes that a contrast."""
        done = 0
        for fits in self.fits(x):
            colour = self.colour[:, done : done + len(fits.width)].repeat(len(x), 1)
            done += len(fits.width)
            # Narrow templates have more places in which to fit by chance.
            weight = (fits.width.T / x.shape[2]) ** 0.4 / colour.sqrt()
            yield fits, clarity(fits, x.shape[2]), weight

    def _measure(self, x: Tensor) -> Tensor:
        contrasts, signs, sizes = [], [], []
        for fits, clear, weight in self._contrasts(x):
            peak, place = clear.max(dim=2, keepdim=True)
            contrasts.append(peak[..., 0] * weight)
            signs.append(fits.amplitude.gather(2, place)[..., 0].sign())
            sizes.append(_size(fits) if self.config["odds"] else _format1_size(fits))
        contrast, best = torch.cat(contrasts, dim=1).max(dim=1)
        deviation = _standardise(x)[1].flatten().log() * (1 if self.config["odds"] else 0.6)
        size, background = torch.cat(sizes, dim=2).amax(dim=2).log() + deviation
        polarity = torch.cat(signs, dim=1).gather(1, best[:, None])[:, 0]
        width = x.new_tensor(self.widths)[best].div(self.widths[-1]).log()
        measures = torch.stack([contrast, size, polarity, width, background], dim=1)
        return measures.view(*x.shape[:2], -1)

    def _trace(self, x: Tensor) -> Tensor:
        trace = torch.zeros_like(x)
        for fits, clear, weight in self._contrasts(x):
            coarse = (clear * weight[..., None].to(clear)).amax(dim=1).view(*x.shape[:2], -1)
            fine = interpolate(coarse, scale_factor=fits.block, mode="linear")
            trace = trace.maximum(fine[..., : x.shape[2]])
        return trace.amax(dim=1)


def _size(fits: Fits) -> Tensor:
    """(2, rows, widths): the largest pulse, and the background that it stands in.

    A pulse's amplitude counts for less if it has a weak lobe, fits badly, or hardly stands out.
    """
    amplitude = fits.amplitude.abs()
    background = amplitude.median(dim=2).values.clamp_min(QUIETEST)
    pulse = (amplitude.square() * fits.height * fits.match).amax(dim=2).div(background).sqrt()
    pulse = pulse.maximum(amplitude.amax(dim=2) / 100)  # windows with no lobe still differ
    return torch.stack([pulse, background]) / fits.width.T**0.2  # turbulence grows with the width


def _format1_size(fits: Fits) -> Tensor:
    return (fits.amplitude.abs().amax(dim=2) / fits.width.T ** (1 / 3)).expand(2, -1, -1)


@torch.no_grad()
def fit(series: np.ndarray, options: Options) -> Fitted[RecipeModel]:
    rng = np.random.default_rng(options.seed)
    count = max(8, min(SAMPLE_SERIES, SAMPLE_VALUES // series[0].size))
    sample = as_tensor(series[np.sort(rng.permutation(len(series))[:count])], options.device)
    model, measures = _choose_shape(sample, options.n_clusters)
    model.clear_contrast.fill_(_chance_contrast(model, sample, measures, rng))
    if len(sample) < len(series):
        measures = apply(model.measure, series, options.device)
    calibrate(model, measures)
    latents = model.latents(measures)
    model.clustering.centroids.copy_(_centroids(latents, options))
    model.clustering.fill_empty(latents)
    return Fitted(model, latents)


def _choose_shape(sample: Tensor, n_clusters: int) -> tuple[RecipeModel, Tensor]:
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


def _start(sample: Tensor, n_clusters: int, shape: str) -> RecipeModel:
    model = RecipeModel(sample.shape[1], sample.shape[2], n_clusters, shape, odds=True).to(
        sample.device
    )
    model.colour.copy_(_colour(model, sample))
    return model


def _colour(model: RecipeModel, sample: Tensor) -> Tensor:
    """(channels, widths). Medians over time and then over windows leave the events out."""
    few = sample[:: min(-(-sample.numel() // COLOUR_VALUES), -(-len(sample) // 8))]
    levels = [
        torch.cat([fits.amplitude.abs().median(dim=2).values for fits in model.fits(part)], dim=1)
        for part in _parts(few)
    ]
    return torch.cat(levels).view(*few.shape[:2], -1).median(dim=0).values.clamp_min(QUIETEST)


def _chance_contrast(
    model: RecipeModel, sample: Tensor, measures: Tensor, rng: np.random.Generator
) -> float:
    windows, contrast = _standardise(sample)[0].cpu().numpy(), measures[..., 0].amax(dim=1)
    eventless = sample.new_tensor(surrogates(windows, contrast.cpu().numpy(), rng))
    return seldom_reached(model.measure(eventless)[..., 0].amax(dim=1).cpu().numpy()) or 1


def calibrate(model: RecipeModel, measures: Tensor) -> None:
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


def _parts(x: Tensor) -> list[Tensor]:
    return [x[part] for part in slices(len(x), x[0].numel(), CACHE_VALUES)] if x.is_cpu else [x]


def _standardise(x: Tensor) -> tuple[Tensor, Tensor]:
    """Windows at zero mean and unit deviation, and their deviations; a flat one becomes zeros."""
    x = centred(x)
    reach = x.abs().amax(dim=2, keepdim=True)
    x = x / reach.where(reach > 0, 1)  # so that squares neither overflow nor vanish
    deviation = x.std(dim=2, correction=0, keepdim=True)
    return x / deviation.clamp_min(TINY), deviation * reach
