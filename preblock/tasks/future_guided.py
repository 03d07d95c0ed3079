"""Future-guided learning: a teacher that hears the target clip guides the preblock head."""

from typing import Any

import pandas as pd
import torch
from torch import Tensor

from preblock.data.clip_module import ClipDataModule
from preblock.data.pairing import NONE
from preblock.data.row_module import Batch
from preblock.labels import HEADS
from preblock.tasks.inference import run_network
from preblock.tasks.losses import distillation
from preblock.tasks.task import FoldData
from preblock.tasks.two_head import TwoHeadTask


class FutureGuidedTask(TwoHeadTask):
    """The baseline is both the frozen teacher and the student's starting point."""

    needs_baseline = True
    needs_target_audio = True

    def __init__(self, temperature: float, alpha: float, **two_head: Any) -> None:
        super().__init__(**two_head)
        self.temperature, self.alpha = temperature, alpha

    def data_module(self, fold: FoldData, batch_size: int, seed: int) -> ClipDataModule:
        assert fold.baseline is not None
        self.network.load_state_dict(fold.baseline.state_dict())
        return super().data_module(fold, batch_size, seed)

    def labels(self, rows: pd.DataFrame, fold: FoldData) -> pd.DataFrame:
        """Add the teacher's logit, once, for each row whose target has audio."""
        assert fold.baseline is not None
        target = rows["target"]
        target = target[(target != NONE) & (fold.windows.index[target, -1] != NONE)]
        teacher = pd.Series(index=target.index, dtype=float)
        if len(target):
            logits = run_network(fold.baseline, fold.windows, target.to_numpy())
            teacher[:] = logits[:, HEADS.index("event")]
        return super().labels(rows, fold).assign(teacher=teacher)

    def row_losses(self, logits: Tensor, batch: Batch) -> Tensor:
        hard = super().row_losses(logits, batch)
        soft = distillation(logits, batch["teacher"].nan_to_num(), self.temperature)
        return torch.where(batch["teacher"].isnan(), hard, hard.lerp(soft, self.alpha))
