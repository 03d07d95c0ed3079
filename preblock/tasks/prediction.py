"""Run a trained network over examples, in float32 and in one process."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.utils.data import DataLoader

from preblock.data.batches import Batch, Examples, in_batches
from preblock.data.features import Windows
from preblock.errors import PreblockError
from preblock.tasks.fitting import quiet_trainer
from preblock.tasks.front_end import BATCH_CLIPS

Step = Callable[[Batch], Tensor]


class Predictor(LightningModule):
    def __init__(self, network: nn.Module, step: Step | None) -> None:
        super().__init__()
        self.network, self.step = network, step

    def predict_step(self, batch: Batch) -> Tensor:
        return self.step(batch) if self.step else self.network(batch["features"])


def predict(
    network: nn.Module,
    examples: Examples,
    accelerator: str,
    batch_size: int = BATCH_CLIPS,
    step: Step | None = None,
) -> np.ndarray:
    """The network's outputs, or what `step` makes of each batch with the network's help."""
    batches = in_batches(examples.numbers, batch_size)
    loader = DataLoader(examples, batch_size=None, sampler=batches, generator=torch.Generator())
    return predict_batches(network, loader, accelerator, step)


def predict_batches(
    network: nn.Module, batches: Iterable[Batch], accelerator: str, step: Step | None
) -> np.ndarray:
    trainer = quiet_trainer(accelerator=accelerator, devices=1, inference_mode=False)
    outputs = trainer.predict(Predictor(network, step), batches)
    if not (joined := torch.cat(outputs)).isfinite().all():  # type: ignore[arg-type]
        raise PreblockError("training diverged: the model gives NaN; lower optimizer.lr")
    return joined.numpy()


def predict_clips(
    network: nn.Module,
    windows: Windows,
    rows: pd.Index,
    accelerator: str,
    forward: Callable[[Tensor], Tensor] | None = None,
) -> np.ndarray:
    examples = Examples.of_clips(windows, pd.DataFrame(index=rows))
    step = (lambda batch: forward(batch["features"])) if forward else None
    return predict(network.to(memory_format=torch.channels_last), examples, accelerator, step=step)
