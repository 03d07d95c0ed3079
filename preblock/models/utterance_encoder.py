"""The front end of `preblock assess`, for training."""

import numpy as np
import torch
from torch import Tensor, nn

from preblock.inference.utterance import hear
from preblock.models.pretrained import WhisperEncoder


class UtteranceEncoder(nn.Module):
    """(1, samples) -> (1, frames, width + 1), as `inference.utterance.hear` gives them."""

    cache_dtype = torch.float16

    def __init__(self, hub_id: str, layers: list[int]) -> None:
        super().__init__()
        self.encoder = WhisperEncoder(hub_id, layers)

    def forward(self, samples: Tensor) -> Tensor:
        def encode(piece: np.ndarray) -> np.ndarray:
            return self.encoder(samples.new_tensor(piece)[None])[0].cpu().numpy()

        return torch.from_numpy(hear(samples[0].cpu().numpy(), encode))[None]
