"""From a window to its evidence for a short event: its best pulse's contrast and size."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from dtc.data.centring import centred
from dtc.data.series import slices
from dtc.model.clustering import ClusteringLayer
from dtc.model.network import Network
from dtc.recipes.transient.bank import TINY, Fits, clarity, fit_templates, widths_between
from dtc.recipes.transient.mixture import log_odds

WIDEST = 1 / 9  # of the window, so that the widest template just fits in it
CACHE_VALUES = 2**15  # on a CPU, the fits of this many values stay in its cache
QUIETEST = 1e-3  # the least background, in deviations of the window
# Latents run from 0 to this, so that eq. 1 gives assignments from 0.05 to 0.95.
SPAN = 18.0


class TransientNetwork(Network):
    """The first latent rises with the evidence. Beyond two clusters, polarity and width follow."""

    DEVIATION_POWER = 1.0  # by which a window's deviation enters the size of its pulse

    colour: Tensor  # the usual amplitude of each width, in deviations of the window
    usual_size: Tensor
    clear_contrast: Tensor
    size_weight: Tensor
    threshold: Tensor
    spread: Tensor

    def __init__(self, channels: int, length: int, n_clusters: int, shape: str) -> None:
        super().__init__()
        self.config = {
            "channels": channels,
            "length": length,
            "n_clusters": n_clusters,
            "shape": shape,
            "odds": True,  # tells a saved model from one of format 1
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
        traces = torch.cat([self._trace(part) for part in cached_parts(x)]).sqrt()
        peaks = traces.amax(dim=1, keepdim=True).clamp_min(TINY)
        return (traces / peaks * self.encode(x)[:, :1] / SPAN).float()

    def measure(self, x: Tensor) -> Tensor:
        """(b, channels, 5): contrast, log size, polarity, log relative width, log background."""
        return torch.cat([self._measure(part) for part in cached_parts(x)])

    def features(self, measures: Tensor) -> Tensor:
        """(b, 2): contrast and size against their usual values; the best channel's."""
        contrast = measures[..., 0].amax(dim=1) / self.clear_contrast
        size = (measures[..., 1] - self.usual_size).amax(dim=1).clamp(-10, 10)
        return torch.stack([(contrast + 1e-3).log(), size], dim=1)

    def evidence(self, measures: Tensor) -> Tensor:
        return log_odds(self.features(measures), self.size_weight)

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
        rows = standardise(x)[0].flatten(0, 1)
        # A GPU would round float32 convolutions to about three digits.
        return fit_templates(rows.float() if x.is_cpu else rows, self.config["shape"], self.widths)

    def sizes(self, fits: Fits) -> Tensor:
        """(2, rows, widths): the largest pulse, and the background that it stands in.

        A pulse's amplitude counts for less if it has a weak lobe, fits badly, or hardly stands out.
        """
        amplitude = fits.amplitude.abs()
        background = amplitude.median(dim=2).values.clamp_min(QUIETEST)
        pulse = (amplitude.square() * fits.height * fits.match).amax(dim=2).div(background).sqrt()
        pulse = pulse.maximum(amplitude.amax(dim=2) / 100)  # windows with no lobe still differ
        # Turbulence grows with the width.
        return torch.stack([pulse, background]) / fits.width.T**0.2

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
            sizes.append(self.sizes(fits))
        contrast, best = torch.cat(contrasts, dim=1).max(dim=1)
        deviation = standardise(x)[1].flatten().log() * self.DEVIATION_POWER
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


def cached_parts(x: Tensor) -> list[Tensor]:
    return [x[part] for part in slices(len(x), x[0].numel(), CACHE_VALUES)] if x.is_cpu else [x]


def standardise(x: Tensor) -> tuple[Tensor, Tensor]:
    """Windows at zero mean and unit deviation, and their deviations; a flat one becomes zeros."""
    x = centred(x)
    reach = x.abs().amax(dim=2, keepdim=True)
    x = x / reach.where(reach > 0, 1)  # so that squares neither overflow nor vanish
    deviation = x.std(dim=2, correction=0, keepdim=True)
    return x / deviation.clamp_min(TINY), deviation * reach
