"""The paper's four distances. Each maps (n, [channels,] T) and (m, [channels,] T) to (n, m).

All are a Euclidean distance between transformed series, and keep finite values and gradients on
identical and on constant series.
"""

import torch
from torch import Tensor

from dtc.data.centring import centred
from dtc.model.clustering import Metric, euclidean

ACF_LAGS = 50  # the default of R's TSclust, which the paper used
FLAT = 1e-12  # a norm below this counts as zero


def complexity_invariant(x: Tensor, y: Tensor) -> Tensor:
    """Eq. 2 (Batista, Wang & Keogh 2011)."""
    ratio = _complexity(x)[:, None] / _complexity(y)
    return euclidean(x, y) * torch.maximum(ratio, 1 / ratio)


def correlation(x: Tensor, y: Tensor) -> Tensor:
    """Eq. 4 (Golay et al. 1998): sqrt(2 (1 - rho)) is the distance between unit deviations."""
    return euclidean(_unit(centred(x).flatten(1)), _unit(centred(y).flatten(1)))


def autocorrelation(x: Tensor, y: Tensor) -> Tensor:
    """Galeano & Peña 2000, with equal weights on lags 1 to 50."""
    return euclidean(_acf(x), _acf(y))


METRICS: dict[str, Metric] = {
    "ACF": autocorrelation,
    "CID": complexity_invariant,
    "COR": correlation,
    "EUCL": euclidean,
}


def _complexity(x: Tensor) -> Tensor:
    """Eq. 3."""
    return torch.linalg.vector_norm(x.diff(dim=-1).flatten(1), dim=1).clamp_min(FLAT)


def _unit(x: Tensor) -> Tensor:
    norm = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
    return x * (norm > FLAT) / norm.clamp_min(FLAT)


def _acf(x: Tensor) -> Tensor:
    lags = min(ACF_LAGS, x.shape[-1] - 1)
    size = 1 << (x.shape[-1] + lags - 1).bit_length()
    spectrum = torch.fft.rfft(_unit(centred(x)), n=size)
    return torch.fft.irfft(spectrum * spectrum.conj(), n=size)[..., 1 : lags + 1]
