"""A checkpoint as one module from input to calibrated probabilities."""

import torch
from hydra.utils import get_class
from torch import Tensor, nn

from preblock.audio import WINDOW_S, WINDOW_SAMPLES
from preblock.errors import PreblockError
from preblock.labels import HEADS
from preblock.models.log_mel import LogMel
from preblock.models.portable_mel import PortableLogMel
from preblock.runtime.description import Description
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.inference import build

SILENT_PEAK = 1e-3  # -60 dB of full scale


def has_portable_front_end(checkpoint: Checkpoint) -> bool:
    return issubclass(get_class(checkpoint.model["front_end"]["_target_"]), LogMel)


class Exportable(nn.Module):
    """With `portable=False` it has the front end that training used, for checking exports."""

    slope: Tensor
    intercept: Tensor

    def __init__(
        self,
        checkpoint: Checkpoint,
        source_run: dict[str, str],
        input_kind: str = "samples",
        portable: bool = True,
    ) -> None:
        super().__init__()
        if not has_portable_front_end(checkpoint):
            raise PreblockError(
                f"{source_run['name']} cannot be exported: it is a probe, whose features "
                "are computed outside its model"
            )
        log_mel, lineage = build(checkpoint.model["front_end"]), checkpoint.lineage
        self.front_end = PortableLogMel(log_mel) if portable else log_mel
        self.network, self.clips = checkpoint.network(), checkpoint.model["clips"]
        for name in ("slope", "intercept"):
            values = [checkpoint.calibration[head][name] for head in HEADS]
            self.register_buffer(name, torch.tensor(values))
        shape, outputs = [self.clips * WINDOW_SAMPLES], list(HEADS)
        if input_kind == "mel":
            shape = [self.clips, *log_mel(torch.zeros(WINDOW_SAMPLES)).shape]
            outputs += [f"{head}_logit" for head in HEADS]
        self.description = Description(
            input=input_kind,
            input_shape=shape,
            outputs=outputs,
            thresholds=checkpoint.thresholds,
            training_data={
                "corpora": lineage.corpora,
                "clips": len(lineage.heard),
                "simulated": lineage.simulated,
                "private_use_only": lineage.restricted,
            },
            source_run=source_run,
            history_s=(self.clips - 1) * WINDOW_S,
        )
        self.eval().requires_grad_(False)

    def example(self, batch: int = 1) -> tuple[Tensor]:
        return (torch.zeros(batch, *self.description.input_shape),)

    def forward(self, heard: Tensor) -> tuple[Tensor, ...]:
        takes_mel = self.description.input == "mel"
        logits = self.network(heard if takes_mel else self.spectrograms(heard))
        scores = (logits * self.slope + self.intercept).sigmoid()
        if takes_mel:
            outputs = torch.cat([scores, logits], dim=1)
        else:
            # No model has trained on silence, so what it would say there is arbitrary.
            peak = heard[:, -WINDOW_SAMPLES:].abs().amax(dim=1, keepdim=True)
            outputs = scores * (peak >= SILENT_PEAK).to(scores.dtype)
        return tuple(outputs[:, index] for index in range(len(self.description.outputs)))

    def spectrograms(self, samples: Tensor) -> Tensor:
        """(batch, clips, bands, frames). A clip of zeros in the history is padding."""
        clips = samples.reshape(-1, WINDOW_SAMPLES)
        mel = self.front_end(clips)
        if self.clips > 1:
            mel = mel * (clips.abs().amax(dim=1) > 0).to(mel.dtype)[:, None, None]
        return mel.reshape(-1, self.clips, *mel.shape[1:])
