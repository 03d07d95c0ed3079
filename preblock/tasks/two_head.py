"""The paper's recipe: one network, an event head and a preblock head."""

from collections.abc import Callable
from dataclasses import field
from importlib import resources
from pathlib import Path
from statistics import fmean, median_high

import pandas as pd
import torch
import yaml
from torch import Tensor, nn

from preblock.console import say
from preblock.data.batches import Batch, Examples
from preblock.data.dataset import Dataset
from preblock.data.features import Windows
from preblock.errors import PreblockError
from preblock.labels import HEADS, UPCOMING
from preblock.tasks.clips import ClipTask
from preblock.tasks.fitting import Fit
from preblock.tasks.losses import BalancedBce, mean_where
from preblock.tasks.network import NetworkTask
from preblock.tasks.task import Config, Fold, Notes

Loss = Callable[[Tensor, Tensor, float], Tensor]
BASELINE = "baseline"  # among a fold's parents


class TwoHeadTask(ClipTask, NetworkTask):
    augment: nn.Module
    preblock_weight: float
    preblock_loss: Loss = BalancedBce()
    target: str = "preblock"  # the label that the preblock head learns
    balanced_sampler: bool = False
    positive_share: dict[str, float] = field(init=False)

    data_settings = ("batch_size",)

    def review(self, dataset: Dataset) -> None:
        if self.target not in (known := ("preblock", *UPCOMING)):
            raise PreblockError(f"task.target is {self.target}; choose one of {', '.join(known)}")
        super().review(dataset)
        if self.needs_pairs and (problem := self.lacks(self.target)):
            raise PreblockError(
                f"this experiment is about the next clip, but {problem}; "
                "add clips that follow one another, or use experiment=baseline"
            )

    @property
    def needs_pairs(self) -> bool:
        """Whether it differs from the baseline in how the preblock head learns."""
        is_plain = self.target == "preblock" and self.preblock_loss == BalancedBce()
        return self.balanced_sampler or not is_plain

    def baseline_settings(self) -> dict[str, Config]:
        """As a prerequisite: the same data and training, with the baseline's model and task."""
        model, task = (
            yaml.safe_load(resources.files("preblock.conf").joinpath(name).read_bytes())
            for name in ("model/cnn.yaml", "task/two_head.yaml")
        )
        network = self.model["network"]
        model |= {"front_end": self.model["front_end"], "network": network.get("encoder", network)}
        task["preblock_weight"] = self.preblock_weight
        return (
            {} if self.recalibrate else {BASELINE: {"name": BASELINE, "model": model, "task": task}}
        )

    def learn(self, network: nn.Module, fold: Fold) -> None:
        """With nothing left to validate on, the last fit trains as long as the folds did."""
        self.network = network.to(memory_format=torch.channels_last)
        epochs = [fit.epochs for fit in map(Fit.read, fold.earlier) if fit]
        train, val = self.examples(fold, self.windows)
        monitor, last_epoch = self._monitor(fold.val.clips), median_high(epochs) if epochs else None
        self.train_network(network, fold, train, val, monitor, last_epoch)

    def examples(self, fold: Fold, windows: Windows) -> tuple[Examples, Examples]:
        train, val = self.labels(fold.train.clips, fold), self.labels(fold.val.clips, fold)
        self.positive_share, weights = train.mean().to_dict(), None
        if self.balanced_sampler:
            share = self.positive_share["target"]
            # Positives and negatives are drawn equally often; unpaired rows keep their share.
            by_label = {1: 0.5 / share, 0: 0.5 / (1 - share)}
            weights = train["target"].map(by_label).fillna(1).to_numpy()
        return Examples.of_clips(windows, train, weights), Examples.of_clips(windows, val)

    def labels(self, rows: pd.DataFrame, fold: Fold) -> pd.DataFrame:
        return rows[list(HEADS)].assign(target=rows[self.target])

    def forward(self, features: Tensor) -> Tensor:
        return self.network(self.augment(features) if self.training else features).float()

    def loss(self, batch: Batch) -> Tensor:
        event_logits, preblock_logits = self(batch["features"])[:, : len(HEADS)].unbind(dim=1)
        labels = batch["event"]
        by_row = BalancedBce()(event_logits, labels.nan_to_num(), self.positive_share["event"])
        event = mean_where(by_row, ~labels.isnan())
        if "preblock" not in self.heads:
            return event
        preblock = mean_where(self.row_losses(preblock_logits, batch), ~batch["target"].isnan())
        return event + self.preblock_weight * preblock

    def row_losses(self, logits: Tensor, batch: Batch) -> Tensor:
        """The preblock head's loss by row. Rows without a target are masked afterwards."""
        labels = batch["target"].nan_to_num()
        return self.preblock_loss(logits, labels, self.positive_share["target"])

    def scores(self, batch: Batch) -> dict[str, tuple[Tensor, Tensor]]:
        event, preblock = self(batch["features"])[:, : len(HEADS)].unbind(dim=1)
        upcoming = ("preblock", "target") if "preblock" in self.heads else ()
        return {"event": (event, batch["event"])} | {e: (preblock, batch[e]) for e in upcoming}

    def finish(self, table: pd.DataFrame, folds: list[Fold], files: Path) -> Notes:
        notes = super().finish(table, folds, files)
        if fits := [fit for fold in folds if (fit := Fit.read(fold.work))]:
            notes.metrics["train/clips_per_s"] = fmean(fit.clips_per_s for fit in fits)
            notes.metrics["train/kept_epoch"] = fits[-1].epochs
            is_best = all(fit.is_best for fit in fits[: len(self.dataset.folds)])
            notes.tags["checkpoint"] = "best" if is_best else "last"
        if needs := self.needs:
            notes.tags["needs"] = needs
            count, pairs = (notes.metrics[f"train/pairs{e}"] for e in (f"_with_{needs}", ""))
            say(f"{count:,} of {pairs:,} training pairs had {needs.replace('_', ' ')}")
        return notes

    @property
    def needs(self) -> str | None:
        """What an ablation has beyond the baseline, and so must have enough rows of."""
        return "full_history" if self.model["clips"] > 1 else None

    def _monitor(self, val: pd.DataFrame) -> str | None:
        name, label = ("target", self.target) if "preblock" in self.heads else ("event", "event")
        positives, fewest = int(val[label].sum()), self.stopping["min_positive_pairs"]
        if len(val) and self.stopping["patience"] and positives < fewest:
            say(
                f"  {positives} positive validation {'pairs' if name == 'target' else 'clips'} are "
                f"too few to choose an epoch by (under {fewest}): training the full schedule and "
                "keeping the last checkpoint"
            )
            return None
        return f"val/{name}_auc"
