"""The paper's spectrogram: (128 bands, 94 frames) for three seconds."""

import math

import torch
from torch import Tensor, nn
from torchaudio.transforms import MelSpectrogram

from preblock.audio import SAMPLE_RATE_HZ

FLOOR_POWER = 1e-6  # above 16-bit rounding noise, so that digital silence is just a quiet room
CENTRE_DB = -20.0
UNIT_DB = 20.0
SILENCE = (10 * math.log10(FLOOR_POWER) - CENTRE_DB) / UNIT_DB


class LogMel(nn.Module):
    """(clips, samples) -> (clips, bands, frames), scaled so that speech lies around zero."""

    cache_dtype = torch.float16

    def __init__(self, n_fft: int = 1024, hop_samples: int = 512, bands: int = 128) -> None:
        super().__init__()
        self.mel = MelSpectrogram(SAMPLE_RATE_HZ, n_fft, hop_length=hop_samples, n_mels=bands)

    def forward(self, samples: Tensor) -> Tensor:
        return from_db(10 * self.mel(samples).clamp(min=FLOOR_POWER).log10())


def from_db(level_db: Tensor) -> Tensor:
    return (level_db - CENTRE_DB) / UNIT_DB


def is_present(windows: Tensor) -> Tensor:
    """(batch, clips): 1 for a clip, 0 for padding. Padding is all zeros, which no sound is."""
    return (windows.flatten(2).abs().amax(dim=2) > 0).to(windows.dtype)
