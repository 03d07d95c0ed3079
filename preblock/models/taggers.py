"""Pretrained encoders, fine-tuned to give four flags for each word piece or frame."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.inference import hub
from preblock.inference.chunking import FRAME_SAMPLES
from preblock.labels import FLAGS
from preblock.models.pretrained import WhisperEncoder, WhisperLogMel, from_hub, quiet_transformers

DROPOUT = 0.1
RARE_LOGIT = -3.0


def _head(width: int) -> nn.Module:
    """It starts by flagging nothing. Recall chooses the weights, and would favour random ones."""
    nn.init.constant_((linear := nn.Linear(width, len(FLAGS))).bias, RARE_LOGIT)
    return nn.Sequential(nn.Dropout(DROPOUT), linear)


class TextTagger(nn.Module):
    """(batch, word pieces) and which of them are present -> (batch, word pieces, flags)."""

    def __init__(self, hub_id: str) -> None:
        super().__init__()
        self.encoder = from_hub(hub_id).requires_grad_(True).train()
        self.encoder.pooler = None  # unused weights would stall distributed training
        self.tokenizer = hub.load(quiet_transformers().AutoTokenizer, hub_id)
        self.longest = min(self.encoder.config.max_position_embeddings, 512) - 2
        width = self.encoder.config.hidden_size
        self.head = _head(width)

    def forward(self, pieces: Tensor, present: Tensor) -> Tensor:
        ids = functional.pad(pieces, (1, 1), value=self.tokenizer.cls_token_id)
        ends = present.sum(dim=1, keepdim=True) + 1
        ids = ids.scatter(1, ends, self.tokenizer.sep_token_id)
        seen = torch.arange(ids.shape[1], device=ids.device) <= ends
        return self.head(self.encoder(ids, attention_mask=seen.long()).last_hidden_state[:, 1:-1])


class PairedLogMel(WhisperLogMel):
    """(1, samples) -> (1, a frame every 20 ms, the 2 spectra in it, bands)."""

    def forward(self, samples: Tensor) -> Tensor:
        count = max(2, samples.shape[1] // FRAME_SAMPLES)
        samples = functional.pad(samples, (0, count * FRAME_SAMPLES - samples.shape[1]))
        return super().forward(samples).transpose(1, 2).reshape(1, count, 2, -1)


class FrameTagger(nn.Module):
    """(batch, frames, 2, bands) and which frames are present -> (batch, frames, flags)."""

    def __init__(self, hub_id: str) -> None:
        super().__init__()
        self.whisper = WhisperEncoder(hub_id).train()
        encoder = self.whisper.encoder
        for part in (encoder.conv1, encoder.conv2, encoder.layers):
            part.requires_grad_(True)
        self.longest = encoder.embed_positions.num_embeddings
        self.head = _head(self.whisper.width)

    def forward(self, mel: Tensor, present: Tensor) -> Tensor:
        mel = mel.float().flatten(1, 2).transpose(1, 2)
        return self.head(self.whisper.encode(mel, present.repeat_interleave(2, dim=1)))
