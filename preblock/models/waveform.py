"""The fluency paper's networks, which hear 250 ms of samples, and their front ends."""

import numpy as np
import torch
from scipy.signal import fftconvolve
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SAMPLE_RATE_HZ

WINDOW_SAMPLES = SAMPLE_RATE_HZ // 4
TREND_HALF_SAMPLES, TREND_REMOVALS = 80, 3  # a window of 10 ms: one or two pitch periods
RESPONSE_BINS = 129


class Waveform(nn.Module):
    """(1, samples) -> (1, at least a window of samples), with a deviation of one."""

    cache_dtype = torch.float16

    def __init__(self, zero_frequency_filter: bool) -> None:
        super().__init__()
        self.filtered = zero_frequency_filter

    def forward(self, samples: Tensor) -> Tensor:
        if self.filtered:
            samples = torch.from_numpy(zero_frequency_filtered(samples[0].numpy()))[None]
        samples = functional.pad(samples, (0, max(0, WINDOW_SAMPLES - samples.shape[1])))
        return samples / samples.std().clamp(min=1e-9)


def zero_frequency_filtered(samples: np.ndarray) -> np.ndarray:
    """A difference, two resonators at 0 Hz, and then the local mean taken away three times.

    Run as written, the resonators' sums outgrow float64 within seconds. But each removal of the
    mean cancels two of their poles, so the whole chain is this short filter.
    """
    size = 2 * TREND_HALF_SAMPLES + 1
    kernel = np.ones(1)
    for _ in range(TREND_REMOVALS):
        removal = (np.arange(size) == TREND_HALF_SAMPLES) - 1 / size
        kernel = np.convolve(kernel, removal.cumsum())  # the difference undoes the fourth sum
    return fftconvolve(samples.astype(float), kernel, mode="same")


class WaveformCnn(nn.Module):
    """(batch, samples) -> a logit per class. A layer is [filters, width, shift, pooling]."""

    def __init__(self, layers: list[list[int]], hidden: int, classes: int) -> None:
        super().__init__()
        self.convolutions, channels, length = nn.Sequential(), 1, WINDOW_SAMPLES
        for filters, width, shift, pooling in layers:
            parts = [nn.Conv1d(channels, filters, width, shift), nn.MaxPool1d(pooling), nn.ReLU()]
            self.convolutions.extend(parts)
            channels, length = filters, ((length - width) // shift + 1) // pooling
        self.hidden = nn.Linear(channels * length, hidden)
        for layer in (*self.convolutions[::3], self.hidden):
            # With PyTorch's smaller default, plain SGD hardly moves a network of this depth.
            nn.init.kaiming_normal_(layer.get_parameter("weight"), nonlinearity="linear")
        self.output = nn.Linear(hidden, classes)

    def forward(self, windows: Tensor) -> Tensor:
        windows = functional.layer_norm(windows, windows.shape[1:], eps=1e-3)
        return self.output(self.hidden(self.convolutions(windows[:, None]).flatten(1)).relu())

    def frequency_response(self) -> np.ndarray:
        """The first layer's filters' magnitudes, each summing to one, from 0 Hz to 8 kHz."""
        filters = self.convolutions[0].get_parameter("weight")[:, 0].detach().cpu().numpy()
        magnitudes = np.abs(np.fft.rfft(filters, 8 * (RESPONSE_BINS - 1)))[:, ::4]
        return (magnitudes / magnitudes.sum(axis=1, keepdims=True)).sum(axis=0)
