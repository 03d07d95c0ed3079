"""Drive Lightning for one fit: stopping, checkpoints and resuming."""

import logging
import os
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.plugins.io import TorchCheckpointIO

from preblock.console import say
from preblock.data.module import CorpusDataModule
from preblock.hardware import best_device, best_precision
from preblock.tasks.checkpoint import save_tensors

LAST, BEST = "last.ckpt", "best.ckpt"


@dataclass(frozen=True)
class Fit:
    """A finished fit, and the weights that it keeps."""

    weights: dict[str, torch.Tensor]
    epochs: int
    is_best: bool  # whether validation chose them
    clips_per_s: float

    @classmethod
    def read(cls, folder: Path) -> Fit | None:
        if not (folder / LAST).exists() or not (last := _load(folder / LAST))["done"]:
            return None
        is_best, speed = (folder / BEST).exists(), last["callbacks"][Progress.__qualname__]
        kept = _load(folder / BEST) if is_best else last
        return cls(
            kept["state_dict"], kept["epoch"] + 1, is_best, speed["clips"] / speed["seconds"]
        )


class Progress(Callback):
    """Print each epoch's curves, time its steps, and end after `last_epoch`."""

    def __init__(self, last_epoch: int, unit: str) -> None:
        self.last_epoch, self.unit = last_epoch, unit
        self.speed, self.began_s = {"clips": 0.0, "seconds": 0.0}, 0.0

    def state_dict(self) -> dict[str, Any]:
        return self.speed

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.speed = state_dict

    def on_train_epoch_start(self, trainer: Trainer, task: LightningModule) -> None:
        self.began_s = time.perf_counter()

    def on_train_batch_end(
        self, trainer: Trainer, task: LightningModule, loss: Any, batch: Any, index: int
    ) -> None:
        self.speed["clips"] += len(batch["features"]) * trainer.world_size
        if trainer.is_last_batch:
            float(loss["loss"])  # waits for an accelerator, once an epoch
            self.speed["seconds"] += time.perf_counter() - self.began_s

    def on_train_epoch_end(self, trainer: Trainer, task: LightningModule) -> None:
        epoch, curves = trainer.current_epoch + 1, sorted(trainer.callback_metrics.items())
        trainer.should_stop |= epoch >= self.last_epoch
        if trainer.is_global_zero:
            shown = [f"{k} {v:.3f}" for k, v in curves if "/" in k and "target" not in k]
            say(f"  {self.unit} {epoch:>2}/{self.last_epoch}  {'  '.join(shown)}")

    def on_save_checkpoint(self, trainer: Trainer, task: LightningModule, saved: Any) -> None:
        saved["done"] = trainer.should_stop  # resumed, Lightning would train one more epoch


class BestCheckpoint(ModelCheckpoint):
    """Lightning's own forgets its best score once the store has moved."""

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        path, score = str(Path(str(self.dirpath), BEST)), state_dict["best_model_score"]
        here = {"dirpath": self.dirpath, "best_k_models": {path: score}}
        here |= {"best_model_path": path, "kth_best_model_path": path}
        super().load_state_dict(state_dict | here)


class AtomicCheckpoints(TorchCheckpointIO):
    """Lightning's own drafts in the system's temporary folder, from where a move is a copy."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        save_tensors(checkpoint, Path(path))


def fit(
    task: LightningModule,
    data: CorpusDataModule,
    options: dict[str, Any],
    folder: Path,
    logger: Logger | None,
    monitor: str | None = None,
    patience: int = 0,
    epochs: int | None = None,
) -> None:
    """Train, or go on from what `folder` holds, and leave the weights to keep in the task.

    With `monitor` those are the best on validation; without it, the last. `epochs` ends the
    schedule early without changing its shape.
    """
    if not Fit.read(folder):
        saving: Any = {"save_on_train_epoch_end": True, "enable_version_counter": False}
        callbacks: list[Callback] = []
        if monitor:
            callbacks += [
                EarlyStopping(monitor, 0, patience, mode="max", check_on_train_epoch_end=True),
                BestCheckpoint(
                    folder, "best", monitor, mode="max", save_weights_only=True, **saving
                ),
            ]
        callbacks.append(ModelCheckpoint(folder, "last", **saving))
        ours = {
            "callbacks": callbacks,
            "logger": logger or False,
            "enable_checkpointing": True,
            "limit_val_batches": None if data.val else 0,
        }
        trainer = quiet_trainer(**ours | _for_this_machine(options))
        batches = data.sampler(trainer)
        trainer.fit_loop.max_epochs = count = batches.count(options["max_epochs"])
        trainer.callbacks.insert(0, Progress(epochs or count, batches.unit))  # type: ignore[attr-defined]
        last = folder / LAST
        trainer.fit(
            task.train(), data, ckpt_path=last if last.exists() else None, weights_only=True
        )
    if not (found := Fit.read(folder)):
        raise KeyboardInterrupt  # as when `trainer.max_time` runs out: the same command goes on
    task.load_state_dict(found.weights)


def quiet_trainer(**options: Any) -> Trainer:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    plugins: list[Any] = [AtomicCheckpoints()]
    if launched_rank() is None or "strategy" not in options:
        # Else Lightning takes any Slurm job for its launcher, and each process for rank 0.
        plugins.append(LightningEnvironment())
    defaults: dict[str, Any] = {
        "num_sanity_val_steps": 0,
        "use_distributed_sampler": False,
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    return Trainer(plugins=plugins, **defaults | options)


def launched_rank() -> int | None:
    """This process's rank, if torchrun or Slurm started several of it."""
    for rank, size in (("RANK", "WORLD_SIZE"), ("SLURM_PROCID", "SLURM_NTASKS")):
        if rank in os.environ and int(os.environ.get(size, 1)) > 1:
            return int(os.environ[rank])
    return None


def _for_this_machine(options: dict[str, Any]) -> dict[str, Any]:
    device = best_device(options["accelerator"])
    options = {"deterministic": "warn" if device.type == "cuda" else None} | options
    if options["precision"] == "auto":
        options["precision"] = best_precision(device)
    if options["strategy"] in ("auto", "ddp") and launched_rank() is not None:
        options["strategy"] = "ddp"
    elif options["strategy"] in ("auto", "ddp"):
        # Plain "ddp" would run the whole command again in each process; this runs only the fit.
        options["strategy"] = "auto" if options["devices"] == 1 else "ddp_spawn"
    return options


def _load(path: Path) -> dict[str, Any]:
    return torch.load(path, "cpu", weights_only=True)
