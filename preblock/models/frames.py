"""A score for every frame, from a frozen Whisper encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SPEECH_RMS, WINDOW_SAMPLES
from preblock.models.pretrained import WHISPER_HOP, WhisperEncoder

FRAMES = 75  # in a window: one every 40 ms
FINE_LAYERS = 2  # that run at Whisper's own 20 ms
MIN_RMS = 1e-5


class WhisperAt40ms(WhisperEncoder):
    """(windows, samples) -> (windows, frames, width), whatever the level or DC offset.

    Frames are joined in pairs early on, which nearly halves the work and costs little accuracy.
    """

    positions: Tensor

    def __init__(self, hub_id: str, layers: list[int] | None = None) -> None:
        super().__init__(hub_id, layers)
        positions = self.encoder.embed_positions.weight[: WINDOW_SAMPLES // WHISPER_HOP // 2]
        self.register_buffer("positions", positions.clone())
        self.fine_layers = min(FINE_LAYERS, min(self.layers) - 1)
        # As a matrix product, the second convolution can have 8-bit weights like the rest.
        conv = self.encoder.conv2
        self.encoder.conv2 = product = nn.Linear(conv.weight[0].numel(), len(conv.weight))
        product.weight, product.bias = nn.Parameter(conv.weight.flatten(1), False), conv.bias

    def forward(self, samples: Tensor) -> Tensor:
        samples = samples - samples.mean(dim=1, keepdim=True)
        samples = samples / samples.abs().amax(dim=1, keepdim=True).clamp(min=MIN_RMS)
        rms = samples.square().mean(dim=1, keepdim=True).sqrt()
        mel = self.log_mel(samples * SPEECH_RMS / rms.clamp(min=MIN_RMS))
        wide = functional.pad(functional.gelu(self.encoder.conv1(mel)), (1, 1)).mT
        taps = torch.stack([wide[:, at : at + mel.shape[2] : 2] for at in range(3)], dim=3)
        frames, kept = functional.gelu(self.encoder.conv2(taps.flatten(2))) + self.positions, []
        for done, layer in enumerate(self.encoder.layers):
            if done == self.fine_layers:
                frames = frames.unflatten(1, (FRAMES, 2)).mean(dim=2)
            frames = layer(frames, None)
            if done + 1 in self.layers:
                kept.append(functional.layer_norm(frames, frames.shape[2:]))
        return torch.cat(kept, dim=2)
