"""A small causal network with a score for every frame, for the latest moment, and for the window.

It runs hop by hop with a memory. No layer pads, and the window's scores pool only frames made
wholly from the window, so a stream's decision equals the score of its last three seconds.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import melscale_fbanks

from preblock.audio import SAMPLE_RATE_HZ
from preblock.labels import FRAME_HEADS, TYPED_HEADS
from preblock.models.spectrum import MelDecibels, UnpaddedLogMel

# (frames as (batch, count, width), count) -> those frames after the `count` that came before them
Recall = Callable[[Tensor, int], Tensor]

STEPS_PER_HOP = 4  # a step is 62.5 ms: four spectra, or two scored frames
FRAMES_PER_STEP = 2
DELAY_STEPS = 7  # a frame is scored once this much of what follows it has been heard
LAGS = 10  # steps; a repeated syllable returns within about 600 ms
SKETCH_WIDTH = 32
POOLED_WIDTH = 48
POOLED_STEPS = (39, 31, 23)  # all that a window yields, at three depths
LOWEST_HZ = 70  # above what a DC offset leaks into
FLOOR_POWER = 1e-8  # below 16-bit rounding noise


class WideRangeLogMel(UnpaddedLogMel):
    """Deaf to a DC offset, and with a floor that the quietest recording stays above."""

    def __init__(self, hop_samples: int, bands: int) -> None:
        super().__init__(hop_samples, bands)
        filters = melscale_fbanks(
            hop_samples + 1, LOWEST_HZ, SAMPLE_RATE_HZ / 2, bands, SAMPLE_RATE_HZ
        )
        self.spectrum = MelDecibels(torch.hann_window(2 * hop_samples), filters, FLOOR_POWER)


def after_zeros(frames: Tensor, count: int) -> Tensor:
    """As at the start of a stream."""
    return functional.pad(frames, (0, 0, count, 0))


class Heard(NamedTuple):
    """Logits, and the layers that they come from. Each ends with the input."""

    window: Tensor  # (batch, heads)
    frames: Tensor  # (batch, frames, heads), DELAY_STEPS late
    now: Tensor  # (batch, steps, heads)
    depths: list[Tensor]


class Layer(nn.Module):
    """A convolution as a matrix product, batch norm and ReLU; residual where the shapes allow."""

    def __init__(
        self, size_in: int, size_out: int, kernel: int = 3, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        self.product = nn.Linear(kernel * size_in, size_out, bias=False)
        self.norm = nn.BatchNorm1d(size_out)
        self.taps, self.stride = range(0, kernel * dilation, dilation), stride
        self.residual = stride == 1 and size_in == size_out

    @property
    def weight(self) -> Tensor:
        return self.product.weight

    def forward(self, frames: Tensor, recall: Recall) -> Tensor:
        joined, count = recall(frames, self.taps[-1] + 1 - self.stride), frames.shape[1]
        if self.training:
            taps = [joined[:, tap : tap + count : self.stride] for tap in self.taps]
            made = self.norm(functional.linear(torch.cat(taps, dim=2).flatten(0, 1), self.weight))
        else:  # the same, in the fewest operations
            places = [start + tap for start in range(0, count, self.stride) for tap in self.taps]
            rows = joined.index_select(1, torch.tensor(places, device=frames.device))
            assert self.norm.running_mean is not None and self.norm.running_var is not None
            scale = self.norm.weight * (self.norm.running_var + self.norm.eps).rsqrt()
            made = functional.linear(
                rows.reshape(-1, self.product.in_features),
                self.weight * scale[:, None],
                self.norm.bias - self.norm.running_mean * scale,
            )
        made = made.relu().unflatten(0, (-1, count // self.stride))
        return made + frames if self.residual else made


class LevelBlindLayer(Layer):
    """Its weights sum to zero, so a gain, which adds to every band's logarithm, changes nothing."""

    @property
    def weight(self) -> Tensor:
        return self.product.weight - self.product.weight.mean(dim=1, keepdim=True)


class CausalFrameNet(nn.Module):
    """(batch, 1, bands, spectra) -> a logit per head."""

    def __init__(self, bands: int, narrow: int, wide: int) -> None:
        super().__init__()
        self.early = nn.ModuleList(
            [
                LevelBlindLayer(bands, narrow, kernel=4, stride=2),
                Layer(narrow, narrow),
                Layer(narrow, wide, kernel=4, stride=2),
            ]
        )
        self.middle = nn.ModuleList([Layer(wide, wide), Layer(wide, wide, dilation=2)])
        self.sketch = nn.Linear(wide, SKETCH_WIDTH)
        self.compared = nn.Linear(2 * LAGS, wide)
        self.late = nn.ModuleList(Layer(wide, wide, dilation=each) for each in (2, 4, 6))
        self.narrowed = nn.ModuleList(nn.Linear(wide, POOLED_WIDTH) for _ in POOLED_STEPS)
        self.dropout = nn.Dropout(0.1)
        self.window_heads = nn.Linear(2 * POOLED_WIDTH * len(POOLED_STEPS), len(TYPED_HEADS))
        self.step_heads = nn.Linear(wide, (FRAMES_PER_STEP + 1) * len(FRAME_HEADS))
        self.width = wide

    def forward(self, windows: Tensor) -> Tensor:
        return self.hear(whole_steps(windows[:, -1])).window

    def hear(self, spectra: Tensor, recall: Recall = after_zeros) -> Heard:
        """`spectra` are (batch, four for each step, bands)."""
        steps = spectra
        for layer in self.early:
            steps = layer(steps, recall)
        compared = self._compared(steps, spectra, recall)
        for layer in self.middle:
            steps = layer(steps, recall)
        depths, steps = [steps], steps + compared
        for layer in self.late:
            depths.append(steps := layer(steps, recall))
        pooled = []
        for depth, narrow, count in zip(depths, self.narrowed, POOLED_STEPS, strict=False):
            kept = recall(narrow(depth).relu(), count - STEPS_PER_HOP)[:, -count:]
            pooled += [kept.mean(dim=1), kept.amax(dim=1)]
        window = self.window_heads(self.dropout(torch.cat(pooled, dim=1)))
        heads = len(FRAME_HEADS)
        frames, now = self.step_heads(steps).split([FRAMES_PER_STEP * heads, heads], dim=2)
        return Heard(window, frames.reshape(len(steps), -1, heads), now, depths)

    def _compared(self, steps: Tensor, spectra: Tensor, recall: Recall) -> Tensor:
        """Each step's likeness and level against those before it: repeats and gaps show in them."""
        count = steps.shape[1]
        sketch = functional.normalize(self.sketch(steps), dim=2, eps=1e-3)
        level = spectra.reshape(len(steps), count, -1).mean(dim=2, keepdim=True)
        cosines = sketch @ recall(sketch, LAGS).mT
        rises = level - recall(level, LAGS).mT
        band = [row * (count + LAGS) + row + lag for row in range(count) for lag in range(LAGS)]
        places = torch.tensor(band, device=steps.device)
        lagged = [
            each.flatten(1).index_select(1, places).unflatten(1, (count, LAGS))
            for each in (2 * cosines, rises)
        ]
        return self.compared(torch.cat(lagged, dim=2))


def whole_steps(spectra: Tensor) -> Tensor:
    """(batch, bands, spectra) as `hear` takes them. A window lacks its first spectrum."""
    return torch.cat([spectra[:, :, :1], spectra], dim=2).mT
