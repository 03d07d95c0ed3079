"""Linear heads on fixed features."""

import torch
from torch import Tensor, nn

from preblock.labels import HEADS, TYPED_HEADS


class Standardise(nn.Module):
    """Zero mean and unit deviation on the training rows. A missing value becomes the mean."""

    centre: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, features: Tensor) -> None:
        self.centre.copy_(features.nanmean(dim=0).nan_to_num())
        spread = (features - self.centre).square().nanmean(dim=0).sqrt()
        self.spread.copy_(torch.where(spread > 1e-6, spread, 1))

    def forward(self, features: Tensor) -> Tensor:
        scaled = (features - self.centre) / self.spread
        return torch.where(scaled == scaled, scaled, torch.zeros_like(scaled))  # NaN != NaN


class LinearProbe(nn.Module):
    """(batch, 1, features) -> a logit per head."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.standardise = Standardise(size)
        self.heads = nn.Linear(size, len(HEADS))

    def forward(self, windows: Tensor) -> Tensor:
        return self.heads(self.standardise(windows[:, -1]))


class PooledProbe(nn.Module):
    """(batch, 1, width, frames) -> a logit per head, from the frames' mean and deviation."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.standardise = Standardise(2 * size)
        self.heads = nn.Linear(2 * size, len(TYPED_HEADS))
        for parameter in self.heads.parameters():
            nn.init.zeros_(parameter)

    def forward(self, windows: Tensor) -> Tensor:
        return self.heads(self.standardise(self.pool(windows)))

    def pool(self, windows: Tensor) -> Tensor:
        mean = windows[:, -1].mean(dim=2, keepdim=True)
        deviation = (windows[:, -1] - mean).square().mean(dim=2).sqrt()
        return torch.cat([mean[:, :, 0], deviation], dim=1)
