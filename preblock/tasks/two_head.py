"""The paper's recipe: one network, an event head and a preblock head."""

from collections.abc import Callable

import pandas as pd
import torch
from torch import Tensor, nn
from torchmetrics.classification import BinaryAUROC

from preblock.data.clip_module import ClipDataModule
from preblock.data.row_module import Batch
from preblock.labels import HEADS
from preblock.tasks.learner import Learner, MakeOptimizer
from preblock.tasks.losses import BalancedBce, mean_where
from preblock.tasks.task import FoldData, Task

Loss = Callable[[Tensor, Tensor, float], Tensor]


class TwoHeadTask(Learner, Task):
    shared_settings = ("optimizer", "augment")
    monitor = "val/target_auc"

    def __init__(
        self,
        network: nn.Module,
        optimizer: MakeOptimizer,
        augment: nn.Module,
        preblock_weight: float,
        preblock_loss: Loss,
        target: str = "preblock",
        balanced_sampler: bool = False,
    ) -> None:
        super().__init__(network.to(memory_format=torch.channels_last), optimizer)
        self.augment = augment
        self.preblock_weight, self.preblock_loss = preblock_weight, preblock_loss
        self.target, self.balanced_sampler = target, balanced_sampler
        self.positive_share: dict[str, float] = {}
        self.val_auc = nn.ModuleDict(
            {label: BinaryAUROC(sync_on_compute=False) for label in (*HEADS, "target")}
        )

    def data_module(self, fold: FoldData, batch_size: int, seed: int) -> ClipDataModule:
        """Take what this task needs from a fold, before fitting."""
        train, val = self.labels(fold.train, fold), self.labels(fold.val, fold)
        self.positive_share, self.seed = train.mean().to_dict(), seed
        weights = None
        if self.balanced_sampler:
            share = self.positive_share["target"]
            # Positives and negatives are drawn equally often; unpaired rows keep their share.
            weights = (
                train["target"].map({1: 0.5 / share, 0: 0.5 / (1 - share)}).fillna(1).to_numpy()
            )
        return ClipDataModule(fold.windows, train, val, batch_size, seed, weights)

    def labels(self, rows: pd.DataFrame, fold: FoldData) -> pd.DataFrame:
        return rows[list(HEADS)].assign(target=rows[self.target])

    def forward(self, features: Tensor) -> Tensor:
        return self.network(self.augment(features) if self.training else features).float()

    def loss(self, batch: Batch) -> Tensor:
        event_logits, preblock_logits = self(batch["features"])[:, : len(HEADS)].unbind(dim=1)
        event = BalancedBce()(event_logits, batch["event"], self.positive_share["event"]).mean()
        preblock = mean_where(self.row_losses(preblock_logits, batch), ~batch["target"].isnan())
        return event + self.preblock_weight * preblock

    def row_losses(self, logits: Tensor, batch: Batch) -> Tensor:
        """The preblock head's loss by row. Rows without a target are masked afterwards."""
        labels = batch["target"].nan_to_num()
        return self.preblock_loss(logits, labels, self.positive_share["target"])

    def validation_step(self, batch: Batch) -> None:
        scores = self(batch["features"]).sigmoid()
        for label, metric in self.val_auc.items():
            assert isinstance(metric, BinaryAUROC)
            if (known := ~batch[label].isnan()).any():
                head = HEADS.index("preblock" if label == "target" else label)
                metric.update(scores[known, head], batch[label][known].long())

    def on_validation_epoch_end(self) -> None:
        for label, metric in self.val_auc.items():
            assert isinstance(metric, BinaryAUROC)
            self.log(f"val/{label}_auc", metric.compute())
            metric.reset()
