"""Other voices, rooms and microphones, made from a batch of spectra."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from preblock.models.causal_frames import FLOOR_POWER
from preblock.models.log_mel import CENTRE_DB, UNIT_DB, from_db

PACE, SHIFT, WARP = 0.1, 0.08, 0.1
COLOUR_DB = 7
SPECTRA_PER_S = 64


def across_windows(spectra: Tensor, companions: Tensor) -> tuple[Tensor, Tensor]:
    """Each window's end, then the next one's start. `companions` have a frame for two spectra."""
    cut = max(0, int(torch.randint(-companions.shape[2] // 4, companions.shape[2], ())))
    spectra = spectra - spectra.mean(dim=1, keepdim=True).amax(dim=2, keepdim=True)

    def joined(rows: Tensor, at: int) -> Tensor:
        return torch.cat([rows[:, :, at:], rows[:, :, :at].roll(-1, 0)], dim=2)

    return joined(spectra, 2 * cut), joined(companions, cut)


def another_recording(spectra: Tensor, companions: Tensor) -> tuple[Tensor, Tensor]:
    """Both are (batch, any, time) over the same seconds, and `companions` are moved alike."""
    count, bands, length = spectra.shape

    def drawn(low: float, high: float, *shape: int) -> Tensor:
        return spectra.new_empty(count, *shape).uniform_(low, high)

    def colour(range_db: float) -> Tensor:
        knots_db = drawn(-range_db, range_db, 1, 6)
        return 10 ** (functional.interpolate(knots_db, bands, mode="linear").mT / 10)

    pace, shift, warp = drawn(1 - PACE, 1 + PACE, 1), drawn(-SHIFT, SHIFT, 1), drawn(-WARP, WARP, 1)
    moved = resampled(resampled(spectra, pace, shift).mT, 1 + warp, warp).mT
    power = (moved * (UNIT_DB * math.log(10) / 10)).exp() * colour(COLOUR_DB)
    power = power / power.mean(dim=(1, 2), keepdim=True)
    # One room for the batch, in which some of its windows are heard.
    lag = torch.arange(length, device=power.device) - torch.arange(length).to(power.device)[:, None]
    decay = (-13.8 * lag / SPECTRA_PER_S / drawn(0.2, 0.8)[0]).clamp(-30, 0).exp() * (lag > 0)
    power = power + power @ (decay / decay[0].sum()) * drawn(-6, 1.5, 1, 1).clamp(min=0)
    grain = (0.5 * torch.randn_like(power[0])).exp()
    power = power + grain * colour(12) * 10 ** drawn(-9, -2.3, 1, 1)
    level_db = 10 * power.log10() + drawn(-40, 10, 1, 1) + CENTRE_DB + UNIT_DB / 2
    level_db = level_db.clamp(min=10 * math.log10(FLOOR_POWER))
    return from_db(level_db), resampled(companions, pace, shift)


def resampled(rows: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Stretch and move the last axis, which runs from -1 to 1 and is mirrored at its ends."""
    size = rows.shape[2]
    place = torch.linspace(-1, 1, size, device=rows.device) * scale + shift
    place = (1 - (place + 1).abs().sub(2).abs() / 2) * (size - 1)
    below = place.long().clamp(max=size - 2)
    lower, upper = (rows.gather(2, (below + k)[:, None].expand_as(rows)) for k in (0, 1))
    return lower.lerp(upper, (place - below)[:, None])
