"""What every exported graph has, and the graph of a model that hears whole windows."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from preblock.audio import WINDOW_S, WINDOW_SAMPLES
from preblock.inference.description import Description
from preblock.labels import TYPED_HEADS
from preblock.tasks.checkpoint import Checkpoint

SILENT_PEAK = 1e-3  # -60 dB of full scale


class Exportable(nn.Module):
    slope: Tensor
    intercept: Tensor
    description: Description

    def __init__(
        self,
        checkpoint: Checkpoint,
        front_end: nn.Module,
        source_run: dict[str, str],
        input_kind: str,
    ) -> None:
        super().__init__()
        self.front_end, self.network = front_end, checkpoint.network()
        self.heads, lineage = list(checkpoint.calibration), checkpoint.lineage
        for name in ("slope", "intercept"):
            values = [checkpoint.calibration[head][name] for head in self.heads]
            self.register_buffer(name, torch.tensor(values))
        self.description = Description(
            input=input_kind,
            input_shape=[checkpoint.model["clips"] * WINDOW_SAMPLES],
            outputs=self.heads,
            thresholds=checkpoint.thresholds,
            training_data={
                "corpora": lineage.corpora,
                "clips": lineage.clips,
                "simulated": lineage.simulated,
                "private_use_only": lineage.restricted,
            },
            source_run=source_run,
            sensitivities=checkpoint.sensitivities,
            timing=checkpoint.timing,
            history_s=(checkpoint.model["clips"] - 1) * WINDOW_S,
            hop_s=checkpoint.model.get("hop_s", Description.hop_s),
        )

    def example(self, batch: int = 1) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, *self.description.input_shape),)

    def calibrated(self, logits: Tensor) -> Tensor:
        """A head without labels to calibrate it on is left out."""
        if len(self.heads) < logits.shape[1]:
            logits = logits[:, [TYPED_HEADS.index(head) for head in self.heads]]
        return (logits * self.slope + self.intercept).sigmoid()


def audible(samples_or_peaks: Tensor) -> Tensor:
    """No model has trained on digital silence, so what it would say there is arbitrary."""
    peak = samples_or_peaks.abs().amax(dim=1, keepdim=True)
    return (peak >= SILENT_PEAK).to(peak.dtype)


class WindowGraph(Exportable):
    """Hears its whole window anew for each decision."""

    def __init__(self, checkpoint: Checkpoint, *rest: Any) -> None:
        super().__init__(checkpoint, *rest)
        self.clips = checkpoint.model["clips"]
        if self.description.input == "mel":
            self.description = replace(
                self.description,
                input_shape=list(self.spectrograms(*self.example()).shape[1:]),
                outputs=self.heads + [f"{head}_logit" for head in self.heads],
            )

    def forward(self, heard: Tensor) -> tuple[Tensor, ...]:
        if self.description.input == "mel":
            logits = self.network(heard)
            return torch.cat([self.calibrated(logits), logits], dim=1).unbind(dim=1)
        scores = self.calibrated(self.network(self.spectrograms(heard)))
        return (scores * audible(heard[:, -WINDOW_SAMPLES:])).unbind(dim=1)

    def spectrograms(self, samples: Tensor) -> Tensor:
        """(batch, clips, bands, frames). A clip of zeros in the history is padding."""
        clips = samples.reshape(-1, WINDOW_SAMPLES)
        mel = self.front_end(clips)
        if self.clips > 1:
            mel = mel * (clips.abs().amax(dim=1) > 0).to(mel.dtype)[:, None, None]
        return mel.reshape(-1, self.clips, *mel.shape[1:])
