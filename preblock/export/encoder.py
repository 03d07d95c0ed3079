"""A frozen Whisper encoder as ONNX, for pieces of any length up to its own limit."""

from pathlib import Path

import torch
from torch import Tensor, nn

from preblock.export.formats import quiet
from preblock.export.to_onnx import OPSET
from preblock.inference.chunking import FRAME_SAMPLES
from preblock.models.pretrained import WhisperEncoder


class ByFrames(nn.Module):
    """(frames, samples in 20 ms) -> (frames, width)."""

    def __init__(self, encoder: WhisperEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, frames: Tensor) -> Tensor:
        return self.encoder(frames.reshape(1, -1))[0]


def write(hub_id: str, layers: list[int], path: Path) -> None:
    with quiet():
        torch.onnx.export(
            ByFrames(WhisperEncoder(hub_id, layers)).eval(),
            (torch.zeros(50, FRAME_SAMPLES),),
            path,
            dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
            opset_version=OPSET,
            external_data=False,
            verbose=False,
        )
