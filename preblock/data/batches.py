"""Numbered examples in batches, in an order that a resumed run repeats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from lightning import Trainer
from torch.utils.data import Dataset, Sampler

from preblock.data.features import Windows

Batch = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Examples(Dataset[Batch]):
    """Indexed by a whole batch of numbers, since one gather is faster than a collation."""

    numbers: np.ndarray
    gather: Callable[[np.ndarray], Batch]  # numbers -> their "features" and labels
    weights: np.ndarray | None = None  # to draw examples by, with replacement
    per_epoch: int | None = None  # at most

    @classmethod
    def of_clips(
        cls, windows: Windows, labels: pd.DataFrame, weights: np.ndarray | None = None
    ) -> Examples:
        """`labels` has a column for each label, and is indexed by row of `windows`."""
        return cls(labels.index.to_numpy(), partial(_gather_clips, windows, labels), weights)

    def __getitem__(self, numbers: np.ndarray) -> Batch:
        return self.gather(numbers)


@dataclass
class TrainingBatches(Sampler[np.ndarray]):
    """One process's batches of the epoch that the trainer is in."""

    trainer: Trainer
    examples: Examples
    batch_size: int
    seed: int

    unit: ClassVar[str] = "epoch"

    def __len__(self) -> int:
        return len(self.plan())

    def __iter__(self) -> Iterator[np.ndarray]:
        yield from self.plan()

    def plan(self) -> list[np.ndarray]:
        return self.epoch(self.epochs_done)

    def count(self, epochs: int) -> int:
        """How many of Lightning's epochs it takes to go through the examples so many times."""
        return epochs

    @property
    def epochs_done(self) -> int:
        # On resuming, workers start to fetch before `current_epoch` is brought up to date.
        return self.trainer.fit_loop.epoch_progress.current.processed  # type: ignore[attr-defined]

    def epoch(self, number: int) -> list[np.ndarray]:
        rng, examples = np.random.default_rng([self.seed, number]), self.examples
        rows, weights = examples.numbers, examples.weights
        if weights is None:
            rows = rng.permutation(rows)[: examples.per_epoch]
        else:
            rows = rng.choice(rows, len(rows[: examples.per_epoch]), p=weights / weights.sum())
        processes = self.trainer.world_size
        share = rows[self.trainer.global_rank :: processes][: len(rows) // processes]
        batches = in_batches(share, self.batch_size)
        # A last batch of a few clips would leave batch norm's statistics noisy for validation.
        return [batches[0], *(rest for rest in batches[1:] if len(rest) >= self.batch_size / 4)]


@dataclass
class Rounds(TrainingBatches):
    """Lightning's epoch becomes a round of `steps`, so that it validates and saves that often."""

    steps: int
    epochs: int

    unit: ClassVar[str] = "round"

    def count(self, epochs: int) -> int:
        return -(-epochs * len(self.epoch(0)) // self.steps)

    def plan(self) -> list[np.ndarray]:
        epoch, first = divmod(self.epochs_done * self.steps, len(self.epoch(0)))
        batches = self.epoch(epoch)[first:]
        while len(batches) < self.steps and (epoch := epoch + 1) < self.epochs:
            batches += self.epoch(epoch)
        return batches[: self.steps]


def in_batches(numbers: np.ndarray, size: int) -> list[np.ndarray]:
    return [numbers[first : first + size] for first in range(0, len(numbers), size)]


def padded(arrays: list[np.ndarray], value: float = 0) -> torch.Tensor:
    tensors = [torch.tensor(each) for each in arrays]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)


def _gather_clips(windows: Windows, labels: pd.DataFrame, rows: np.ndarray) -> Batch:
    labels = labels.loc[rows]
    batch = {name: torch.tensor(labels[name].to_numpy(np.float32)) for name in labels}
    return batch | {"features": torch.from_numpy(windows[rows]).float()}
