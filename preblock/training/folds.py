"""Fit one model for each fold, and pool what they predict."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean, median_high

import pandas as pd
import torch
from torch import nn

from preblock.console import say
from preblock.corpora import speechocean762
from preblock.data.examples import Examples, audit_some_audio
from preblock.data.features import Windows
from preblock.data.splits import Fold
from preblock.metrics import predictions, running_rate
from preblock.tasks import fitting
from preblock.tasks.checkpoint import Checkpoint, Lineage, is_causal
from preblock.tasks.hardware import best_device
from preblock.tasks.inference import build
from preblock.tasks.probe import ProbeTask
from preblock.tasks.sources import Sources
from preblock.tasks.task import FoldData
from preblock.training import artifacts, field_checks
from preblock.training.config import Config
from preblock.training.scoring import score_fold
from preblock.training.settings import build_task
from preblock.training.starting import Start
from preblock.training.store import Run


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
    start: Start | None = None
    fitted: list[Fitted] = field(default_factory=list)

    def run(self) -> tuple[pd.DataFrame, dict[str, Checkpoint]]:
        """The predictions table, and the checkpoints by name."""
        tables, checkpoints = [], {}
        for fold in self.examples.folds:
            fitted = self.fit(fold)
            table = score_fold(fitted.network, self.config, self.examples, self.windows, fold)
            held_out = table[table["part"] == "val"]
            checkpoint = checkpoints[fold.name] = self._checkpoint(fitted, held_out, fold.train)
            table = predictions.calibrated(table, checkpoint.calibration)
            rule = checkpoint.rate_rule
            tables.append(running_rate.scored(rule, table) if rule else table)
        pooled = pd.concat(tables, ignore_index=True)
        if len(tables) == 1:
            checkpoints = {}
        else:
            held_out = pooled[pooled["part"] == "test"]
            checkpoint = self._checkpoint(self.fit_on_all(), held_out, self._every_episode())
        if (read_speech := self._read_speech("test")) is not None:
            listener = field_checks.Listener(checkpoint)
            levels = list(field_checks.sensitivities(listener, held_out, read_speech))
            timing = field_checks.timing(listener)
            checkpoint = replace(checkpoint, sensitivities=levels, timing=timing)
        return pooled, checkpoints | {artifacts.MODEL: checkpoint}

    def fit_on_all(self) -> Fitted:
        """With nothing left to validate on, train as long as the folds did."""
        epochs = [each.fit.epochs for each in self.fitted if each.fit]
        everything = Fold(artifacts.MODEL, self._every_episode(), [], [])
        return self.fit(everything, median_high(epochs) if epochs else None)

    def fit(self, fold: Fold, epochs: int | None = None) -> Fitted:
        config, rows = self.config, self.examples.rows
        device = best_device(config["trainer"]["accelerator"])
        torch.manual_seed(config["seed"])
        network, baseline = build(config["model"]["network"]), None
        train, val = rows(fold.train), rows(fold.val)
        lineage = Lineage.of(self.examples.corpus, train)
        starts = self.start.checkpoints(config, fold) if self.start else {}
        if starts:
            network.load_state_dict(starts["network"].weights)
            lineage |= starts["network"].lineage
        if config.get("continue_last_fold") and fold.name == artifacts.MODEL:
            network.load_state_dict(self.fitted[-1].network.state_dict())
        if self.sources.read_speech is not None:
            lineage |= Lineage([speechocean762.NAME])
        if self.baseline:
            teacher = artifacts.checkpoint(self.baseline, fold.name)
            baseline, lineage = teacher.network().to(device), lineage | teacher.lineage
        say(f"{fold.name}: {len(train):,} training clips, {len(val):,} validation clips")
        first_teacher = starts["teacher"].network() if "teacher" in starts else None
        data = FoldData(
            self.windows, train, val, baseline, self.sources, first_teacher, bool(starts)
        )
        task = build_task(config, network)
        if config["recalibrate"]:
            self.fitted.append(Fitted(network.to(device), lineage, None, False))
        elif isinstance(task, ProbeTask):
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

    @cached_property
    def sources(self) -> Sources:
        return Sources(
            self.examples.rows(self._every_episode()),
            self._read_speech("train"),
            self.config["model"]["front_end"],
            best_device(self.config["trainer"]["accelerator"]),
        )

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
        if val_labels.empty or not stopping["patience"]:
            return None
        if positives < stopping["min_positive_pairs"]:
            say(
                f"  {positives} positive validation pairs are too few to choose an epoch by "
                f"(under {stopping['min_positive_pairs']}): training the full schedule and "
                "keeping the last checkpoint"
            )
            return None
        return stopping["patience"]

    def _every_episode(self) -> list[str]:
        return list(self.examples.clips["episode"].unique())

    def _read_speech(self, part: str) -> pd.DataFrame | None:
        if not (root := self.config.get("read_speech")):
            return None
        return audit_some_audio(speechocean762.read_unrated(root, part)).query("audio == 'ok'")

    def _checkpoint(self, fitted: Fitted, held_out: pd.DataFrame, trained: list[str]) -> Checkpoint:
        weights = {name: each.cpu() for name, each in fitted.network.state_dict().items()}
        platt, thresholds = predictions.fit_calibration(held_out)
        rule, clips = {}, self.examples.clips
        if is_causal(self.config["model"]):
            memory = running_rate.choose_memory(clips[clips["episode"].isin(trained)])
            rule = running_rate.fit(memory, predictions.calibrated(held_out, platt))
        return Checkpoint(self.config["model"], weights, fitted.lineage, platt, thresholds, rule)
