"""Fit one model for each fold, and pool what they predict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, median_high

import pandas as pd
import torch
from torch import nn

from preblock import artifacts
from preblock.config import Config
from preblock.console import say
from preblock.data.examples import Examples
from preblock.data.features import Windows
from preblock.data.splits import Fold
from preblock.errors import PreblockError
from preblock.evaluation import predictions
from preblock.tasks import fitting
from preblock.tasks.checkpoint import Checkpoint, Lineage
from preblock.tasks.hardware import best_device
from preblock.tasks.inference import build
from preblock.tasks.probe import ProbeTask
from preblock.tasks.task import FoldData
from preblock.tracking import Run
from preblock.training.scoring import score_fold
from preblock.training.settings import build_task


@dataclass(frozen=True)
class Fitted:
    network: nn.Module
    lineage: Lineage
    fit: fitting.Fit | None  # None for a probe
    selected: bool  # whether validation chose the epoch


@dataclass
class FoldTrainer:
    config: Config
    examples: Examples
    windows: Windows
    work: Path
    log: Callable[..., None]
    baseline: Run | None = None
    init_from: Run | None = None
    fitted: list[Fitted] = field(default_factory=list)

    def run(self) -> tuple[pd.DataFrame, dict[str, Checkpoint]]:
        """The predictions table, and the checkpoints by name."""
        tables, checkpoints = [], {}
        for fold in self.examples.folds:
            fitted = self.fit(fold)
            table = score_fold(
                fitted.network, self.config["model"], self.examples, self.windows, fold
            )
            checkpoint = self._checkpoint(fitted, table[table["part"] == "val"])
            tables.append(predictions.calibrated(table, checkpoint.calibration))
            checkpoints[fold.name] = checkpoint
        pooled = pd.concat(tables, ignore_index=True)
        if len(tables) == 1:
            return pooled, {artifacts.MODEL: checkpoint}
        last = self._checkpoint(self.fit_on_all(), pooled[pooled["part"] == "test"])
        return pooled, checkpoints | {artifacts.MODEL: last}

    def fit_on_all(self) -> Fitted:
        """With nothing left to validate on, train as long as the folds did."""
        epochs = [each.fit.epochs for each in self.fitted if each.fit]
        everything = Fold(artifacts.MODEL, list(self.examples.clips["episode"].unique()), [], [])
        return self.fit(everything, median_high(epochs) if epochs else None)

    def fit(self, fold: Fold, epochs: int | None = None) -> Fitted:
        config, rows = self.config, self.examples.rows
        device = best_device(config["trainer"]["accelerator"])
        torch.manual_seed(config["seed"])
        network, baseline = build(config["model"]["network"]), None
        train, val = rows(fold.train), rows(fold.val)
        lineage = Lineage.of(self.examples.corpus, train)
        if self.init_from:
            start = starting_point(self.init_from, config, self.examples, fold)
            network.load_state_dict(start.weights)
            lineage |= start.lineage
        if self.baseline:
            teacher = artifacts.checkpoint(self.baseline, fold.name)
            baseline, lineage = teacher.network().to(device), lineage | teacher.lineage
        say(f"{fold.name}: {len(train):,} training clips, {len(val):,} validation clips")
        data = FoldData(self.windows, train, val, baseline)
        task = build_task(config, network)
        if isinstance(task, ProbeTask):
            task.fit(data)
            self.fitted.append(Fitted(network, lineage, None, False))
        else:
            patience = self._patience(val[task.target])
            several = len(self.examples.folds) > 1 and fold.name != artifacts.MODEL
            log = partial(self.log, prefix=f"{fold.name}/" if several else "")
            module = task.data_module(data, config["batch_size"], config["seed"])
            fit = fitting.fit(
                task, module, config["trainer"], self.work / fold.name, log, patience, epochs
            )
            self.fitted.append(Fitted(network.to(device), lineage, fit, patience is not None))
        return self.fitted[-1]

    def metrics(self) -> dict[str, float]:
        fits = [each.fit for each in self.fitted if each.fit]
        if not fits:
            return {}
        return {
            "train/clips_per_s": fmean(fit.clips_per_s for fit in fits),
            "train/kept_epoch": fits[-1].epochs,
        }

    def _patience(self, val_labels: pd.Series) -> int | None:
        stopping, positives = self.config["stopping"], int(val_labels.sum())
        if val_labels.empty:
            return None
        if positives < stopping["min_positive_pairs"]:
            say(
                f"  {positives} positive validation pairs are too few to choose an epoch by "
                f"(under {stopping['min_positive_pairs']}): training the full schedule and "
                "keeping the last checkpoint"
            )
            return None
        return stopping["patience"]

    def _checkpoint(self, fitted: Fitted, held_out: pd.DataFrame) -> Checkpoint:
        weights = {name: each.cpu() for name, each in fitted.network.state_dict().items()}
        return Checkpoint(
            self.config["model"], weights, fitted.lineage, *predictions.fit_calibration(held_out)
        )


def starting_point(source: Run, config: Config, examples: Examples, fold: Fold) -> Checkpoint:
    """The weights that `init_from` names, if they fit and have heard none of the held-out clips."""
    start = artifacts.checkpoint(source, fold.name)
    if any(start.model[part] != config["model"][part] for part in ("front_end", "network")):
        raise PreblockError(
            f"init_from: {source.name} has another kind of model than this experiment"
        )
    if heard := start.lineage.has_heard(examples.rows(fold.val + fold.test)).sum():
        raise PreblockError(
            f"init_from: {source.name} trained on {heard} of this run's validation and test "
            "clips; use the split and split.seed that it used"
        )
    return start
