"""A small network that can run on a whole window, or hop by hop with a memory.

No layer pads, and pooling covers only frames made wholly from the window. So a decision depends
on the last three seconds alone, and a stream gives what training and calibration saw.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.labels import TYPED_HEADS

# (frames, count) -> those frames after the `count` that came before them
Recall = Callable[[Tensor, int], Tensor]

FRAMES_PER_HOP = 4  # after both strides
LAGS = 10  # frames; a repeated syllable returns within about 600 ms
LIKENESS_SIZE = 32
POOLED_FRAMES = (39, 27)  # all that a window yields, at each of the two depths


def whole_window(frames: Tensor, count: int) -> Tensor:
    return frames


class Layer(nn.Module):
    """Convolution, batch norm and ReLU; residual where the shapes allow."""

    def __init__(
        self, size_in: int, size_out: int, kernel: int = 3, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        self.conv = nn.Conv1d(size_in, size_out, kernel, stride, dilation=dilation, bias=False)
        self.norm = nn.BatchNorm1d(size_out)
        self.stride, self.context = stride, dilation * (kernel - 1) + 1 - stride
        self.residual = stride == 1 and size_in >= size_out

    def forward(self, frames: Tensor, recall: Recall) -> Tensor:
        frames = recall(frames, self.context)
        if odd := frames.shape[2] % self.stride:  # the last output must end with the last frame
            frames = frames[:, :, odd:]
        made = self.norm(self.conv(frames)).relu()
        return made + frames[:, : made.shape[1], self.context :] if self.residual else made


class CausalNet(nn.Module):
    """(batch, 1, bands, frames) -> a logit per head."""

    def __init__(self, bands: int = 40, narrow: int = 64, wide: int = 128) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            [
                Layer(bands, narrow, kernel=4, stride=2),
                Layer(narrow, narrow),
                Layer(narrow, wide, kernel=4, stride=2),
                Layer(wide, wide),
                Layer(wide, wide, dilation=2),
            ]
        )
        self.sketch = nn.Conv1d(wide, LIKENESS_SIZE, 1)
        self.last = Layer(wide + LAGS, wide, dilation=4)
        self.dropout = nn.Dropout(0.2)
        self.heads = nn.Linear(4 * wide, len(TYPED_HEADS))
        self.width = wide

    def forward(self, windows: Tensor) -> Tensor:
        return self.decide(self.encode(windows[:, -1]))

    def encode(self, frames: Tensor, recall: Recall = whole_window) -> tuple[Tensor, Tensor]:
        """Frames at two depths, each (batch, width, frames) and ending with the input."""
        outputs = []
        for layer in self.layers:
            outputs.append(frames := layer(frames, recall))
        likeness = self._likeness(outputs[2], recall)
        joined = torch.cat([frames[:, :, -likeness.shape[2] :], likeness], dim=1)
        return frames, self.last(joined, recall)

    def decide(self, depths: tuple[Tensor, Tensor], recall: Recall = whole_window) -> Tensor:
        pooled = []
        for frames, count in zip(depths, POOLED_FRAMES, strict=True):
            frames = recall(frames, count - FRAMES_PER_HOP)
            pooled += [frames.mean(dim=2), frames.amax(dim=2)]
        return self.heads(self.dropout(torch.cat(pooled, dim=1)))

    def _likeness(self, frames: Tensor, recall: Recall) -> Tensor:
        """Each frame's cosine with those before it, in which repeated and held sounds show."""
        sketch = recall(functional.normalize(self.sketch(frames), dim=1, eps=1e-3), LAGS)
        count = sketch.shape[2] - LAGS
        cosines = sketch[:, :, LAGS:].transpose(1, 2) @ sketch
        # One more column a row turns the band along the diagonal into the first columns.
        skewed = functional.pad(cosines.flatten(1), (0, count)).reshape(-1, count, count + LAGS + 1)
        return 2 * skewed[:, :, :LAGS].transpose(1, 2)
