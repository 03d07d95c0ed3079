"""Drive Lightning for one fit: stopping, checkpoints, resuming and curves."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping
from lightning.pytorch.plugins.io import TorchCheckpointIO

from preblock.console import say
from preblock.data.row_module import RoundsDataModule, RowDataModule
from preblock.tasks.checkpoint import save_tensors
from preblock.tasks.hardware import best_device, best_precision
from preblock.tasks.learner import Learner

LogMetrics = Callable[[Mapping[str, float], int], None]
LAST_CHECKPOINT = "last.ckpt"


@dataclass(frozen=True)
class Fit:
    epochs: int  # of the weights that were kept
    clips_per_s: float


class AtomicCheckpoints(TorchCheckpointIO):
    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        save_tensors(checkpoint, Path(path))


class Keeper(Callback):
    """After each epoch, log its curves and save all that resuming needs, in one file.

    The weights to keep are part of that file, so a kill cannot part them from their score.
    """

    def __init__(self, path: Path, monitor: str | None, last_epoch: int, log: LogMetrics) -> None:
        self.path, self.monitor, self.last_epoch, self.log_metrics = path, monitor, last_epoch, log
        self.state: dict[str, Any] = {"best": -1.0, "clips": 0, "seconds": 0.0, "done": False}
        self._tick_s = 0.0

    def state_dict(self) -> dict[str, Any]:
        return self.state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.state = state_dict

    def on_train_epoch_start(self, trainer: Trainer, task: LightningModule) -> None:
        self._tick_s = time.perf_counter()

    def on_train_batch_end(
        self, trainer: Trainer, task: LightningModule, loss: Any, batch: Any, index: int
    ) -> None:
        float(loss["loss"])  # waits for an accelerator to finish the step
        now_s = time.perf_counter()
        self.state["clips"] += len(batch["features"]) * trainer.world_size
        self.state["seconds"] += now_s - self._tick_s
        self._tick_s = now_s

    def on_train_epoch_end(self, trainer: Trainer, task: Any) -> None:
        epoch = trainer.current_epoch + 1
        curves = {name: float(value) for name, value in trainer.callback_metrics.items()}
        score = curves[self.monitor] if self.monitor else float(epoch)
        if score > self.state["best"]:
            weights = {name: each.cpu().clone() for name, each in task.network.state_dict().items()}
            self.state |= {"best": score, "epochs": epoch, "weights": weights}
        trainer.should_stop |= epoch >= self.last_epoch
        self.state["done"] = trainer.should_stop
        if trainer.is_global_zero:
            self.log_metrics(curves, epoch)
            shown = {name: value for name, value in curves.items() if "target" not in name}
            unit = "round" if isinstance(trainer.datamodule, RoundsDataModule) else "epoch"  # type: ignore[attr-defined]
            line = "  ".join(f"{name} {value:.3f}" for name, value in sorted(shown.items()))
            say(f"  {unit} {epoch:>2}/{self.last_epoch}  {line}")
        trainer.save_checkpoint(self.path, weights_only=False)


def fit(
    task: Learner,
    data: RowDataModule,
    options: dict[str, Any],
    folder: Path,
    log: LogMetrics,
    patience: int | None = None,
    epochs: int | None = None,
) -> Fit:
    """Train, or go on from what `folder` holds, and leave the weights to keep in the task.

    With `patience` those are the best on validation; without it, the last. `epochs` ends the
    schedule early without changing its shape.
    """
    path = folder / LAST_CHECKPOINT

    def saved() -> dict[str, Any]:
        return torch.load(path, "cpu", weights_only=True)["callbacks"][Keeper.__qualname__]

    if not (path.exists() and saved()["done"]):
        monitor = task.monitor if patience else None
        callbacks: list[Callback] = [Keeper(path, monitor, epochs or options["max_epochs"], log)]
        if patience:
            stop = EarlyStopping(
                task.monitor, 0, patience, mode="max", check_on_train_epoch_end=True
            )
            callbacks.insert(0, stop)
        trainer = make_trainer(options, callbacks, validate=len(data.val.numbers) > 0)
        trainer.fit(task, data, ckpt_path=path if path.exists() else None, weights_only=True)
    state = saved()
    task.network.load_state_dict(state["weights"])
    return Fit(state["epochs"], state["clips"] / state["seconds"])


def make_trainer(options: dict[str, Any], callbacks: list[Callback], validate: bool) -> Trainer:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    options = dict(options)
    device = best_device(options["accelerator"])
    if options["precision"] == "auto":
        options["precision"] = best_precision(device)
    if options["strategy"] in ("auto", "ddp") and options["devices"] != 1:
        # Plain "ddp" would run the whole command again in each process; this runs only the fit.
        options["strategy"] = "ddp" if launched_rank() is not None else "ddp_spawn"
    fixed: dict[str, Any] = {
        "deterministic": "warn" if device.type == "cuda" else None,
        "limit_val_batches": None if validate else 0,
        "num_sanity_val_steps": 0,
        "use_distributed_sampler": False,
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    return Trainer(callbacks=callbacks, plugins=[AtomicCheckpoints()], **(fixed | options))


def launched_rank() -> int | None:
    """This process's rank, if torchrun or Slurm started several of it."""
    for rank, size in (("RANK", "WORLD_SIZE"), ("SLURM_PROCID", "SLURM_NTASKS")):
        if rank in os.environ and int(os.environ.get(size, 1)) > 1:
            return int(os.environ[rank])
    return None
