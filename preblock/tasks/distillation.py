"""Teach the causal network what a probe on a pretrained encoder hears."""

from collections.abc import Callable
from dataclasses import field, fields
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.data.batches import Batch, Examples
from preblock.data.copies import SOFT_LABELS
from preblock.data.features import Windows
from preblock.data.lineage import Lineage
from preblock.inference import bundled
from preblock.labels import TYPED_HEADS
from preblock.models.causal import CausalNet
from preblock.tasks.augmented import AugmentedTask
from preblock.tasks.building import build, factory
from preblock.tasks.checkpoint import Checkpoint
from preblock.tasks.clips import ClipTask
from preblock.tasks.fitting import Fit
from preblock.tasks.losses import distillation, mean_where
from preblock.tasks.prediction import predict_clips
from preblock.tasks.task import Config, Fold
from preblock.tasks.two_head import TwoHeadTask

WINDOW_FRAMES = 48  # the student's frames in a window, were none lost to its context
DELAYS = (3, 6)  # in those frames, at each depth: the teacher has heard what comes next
COMPONENTS = 64
COMPONENT_CLIPS = 300
TEMPERATURE = 2.0
WARM_UP_SHARE = 0.05


class DistillationTask(AugmentedTask, TwoHeadTask):
    """The student matches the teacher's scores and frames, and the labels where there are any.

    The teacher is fitted here, on this fold's training clips alone.
    """

    teacher: Config
    label_weight: float
    frame_weight: float
    tuning: dict[str, float]
    continue_last_fold: bool = False
    network: CausalNet = field(init=False)

    def __post_init__(self) -> None:
        self.rate_share = 1.0
        if self.init_from:  # frames taught it to listen; labels are what is new
            self.rate_share, self.frame_weight = self.tuning["lr_share"], 0
            self.label_weight = self.tuning["label_weight"]

    def lineage(self, fold: Fold) -> Lineage:
        first = self._first_teacher()
        return super().lineage(fold) | (first.lineage if first else Lineage())

    def examples(self, fold: Fold, windows: Windows) -> tuple[Examples, Examples]:
        self.readers = nn.ModuleList(nn.Conv1d(self.network.width, COMPONENTS, 1) for _ in DELAYS)
        if self.continue_last_fold and fold.earlier and (fit := Fit.read(fold.earlier[-1])):
            self.load_state_dict(fit.weights)
        teacher = self._fitted_teacher(fold)
        sets = list(self.training_sets(fold, self.teacher["model"]["front_end"]))
        logits, frames = (
            np.concatenate(
                [predict_clips(teacher, w, t.index, self.accelerator, forward) for t, w in sets]
            )
            for forward in (None, _principal_frames(*sets[0]))
        )
        self.teacher_logits, self.teacher_frames = map(torch.from_numpy, (logits, frames))
        heard = [each[table.index.to_numpy()] for table, each in self.training_sets(fold)]
        features = np.concatenate(heard)[:, 0]
        train = pd.concat([table for table, _ in sets], ignore_index=True)
        return (
            Examples.of_clips(
                Windows(features, np.arange(len(features))[:, None]), train.assign(row=train.index)
            ),
            Examples.of_clips(windows, self.labels(fold.val.clips, fold)),
        )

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
        optimizer = self.optimizer(self.parameters())
        steps = int(self.trainer.estimated_stepping_batches)
        factors = self.rate_share * np.minimum(
            (np.arange(steps + 1) + 1) / (WARM_UP_SHARE * steps),
            (1 + np.cos(np.linspace(0, np.pi, steps + 1))) / 2,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: float(factors[step]))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def _first_teacher(self) -> Checkpoint | None:
        """When the bundled student is tuned, its teacher starts from the bundled one."""
        if self.init_from not in bundled.NAMES or self.recalibrate:
            return None
        found = Checkpoint.load(bundled.checkpoint_path(bundled.RECORDINGS))
        return found if found.fits(self.teacher["model"]) else None

    def _fitted_teacher(self, fold: Fold) -> nn.Module:
        shared = {each.name: getattr(self, each.name) for each in fields(ClipTask) if each.init}
        shared |= {"model": self.teacher["model"], "read_speech": self.read_speech}
        task, first = factory(self.teacher["task"])(**shared), self._first_teacher()
        task.dataset, task.heads = self.dataset, self.heads
        task.learn(network := first.network() if first else build(task.model["network"]), fold)
        return network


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
