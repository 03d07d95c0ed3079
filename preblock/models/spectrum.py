"""Mel spectra from operations that ONNX, Core ML and TFLite all have."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.errors import PreblockError
from preblock.models.log_mel import FLOOR_POWER, LogMel, from_db

HEADROOM = 4.0  # keeps a full-scale frame's power under float16's largest number
MIN_PEAK = 1e-4
MIN_POWER = 6e-8  # float16's smallest number; scaled back, it is under the floor


class MelDecibels(nn.Module):
    """(frames, samples) -> (frames, bands), finite in float16 from silence to full scale.

    The Fourier transform is two small matrix products (Cooley-Tukey), since one large one would
    outweigh the model. Each frame is scaled to its peak first, and scaled back as a logarithm.
    """

    window: Tensor
    inner: Tensor
    outer: Tensor
    filters: Tensor

    def __init__(self, window: Tensor, filters: Tensor, floor_power: float = FLOOR_POWER) -> None:
        super().__init__()
        n_fft, self.floor_power = len(window), floor_power
        self.radix = radix = max(k for k in range(1, math.isqrt(n_fft) + 1) if n_fft % k == 0)
        # Sample n = a * columns + b meets frequency k = c + radix * d.
        self.columns = columns = n_fft // radix
        a = c = torch.arange(radix, dtype=torch.float64)
        b, d = torch.arange(columns).double(), torch.arange(columns // 2 + 1).double()
        frequency = c[:, None] + radix * d
        inner = -2 * math.pi * c[:, None] * a / radix
        outer = -2 * math.pi * frequency[:, None, :] * b[:, None] / n_fft
        cos, sin = outer.cos(), outer.sin()
        tables = {
            "window": window / HEADROOM,
            "inner": torch.stack([inner.cos(), inner.sin()], dim=1).flatten(0, 1),
            "outer": torch.cat([torch.cat([cos, sin], 2), torch.cat([-sin, cos], 2)], 1),
            "filters": functional.pad(filters, (0, 0, 0, radix))[frequency.long().flatten()],
        }
        for name, table in tables.items():
            self.register_buffer(name, table.float().contiguous())

    def forward(self, frames: Tensor) -> Tensor:
        peak = frames.abs().amax(dim=1, keepdim=True).clamp(min=MIN_PEAK)
        grid = (frames / peak * self.window).reshape(-1, self.radix, self.columns)
        # Only whole rows are ever moved: a runtime transposes single values slowly.
        partial = self.inner @ grid.transpose(0, 1).reshape(self.radix, -1)
        partial = torch.cat(partial.reshape(self.radix, 2, -1, self.columns).unbind(1), dim=2)
        real, imaginary = (partial @ self.outer).chunk(2, dim=2)
        power = (real * real + imaginary * imaginary).transpose(0, 1).flatten(1)
        log_power = (power @ self.filters).clamp(min=MIN_POWER).log() + 2 * (peak * HEADROOM).log()
        return 10 / math.log(10) * log_power.clamp(min=math.log(self.floor_power))


class UnpaddedLogMel(nn.Module):
    """(clips, samples) -> (clips, bands, frames). No frame reaches past the samples given."""

    cache_dtype = torch.float16

    def __init__(self, hop_samples: int, bands: int) -> None:
        super().__init__()
        mel, self.hop = LogMel(2 * hop_samples, hop_samples, bands).mel, hop_samples
        self.spectrum = MelDecibels(mel.spectrogram.window, mel.mel_scale.fb)

    def forward(self, samples: Tensor) -> Tensor:
        count = samples.shape[1] // self.hop - 1
        halves = samples[:, : (count + 1) * self.hop].reshape(-1, count + 1, self.hop)
        frames = torch.cat([halves[:, :-1], halves[:, 1:]], dim=2).reshape(-1, 2 * self.hop)
        bands = from_db(self.spectrum(frames))
        return bands.reshape(-1, count, bands.shape[1]).transpose(1, 2)


class PortableLogMel(UnpaddedLogMel):
    """Equal to `LogMel`."""

    def __init__(self, reference: LogMel) -> None:
        if reference.mel.n_fft != 2 * reference.mel.hop_length:
            raise PreblockError("only a front end whose hop is half its n_fft can be exported")
        super().__init__(reference.mel.hop_length, reference.mel.n_mels)

    def forward(self, samples: Tensor) -> Tensor:
        return super().forward(functional.pad(samples, (self.hop, self.hop), mode="reflect"))
