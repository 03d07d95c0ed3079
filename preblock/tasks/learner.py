"""What every Lightning task shares: a network, its optimizer, and a loss to log."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, nn

from preblock.data.row_module import Batch
from preblock.tasks.hardware import keep_large_blocks

MakeOptimizer = Callable[..., torch.optim.Optimizer]


class Learner(LightningModule):
    monitor = ""  # the validation metric that chooses the weights to keep; higher is better

    def __init__(self, network: nn.Module, optimizer: MakeOptimizer, seed: int = 0) -> None:
        super().__init__()
        self.network, self.make_optimizer, self.seed = network, optimizer, seed

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def on_train_epoch_start(self) -> None:
        keep_large_blocks()
        # Seeding each epoch anew lets a resumed run repeat an unbroken one.
        entropy = np.random.SeedSequence([self.seed, self.current_epoch, self.global_rank])
        torch.manual_seed(int(entropy.generate_state(1)[0]))

    def training_step(self, batch: Batch) -> Tensor:
        loss = self.loss(batch)
        self.log(
            "train/loss",
            loss,
            on_step=False,
            on_epoch=True,
            batch_size=len(batch["features"]),
            sync_dist=True,  # a schedule that follows it must be the same in every process
        )
        return loss

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer([each for each in self.parameters() if each.requires_grad])
        schedule = self.schedule(optimizer)
        return {"optimizer": optimizer, "lr_scheduler": schedule} if schedule else optimizer

    def schedule(self, optimizer: torch.optim.Optimizer) -> Any:
        return torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, self.trainer.max_epochs or 1)
