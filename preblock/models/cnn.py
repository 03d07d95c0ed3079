"""A reconstruction of the paper's CNN, of which the paper gives only the size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.labels import HEADS
from preblock.models.log_mel import is_present

WIDTHS = ((32, 32), (64, 64), (128, 128), (256,))
EMBEDDING_SIZE = 128


class ConvBlock(nn.Module):
    """3x3 convolution, batch norm, ReLU and perhaps a pool, in the cheapest equivalent order."""

    def __init__(self, channels_in: int, channels_out: int, pool: bool) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels_in, channels_out, 3, padding=1)
        self.norm = nn.BatchNorm2d(channels_out)
        self.pool = nn.MaxPool2d(2) if pool else nn.Identity()
        # Batch norm subtracts the mean, so this bias can neither act nor learn. It stays at
        # zero, uncomputed, and is kept only because the paper's parameter count includes it.
        assert self.conv.bias is not None
        nn.init.zeros_(self.conv.bias).requires_grad_(False)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.norm(functional.conv2d(maps, self.conv.weight, padding=1))
        return self.pool(maps).relu_()  # the same as ReLU then pool, on a quarter of the values


class Cnn(nn.Module):
    """(batch, clips, bands, frames) -> a logit per head. Several clips are joined in time."""

    def __init__(self, widths: tuple[tuple[int, ...], ...] = WIDTHS) -> None:
        super().__init__()
        blocks, channels = [], 1
        for stage, stage_widths in enumerate(widths, start=1):
            for layer, width in enumerate(stage_widths, start=1):
                pool = layer == len(stage_widths) and stage < len(widths)
                blocks.append(ConvBlock(channels, width, pool))
                channels = width
        self.blocks = nn.Sequential(*blocks)
        self.embedding = nn.Linear(channels, EMBEDDING_SIZE)
        self.heads = nn.Linear(EMBEDDING_SIZE, len(HEADS))  # a row for each head

    def forward(self, windows: Tensor) -> Tensor:
        return self.heads(self.embed(windows))

    def embed(self, windows: Tensor) -> Tensor:
        clips = windows.shape[1]
        maps = self.blocks(windows if clips == 1 else torch.cat(windows.split(1, dim=1), dim=3))
        if clips == 1:
            return self.embedding(maps.mean(dim=(2, 3))).relu()
        frames = maps.shape[3]
        present = is_present(windows)[:, None, [frame * clips // frames for frame in range(frames)]]
        pooled = (maps.mean(dim=2) * present).sum(dim=2) / present.sum(dim=2).clamp(min=1)
        return self.embedding(pooled).relu()
