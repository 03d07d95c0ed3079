"""Pitch, jitter, shimmer and energy at the end of a clip."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn

from preblock.audio import SAMPLE_RATE_HZ

SHORTEST_PERIOD = SAMPLE_RATE_HZ // 500
LONGEST_PERIOD = SAMPLE_RATE_HZ // 65
HOP_SAMPLES = SAMPLE_RATE_HZ // 100
MIN_CORRELATION = 0.6
MIN_VOICED_POWER = 1e-7
OCTAVE_MARGIN = 0.9  # a period's multiples match about as well as it does


class Prosody(nn.Module):
    """(clips, samples) -> the measures in `names`. Those of voicing are NaN where there is none."""

    cache_dtype = torch.float32
    names = (
        "pitch_st",
        "pitch_sd_st",
        "jitter",
        "shimmer",
        "voiced_share",
        "energy_db",
        "energy_change_db",
    )

    def __init__(self, tail_ms: int = 500) -> None:
        super().__init__()
        self.tail_samples = tail_ms * SAMPLE_RATE_HZ // 1000

    def forward(self, samples: Tensor) -> Tensor:
        tails = samples[:, -self.tail_samples :].double().numpy()
        return torch.tensor(np.array([measure(tail - tail.mean()) for tail in tails])).float()


def measure(sound: np.ndarray) -> list[float]:
    """Every 10 ms, compare two neighbouring cycles. Pitch is in semitones above 100 Hz."""
    frames = sliding_window_view(sound, 4 * LONGEST_PERIOD)[::HOP_SAMPLES]
    cycles = np.array([found for found in map(_two_cycles, frames) if found]).reshape(-1, 4)
    first_half, second_half = np.array_split(sound, 2)
    energy = [_level_db(sound), _level_db(second_half) - _level_db(first_half)]
    voicing = [np.nan] * 4
    if len(cycles) >= 3:
        periods, peaks = cycles[:, :2], cycles[:, 2:]
        pitch_st = 12 * np.log2(SAMPLE_RATE_HZ / periods.mean(axis=1) / 100)
        jitter, shimmer = (
            np.abs(np.diff(pairs)).mean() / pairs.mean() for pairs in (periods, peaks)
        )
        voicing = [np.median(pitch_st), pitch_st.std(), jitter, shimmer]
    return [*voicing, len(cycles) / len(frames), *energy]


def _two_cycles(frame: np.ndarray) -> tuple[float, float, float, float] | None:
    """The lengths and heights of the frame's first two cycles, if it is voiced."""
    rough = _best_lag(frame, LONGEST_PERIOD, SHORTEST_PERIOD, LONGEST_PERIOD)
    if rough is None:
        return None
    size = round(rough)
    bounds = size, int(0.8 * size), int(1.25 * size)
    first, second = _best_lag(frame, *bounds), _best_lag(frame[size:], *bounds)
    if first is None or second is None:
        return None
    return first, second, np.ptp(frame[:size]), np.ptp(frame[size : 2 * size])


def _best_lag(sound: np.ndarray, size: int, shortest: int, longest: int) -> float | None:
    """The first lag at which the opening `size` samples recur, to a fraction of a sample."""
    template = sound[:size]
    if np.square(template).mean() < MIN_VOICED_POWER:
        return None
    later = sound[shortest - 1 : longest + 1 + size]
    power = np.correlate(np.square(later), np.ones(size)) * (template @ template)
    match = np.correlate(later, template) / np.sqrt(power + 1e-20)
    before, here, after = match[:-2], match[1:-1], match[2:]
    enough = max(MIN_CORRELATION, OCTAVE_MARGIN * here.max())
    peaks = np.flatnonzero((here > before) & (here >= after) & (here >= enough))
    if not len(peaks):
        return None
    at = peaks[0]
    return shortest + at + (before[at] - after[at]) / (2 * (before[at] - 2 * here[at] + after[at]))


def _level_db(sound: np.ndarray) -> float:
    return 10 * np.log10(np.square(sound).mean() + 1e-10)
