"""The graph of a causal model: a decision costs only its new audio."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S
from preblock.export.window_graph import Exportable, audible
from preblock.models.causal import CausalNet
from preblock.models.spectrum import UnpaddedLogMel
from preblock.tasks.checkpoint import Checkpoint


class HopGraph(Exportable):
    """(one hop of samples, state) -> (scores, next state). The state starts as zeros."""

    network: CausalNet
    front_end: UnpaddedLogMel

    def __init__(self, checkpoint: Checkpoint, *rest: Any) -> None:
        super().__init__(checkpoint, *rest)
        self.rule, hop_s = checkpoint.rate_rule, self.description.hop_s
        self.hops = round(WINDOW_S / hop_s)
        self.fading = 0.5 ** (hop_s / self.rule.get("half_life_s", hop_s))
        hop = torch.zeros(1, round(hop_s * SAMPLE_RATE_HZ))
        self.step(hop, memory := Memory())
        self.sizes = [each.shape[1] for each in memory.kept]
        self.description = replace(
            self.description,
            input_shape=[hop.shape[1]],
            outputs=self.heads + ["preblock_with_rate"] * bool(self.rule),
            state_size=sum(self.sizes),
        )

    def example(self, batch: int = 1) -> tuple[Tensor, ...]:
        return *super().example(), torch.zeros(1, self.description.state_size)

    def forward(self, samples: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        scores, *rest = self.step(samples, memory := Memory(state.split(self.sizes, dim=1)))
        return *scores.flatten().split(1), *rest, torch.cat(memory.kept, dim=1)

    def step(self, samples: Tensor, memory: Memory) -> tuple[Tensor, ...]:
        """The scores, and any other outputs."""
        peaks = memory.recall(samples.abs().amax(dim=1, keepdim=True), self.hops - 1)
        frames = self.front_end(memory.recall(samples, self.front_end.hop))
        logits = self.network.decide(self.network.encode(frames, memory.recall), memory.recall)
        speaking = audible(peaks)
        return (self.with_rate(logits, speaking, memory) * speaking,)

    def with_rate(self, logits: Tensor, speaking: Tensor, memory: Memory) -> Tensor:
        """The window's probabilities, and `preblock_with_rate` after them."""
        scores = self.calibrated(logits)
        if not self.rule:  # it learned from clips with no pairs
            return scores
        # The first hops do not fill a window, and silence says nothing of the speaker.
        whole = memory.recall(torch.ones_like(speaking), self.hops - 1)[:, :1]
        evidence = torch.cat([scores[:, :1], whole], dim=1) * (whole * speaking / self.hops)
        sums = memory.take(evidence.shape) * self.fading + evidence
        memory.kept.append(sums)
        rule = self.rule
        events = sums[:, :1] + rule["prior_windows"] * rule["prior_rate"]
        others = sums[:, 1:] + rule["prior_windows"] - events
        both = rule["rate_slope"] * (events / others).log() + rule["audio_slope"] * logits[:, 1:2]
        return torch.cat([scores, (both + rule["intercept"]).sigmoid()], dim=1)


class Memory:
    """Hands out the state piece by piece, and gathers the next. With no pieces, it is all zeros."""

    def __init__(self, pieces: Sequence[Tensor] = ()) -> None:
        self.pieces = pieces
        self.kept: list[Tensor] = []

    def take(self, shape: tuple[int, ...]) -> Tensor:
        return self.pieces[len(self.kept)].reshape(shape) if self.pieces else torch.zeros(shape)

    def recall(self, frames: Tensor, count: int) -> Tensor:
        # Kept frame by frame, as `products` reads them, so that onnxruntime drops the transposes.
        return self.recall_rows(frames.movedim(-1, 1), count).movedim(1, -1)

    def recall_rows(self, rows: Tensor, count: int) -> Tensor:
        joined = torch.cat([self.take((1, count, *rows.shape[2:])), rows], dim=1)
        self.kept.append(joined[:, -count:].flatten(1))
        return joined
