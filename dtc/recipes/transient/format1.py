"""Transient models saved in format 1, which measure size and evidence in their own way."""

from typing import Any

import torch
from torch import Tensor

from dtc.recipes.transient.bank import Fits
from dtc.recipes.transient.network import TransientNetwork


class Format1Network(TransientNetwork):
    DEVIATION_POWER = 0.6

    def __init__(self, **config: Any) -> None:
        super().__init__(**config)
        self.config["odds"] = False

    def sizes(self, fits: Fits) -> Tensor:
        return (fits.amplitude.abs().amax(dim=2) / fits.width.T ** (1 / 3)).expand(2, -1, -1)

    def evidence(self, measures: Tensor) -> Tensor:
        contrast = measures[..., 0].amax(dim=1) / self.clear_contrast
        size = self.features(measures)[:, 1]
        return contrast**0.75 / 0.75 + self.size_weight * torch.asinh(2 * size) / 2
