"""Views: different descriptions of the same series, each reduced to a point on a sphere."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.recipes.multiscale.words import make_scales

VIEWS = ("signs", "fine signs", "levels", "fine shares", "segments", "values", "spectrum")
STANDARDISED = ("signs", "fine shares", "segments")
COMPONENTS = 32
MAX_POINTS = 1024  # of the values and the spectrum, over all channels
FAR = 10  # typical distances from the centre, past which a series is drawn in
LIFT = 0.2
POWER = 0.5
ITER = 1


class Describer(nn.Module):
    """Series in the user's units to the features of each view."""

    centre: Tensor
    radius: Tensor
    deviation: Tensor

    def __init__(self, channels: int, length: int) -> None:
        super().__init__()
        self.scales = nn.ModuleList(make_scales(channels, length))
        self.points = max(8, MAX_POINTS // channels)
        for name in ("centre", "radius", "deviation"):
            self.register_buffer(name, torch.ones(channels, 1, dtype=torch.float64))

    def draw(self, x: Tensor, generator: torch.Generator) -> None:
        """Measure units on `x`, by medians so that no outlier sets them, and draw the kernels."""
        self.centre.copy_(x.mean(dim=2, keepdim=True).median(dim=0).values)
        self.radius.copy_(_typical((x - self.centre).square().mean(dim=2).sqrt()))
        self.deviation.copy_(_typical((x - x[..., :1]).std(dim=2)))
        shapes = self.shapes(x)
        for scale in self.scales:
            scale.draw(shapes, generator)

    def shapes(self, x: Tensor) -> Tensor:
        """What the kernels read. They ignore level, so it goes before float32 loses digits."""
        return ((x - x[..., :1]) / self.deviation).clamp(-1e30, 1e30).float()

    def forward(self, x: Tensor, views: Sequence[str]) -> dict[str, Tensor]:
        features = {}
        if {"values", "spectrum"} & set(views):
            values = (x - self.centre) / self.radius
            excess = (values.square().mean(dim=(1, 2), keepdim=True).sqrt() / FAR).clamp_min(1)
            values = values * (1 + excess.log() / FAR) / excess
            features["values"] = self._shorten(values)
            features["spectrum"] = self._shorten(torch.fft.rfft(values).abs().sqrt())
        if set(views) - {"values", "spectrum"}:
            fine = len(self.scales) // 2
            scales = self.scales[:fine] if all("fine" in view for view in views) else self.scales
            shapes = self.shapes(x)
            signs, levels, shares = zip(*(scale(shapes) for scale in scales), strict=True)
            features["signs"] = torch.cat(signs, dim=1).sqrt_()
            features["levels"] = torch.cat(levels, dim=1).sqrt_()
            features["segments"] = torch.cat(shares, dim=1)
            features["fine signs"] = features["signs"][:, : sum(s.shape[1] for s in signs[:fine])]
            features["fine shares"] = torch.cat(shares[:fine], dim=1).mean(dim=2)
        return {view: features[view].flatten(1) for view in views}

    def _shorten(self, x: Tensor) -> Tensor:
        return F.adaptive_avg_pool1d(x, min(x.shape[2], self.points)).float()


class Projection(nn.Module):
    """A view's leading principal components, half whitened, as unit rows."""

    mean: Tensor
    weights: Tensor
    axes: Tensor
    gains: Tensor

    def __init__(self, features: int, components: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("weights", torch.ones(features))
        self.register_buffer("axes", torch.zeros(features, components, dtype=torch.float16))
        self.register_buffer("gains", torch.zeros(components))

    def fit(self, features: Tensor, standardise: bool, generator: torch.Generator) -> Tensor:
        """Find the components by subspace iteration (Halko et al. 2011); return the rows."""
        self.mean.copy_(features.mean(dim=0))
        centred = features - self.mean
        if standardise:
            spread = centred.square().mean(dim=0).sqrt()
            self.weights.copy_(torch.where(spread > 1e-5, 1 / spread, 0))
            centred *= self.weights
        n, components = len(centred), len(self.gains)
        basis = torch.randn(n, min(n, components + 8), generator=generator).to(centred.device)
        for _ in range(ITER):
            basis = torch.linalg.qr(centred @ (basis.T @ centred).T).Q
        sketch = (basis.T @ centred).double()
        energies, rotation = torch.linalg.eigh(sketch @ sketch.T)
        found = min(n, components)
        energies, rotation = energies.flip(0)[:found], rotation.flip(1)[:, :found]
        real = energies > 1e-9 * energies[0] + 1e-12
        self.axes[:, :found] = (sketch.T @ rotation) * torch.where(real, energies.rsqrt(), 0)
        scores = centred @ self.axes.float()
        spread = scores.square().mean(dim=0).sqrt()
        gains = spread ** (POWER - 1) / spread.pow(2 * POWER).sum().sqrt()
        self.gains.copy_(torch.where(spread > 0, gains, 0))
        return _on_sphere(scores * self.gains)

    def forward(self, features: Tensor) -> Tensor:
        return _on_sphere(((features - self.mean) * self.weights) @ self.axes.float() * self.gains)


def _on_sphere(rows: Tensor) -> Tensor:
    """One constant coordinate keeps rows apart that differ only in their length."""
    return F.normalize(F.pad(rows, (0, 1), value=LIFT), dim=1)


def _typical(sizes: Tensor) -> Tensor:
    """Per channel, the median of the positive sizes (n, channels), or 1 if there are none."""
    return sizes.where(sizes > 0, torch.nan).nanmedian(dim=0).values.nan_to_num(1)[:, None]
