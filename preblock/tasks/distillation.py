"""Teach the causal network what a probe on a pretrained encoder hears."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.data.clip_module import ClipDataModule
from preblock.data.copies import SOFT_LABELS
from preblock.data.features import Windows
from preblock.data.row_module import Batch
from preblock.labels import TYPED_HEADS
from preblock.models.causal import CausalNet
from preblock.tasks.inference import build, run_network
from preblock.tasks.losses import BalancedBce, distillation, mean_where
from preblock.tasks.soft_probe import SoftProbeTask
from preblock.tasks.sources import Plan
from preblock.tasks.task import FoldData
from preblock.tasks.two_head import TwoHeadTask

WINDOW_FRAMES = 48  # the student's frames in a window, were none lost to its context
DELAYS = (3, 6)  # in those frames, at each depth: the teacher has heard what comes next
COMPONENTS = 64
COMPONENT_CLIPS = 300
TEMPERATURE = 2.0
WARM_UP_SHARE = 0.05


class DistillationTask(TwoHeadTask):
    """The student matches the teacher's scores and frames, and the labels where there are any.

    The teacher is fitted here, on this fold's training episodes alone.
    """

    plain_settings = ("teacher",)
    network: CausalNet

    def __init__(
        self,
        teacher: dict[str, Any],
        copies: Plan,
        label_weight: float,
        frame_weight: float,
        tuning: dict[str, float],
        **two_head: Any,
    ) -> None:
        super().__init__(preblock_loss=BalancedBce(), **two_head)
        self.teacher, self.copies = teacher, copies
        self.label_weight, self.frame_weight = label_weight, frame_weight
        self.tuning, self.rate_share = tuning, 1.0
        self.readers = nn.ModuleList(nn.Conv1d(self.network.width, COMPONENTS, 1) for _ in DELAYS)

    def data_module(self, fold: FoldData, batch_size: int, seed: int) -> ClipDataModule:
        assert fold.sources is not None
        self.seed, front_end = seed, self.teacher["model"]["front_end"]
        if fold.tuning:  # frames taught it to listen; labels are what is new
            self.rate_share, self.label_weight = (
                self.tuning["lr_share"],
                self.tuning["label_weight"],
            )
            self.frame_weight = 0
        probe = fold.first_teacher or build(self.teacher["model"]["network"])
        teacher: SoftProbeTask = build(self.teacher["task"], _partial_=True)(network=probe)
        teacher.fit(fold, front_end)
        sets = list(fold.sources.training_sets(fold.train, self.copies, front_end))
        summarise = _principal_frames(*sets[0])
        logits, frames = (
            np.concatenate(
                [
                    run_network(teacher.network, windows, table.index.to_numpy(), forward)
                    for table, windows in sets
                ]
            )
            for forward in (None, summarise)
        )
        self.teacher_logits, self.teacher_frames = map(torch.from_numpy, (logits, frames))
        heard = [
            windows[table.index.to_numpy()]
            for table, windows in fold.sources.training_sets(fold.train, self.copies)
        ]
        features = np.concatenate([*heard, fold.windows[fold.val.index.to_numpy()]])[:, 0]
        train = pd.concat([table for table, _ in sets], ignore_index=True)
        val = self.labels(fold.val, fold).set_axis(np.arange(len(train), len(features)))
        windows = Windows(features, np.arange(len(features))[:, None])
        return ClipDataModule(windows, train.assign(row=train.index), val, batch_size, seed)

    def loss(self, batch: Batch) -> Tensor:
        rows = batch["row"].long().cpu()
        teacher_logits = self.teacher_logits[rows].to(self.device)
        with torch.autocast(self.device.type, enabled=False):
            windows, teacher_frames = self.augment(
                batch["features"], self.teacher_frames[rows].to(self.device).float()
            )
        depths = self.network.encode(windows[:, 0])
        logits = self.network.decide(depths).float()
        labels = torch.stack([batch[name] for name in SOFT_LABELS], dim=1)
        by_label = functional.binary_cross_entropy_with_logits(
            logits, labels.nan_to_num(), reduction="none"
        )
        weights = logits.new_ones(len(TYPED_HEADS))
        weights[:2] = logits.new_tensor([3, self.preblock_weight])
        loss = (distillation(logits, teacher_logits, TEMPERATURE) * weights).mean()
        loss += self.label_weight * mean_where(by_label * weights, ~labels.isnan())
        for frames, reader, delay in zip(depths, self.readers, DELAYS, strict=True):
            wanted = teacher_frames[:, :, -frames.shape[2] - delay : -delay]
            loss += self.frame_weight * functional.mse_loss(reader(frames).float(), wanted)
        return loss

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer(self.parameters())
        steps = int(self.trainer.estimated_stepping_batches)
        factors = self.rate_share * np.minimum(
            (np.arange(steps + 1) + 1) / (WARM_UP_SHARE * steps),
            (1 + np.cos(np.linspace(0, np.pi, steps + 1))) / 2,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: float(factors[step]))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def _principal_frames(table: pd.DataFrame, windows: Windows) -> Callable[[Tensor], Tensor]:
    """From the teacher's frames to their main components, at the student's frame rate."""
    sample = torch.from_numpy(
        windows[table.index.to_numpy()[:: len(table) // COMPONENT_CLIPS + 1]][:, -1]
    )
    centre = sample.float().mean(dim=0)  # by position, which removes the position embedding
    frames = (sample - centre).transpose(1, 2).flatten(0, 1)
    variances, axes = torch.linalg.eigh(frames.T @ frames / len(frames))
    missing = max(0, COMPONENTS - len(variances))
    # Half-way to white, so that the largest components do not drown the rest.
    spreads = variances[-COMPONENTS:].clamp(min=1e-6).sqrt()
    projection = (axes[:, -COMPONENTS:] / (spreads * spreads.mean()).sqrt()).T
    projection = functional.pad(projection, (0, 0, missing, 0))

    def summarise(batch: Tensor) -> Tensor:
        components = projection @ (batch[:, -1].cpu() - centre)
        return functional.interpolate(components, WINDOW_FRAMES, mode="linear").half()

    return summarise
