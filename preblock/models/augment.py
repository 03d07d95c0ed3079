"""Augmentation of a whole batch of spectrograms at once."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import mask_along_axis_iid

from preblock.models.log_mel import SILENCE, UNIT_DB, is_present


class SpecAugment(nn.Module):
    """Each clip gets its own time mask and band mask, and each row its own gain."""

    def __init__(self, time_mask_frames: int, band_mask_bands: int, gain_db: float) -> None:
        super().__init__()
        self.time_mask_frames, self.band_mask_bands = time_mask_frames, band_mask_bands
        self.gain_db = gain_db

    def forward(self, windows: Tensor) -> Tensor:
        gain_db = torch.empty_like(windows[:, :1, :1, :1]).uniform_(-self.gain_db, self.gain_db)
        windows = windows + gain_db / UNIT_DB * is_present(windows)[:, :, None, None]
        # torchaudio's bound is exclusive.
        windows = mask_along_axis_iid(windows, self.band_mask_bands + 1, 0.0, axis=2)
        return mask_along_axis_iid(windows, self.time_mask_frames + 1, 0.0, axis=3)


class OtherVoice(nn.Module):
    """The same speech from another throat, at another pace, through another microphone."""

    def __init__(
        self, pace: float, shift: float, warp: float, gain_db: list[float], colour_db: float
    ) -> None:
        super().__init__()
        self.pace, self.shift, self.warp = pace, shift, warp
        self.gain_db, self.colour_db = gain_db, colour_db

    def forward(self, windows: Tensor, companions: Tensor) -> tuple[Tensor, Tensor]:
        """`companions` are (batch, any, frames) over the same seconds, and are moved alike."""
        count, bands = windows.shape[0], windows.shape[2]

        def drawn(low: float, high: float, *shape: int) -> Tensor:
            return windows.new_empty(count, *shape).uniform_(low, high)

        pace, shift = drawn(1 - self.pace, 1 + self.pace, 1), drawn(-self.shift, self.shift, 1)
        moved = resampled(windows[:, 0], pace, shift).transpose(1, 2)
        warp = drawn(1 - self.warp, 1 + self.warp, 1)
        moved = resampled(moved, warp, warp - 1).transpose(1, 2)
        knots = drawn(-self.colour_db, self.colour_db, 1, 6)
        colour_db = functional.interpolate(knots, bands, mode="linear").transpose(1, 2)
        moved = moved + (drawn(min(self.gain_db), max(self.gain_db), 1, 1) + colour_db) / UNIT_DB
        return moved.clamp(min=SILENCE)[:, None], resampled(companions, pace, shift)


def resampled(rows: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Stretch and move the last axis, which runs from -1 to 1 and is mirrored at its ends."""
    size = rows.shape[2]
    place = torch.linspace(-1, 1, size, device=rows.device) * scale + shift
    place = (1 - (place + 1).abs().sub(2).abs() / 2) * (size - 1)
    below = place.long().clamp(max=size - 2)
    lower, upper = (rows.gather(2, (below + k)[:, None].expand_as(rows)) for k in (0, 1))
    return lower.lerp(upper, (place - below)[:, None])
