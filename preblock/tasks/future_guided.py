"""Future-guided learning: a teacher that hears the target clip guides the preblock head."""

import pandas as pd
import torch
from torch import Tensor, nn

from preblock.data.batches import Batch
from preblock.data.pairing import NONE
from preblock.labels import HEADS
from preblock.tasks.losses import distillation
from preblock.tasks.prediction import predict_clips
from preblock.tasks.task import Config, Fold
from preblock.tasks.two_head import BASELINE, TwoHeadTask


class FutureGuidedTask(TwoHeadTask):
    """The baseline is both the frozen teacher and the student's starting point."""

    temperature: float
    alpha: float

    needs_pairs, needs = True, "target_audio"

    def prerequisites(self) -> dict[str, Config]:
        return self.baseline_settings()

    def learn(self, network: nn.Module, fold: Fold) -> None:
        network.load_state_dict(fold.parents[BASELINE].weights)
        super().learn(network, fold)

    def labels(self, rows: pd.DataFrame, fold: Fold) -> pd.DataFrame:
        """Add the teacher's logit, once, for each row whose target has audio."""
        target = rows["target"]
        target = target[(target != NONE) & (self.windows.index[target, -1] != NONE)]
        teacher = pd.Series(index=target.index, dtype=float)
        if len(target):
            baseline, distinct = fold.parents[BASELINE].network(), pd.Index(target.unique())
            logits = predict_clips(baseline, self.windows, distinct, self.accelerator)
            teacher[:] = logits[distinct.get_indexer(target), HEADS.index("event")]
        return super().labels(rows, fold).assign(teacher=teacher)

    def row_losses(self, logits: Tensor, batch: Batch) -> Tensor:
        hard = super().row_losses(logits, batch)
        soft = distillation(logits, batch["teacher"].nan_to_num(), self.temperature)
        return torch.where(batch["teacher"].isnan(), hard, hard.lerp(soft, self.alpha))
