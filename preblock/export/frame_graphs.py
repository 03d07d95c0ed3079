"""The graphs of models that score frames. `frames` is (1, frames, heads), as probabilities."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from preblock.export.hop_graph import HopGraph, Memory
from preblock.export.window_graph import Exportable
from preblock.labels import FRAME_HEADS, FRAMES, NOW, TYPED_HEADS
from preblock.models import causal_frames, frames
from preblock.models.causal_frames import CausalFrameNet
from preblock.models.frames import FrameHead
from preblock.tasks.checkpoint import Checkpoint

SILENT_SWING = 1e-4  # from lowest to highest sample: three steps of 16 bits


def swing(samples: Tensor) -> Tensor:
    return samples.amax(dim=1, keepdim=True) - samples.amin(dim=1, keepdim=True)


def columns(scores: Tensor, names: tuple[str, ...], kept: list[str]) -> Tensor:
    """A head that had no labels to learn from is left out."""
    if list(names) == kept:
        return scores
    return scores.index_select(-1, torch.tensor([names.index(name) for name in kept]))


class FrameWindowGraph(Exportable):
    """Windows of samples -> (scores, frames)."""

    network: FrameHead

    def __init__(self, checkpoint: Checkpoint, *rest: Any) -> None:
        super().__init__(checkpoint, *rest)
        step_s = self.description.window_s / FRAMES
        self.latest = round(self.description.hop_s / step_s)
        self.framed = [head for head in self.heads if head in NOW]
        self.description = replace(
            self.description,
            outputs=[*self.heads, *(NOW[head] for head in self.framed)],
            frames={
                "heads": self.heads,
                "step_s": step_s,
                "delay_s": 0,
                "pooled": frames.POOLED_FRAMES,
                "calibration": checkpoint.calibration,
            },
        )

    def forward(self, samples: Tensor) -> tuple[Tensor, ...]:
        logits = self.network.frames(self.front_end(samples))
        audible = (swing(samples) >= SILENT_SWING).to(logits.dtype)
        now = columns(logits[:, -self.latest :].amax(dim=1), TYPED_HEADS, self.framed).sigmoid()
        scores = torch.cat([self.calibrated(self.network.pooled(logits)), now], dim=1) * audible
        by_frame = columns(logits, TYPED_HEADS, self.heads).sigmoid() * audible[:, :, None]
        return *scores.unbind(dim=1), by_frame


class FrameHopGraph(HopGraph):
    """(one hop of samples, state) -> (scores, a hop's worth of earlier frames, next state)."""

    network: CausalFrameNet  # type: ignore[assignment]

    def __init__(self, checkpoint: Checkpoint, *rest: Any) -> None:
        self.framed = [head for head in checkpoint.calibration if head in NOW]
        super().__init__(checkpoint, *rest)
        step_s = self.description.hop_s / causal_frames.STEPS_PER_HOP
        self.description = replace(
            self.description,
            outputs=[*self.description.outputs, *(NOW[head] for head in self.framed)],
            frames={
                "heads": self.framed,
                "step_s": step_s / causal_frames.FRAMES_PER_STEP,
                "delay_s": step_s * causal_frames.DELAY_STEPS,
            },
        )

    def step(self, samples: Tensor, memory: Memory) -> tuple[Tensor, ...]:
        swings = memory.recall_rows(swing(samples), self.hops - 1)
        speaking = (swings.amax(dim=1, keepdim=True) >= SILENT_SWING).to(samples.dtype)
        spectra = self.front_end(memory.recall_rows(samples, self.front_end.hop))
        heard = self.network.hear(spectra.mT, memory.recall_rows)
        now = columns(heard.now[:, -1], FRAME_HEADS, self.framed).sigmoid()
        scores = torch.cat([self.with_rate(heard.window, speaking, memory), now], dim=1)
        by_frame = columns(heard.frames, FRAME_HEADS, self.framed).sigmoid()
        return scores * speaking, by_frame * speaking
