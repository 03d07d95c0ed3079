"""The log-mel front end again, from operations that ONNX, Core ML and TFLite all have."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.errors import PreblockError
from preblock.models.log_mel import FLOOR_POWER, LogMel, from_db

RADIX = 32
HEADROOM = 4.0  # keeps a full-scale frame's power under float16's largest number
MIN_PEAK = 1e-4
MIN_POWER = 6e-8  # float16's smallest number; scaled back, it is under the floor


class PortableLogMel(nn.Module):
    """Equal to `LogMel`, and finite in float16 from silence to full scale.

    The Fourier transform is two small matrix products (Cooley-Tukey), since one large one would
    outweigh the model. Each frame is scaled to its peak first, and scaled back as a logarithm.
    """

    window: Tensor
    inner: Tensor
    outer: Tensor
    filters: Tensor

    def __init__(self, reference: LogMel) -> None:
        super().__init__()
        n_fft, self.hop = reference.mel.n_fft, reference.mel.hop_length
        if n_fft != 2 * self.hop or self.hop % RADIX:
            raise PreblockError("only a front end whose hop is half its n_fft can be exported")
        # Sample n = a * columns + b meets frequency k = c + RADIX * d.
        self.columns = columns = n_fft // RADIX
        a = c = torch.arange(RADIX, dtype=torch.float64)
        b, d = torch.arange(columns).double(), torch.arange(columns // 2 + 1).double()
        frequency = c[:, None] + RADIX * d
        inner = -2 * math.pi * c[:, None] * a / RADIX
        outer = -2 * math.pi * frequency[:, None, :] * b[:, None] / n_fft
        cos, sin = outer.cos(), outer.sin()
        filters = functional.pad(reference.mel.mel_scale.fb, (0, 0, 0, RADIX))
        tables = {
            "window": reference.mel.spectrogram.window / HEADROOM,
            "inner": torch.stack([inner.cos(), inner.sin()], dim=1).flatten(0, 1).T,
            "outer": torch.cat([torch.cat([cos, sin], 2), torch.cat([-sin, cos], 2)], 1),
            "filters": filters[frequency.long().flatten()],
        }
        for name, table in tables.items():
            self.register_buffer(name, table.float().contiguous())

    def forward(self, samples: Tensor) -> Tensor:
        count = samples.shape[1] // self.hop + 1
        padded = functional.pad(samples, (self.hop, self.hop), mode="reflect")
        halves = padded[:, : (count + 1) * self.hop].reshape(-1, count + 1, self.hop)
        frames = torch.cat([halves[:, :-1], halves[:, 1:]], dim=2).reshape(-1, 2 * self.hop)
        peak = frames.abs().amax(dim=1, keepdim=True).clamp(min=MIN_PEAK)
        grid = (frames / peak * self.window).reshape(-1, RADIX, self.columns)
        partial = (grid.transpose(1, 2) @ self.inner).reshape(-1, self.columns, RADIX, 2)
        partial = partial.permute(2, 0, 3, 1).reshape(RADIX, -1, 2 * self.columns)
        real, imaginary = (partial @ self.outer).chunk(2, dim=2)
        power = (real * real + imaginary * imaginary).transpose(0, 1).flatten(1)
        log_power = (power @ self.filters).clamp(min=MIN_POWER).log() + 2 * (peak * HEADROOM).log()
        level_db = 10 / math.log(10) * log_power.clamp(min=math.log(FLOOR_POWER))
        return from_db(level_db).reshape(-1, count, self.filters.shape[1]).transpose(1, 2)
