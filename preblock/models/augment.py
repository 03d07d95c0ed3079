"""Augmentation of a whole batch of spectrograms at once."""

import torch
from torch import Tensor, nn
from torchaudio.functional import mask_along_axis_iid

from preblock.models.log_mel import UNIT_DB, is_present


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
