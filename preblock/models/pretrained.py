"""Frozen encoders from the Hugging Face hub."""

import logging
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.errors import PreblockError, one_line


def from_hub(hub_id: str) -> Any:
    """A hub id or a local folder."""
    logging.getLogger("torch.utils._pytree").setLevel(logging.ERROR)  # notes on others' imports
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.AutoModel.from_pretrained(hub_id).eval().requires_grad_(False)
    except (OSError, ValueError) as error:
        raise PreblockError(f"cannot load the model {hub_id}: {one_line(error)}") from error


class Wav2vec2Mean(nn.Module):
    """(clips, samples) -> the mean over time of wav2vec 2.0's last layer."""

    cache_dtype = torch.float16

    def __init__(self, hub_id: str) -> None:
        super().__init__()
        self.encoder = from_hub(hub_id)

    def forward(self, samples: Tensor) -> Tensor:
        # Zero mean and unit variance, as the model's own feature extractor gives it.
        samples = functional.layer_norm(samples, samples.shape[1:], eps=1e-7)
        return self.encoder(samples).last_hidden_state.mean(dim=1)
