"""Batches of numbered rows for Lightning, in an order that a resumed run repeats."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from lightning import LightningDataModule

Batch = dict[str, torch.Tensor]
Gather = Callable[[np.ndarray], Batch]  # row numbers -> their "features" and labels


@dataclass(frozen=True)
class Rows:
    numbers: np.ndarray
    gather: Gather
    weights: np.ndarray | None = None  # to draw rows by, with replacement


@dataclass(frozen=True)
class Batches:
    """Whole batches straight from the cache: one gather is faster than any worker pool."""

    gather: Gather
    plan: Callable[[], list[np.ndarray]]  # the row numbers of each batch

    def __len__(self) -> int:
        return len(self.plan())

    def __iter__(self) -> Iterator[Batch]:
        # Lazily: on resuming, Lightning makes the iterator before it restores the epoch.
        yield from map(self.gather, self.plan())


class RowDataModule(LightningDataModule):
    def __init__(
        self,
        train: Rows,
        val: Rows | None,
        batch_size: int,
        seed: int,
        per_epoch: int | None = None,
    ) -> None:
        """With `per_epoch`, an epoch takes at most that many of the training rows."""
        super().__init__()
        self.train, self.val = train, val or Rows(np.arange(0), train.gather)
        self.batch_size, self.seed, self.per_epoch = batch_size, seed, per_epoch

    def train_dataloader(self) -> Batches:
        return Batches(self.train.gather, self._plan)

    def val_dataloader(self) -> Batches:
        """Every process validates on every row, so none is counted twice or left out."""
        return Batches(self.val.gather, lambda: in_batches(self.val.numbers, self.batch_size))

    def _plan(self) -> list[np.ndarray]:
        assert self.trainer is not None
        return self._epoch(self.trainer.current_epoch)

    def _epoch(self, number: int) -> list[np.ndarray]:
        assert self.trainer is not None
        rng = np.random.default_rng([self.seed, number])
        rows, weights = self.train.numbers, self.train.weights
        if weights is None:
            rows = rng.permutation(rows)[: self.per_epoch]
        else:
            rows = rng.choice(rows, len(rows[: self.per_epoch]), p=weights / weights.sum())
        processes = self.trainer.world_size
        share = rows[self.trainer.global_rank :: processes][: len(rows) // processes]
        batches = in_batches(share, self.batch_size)
        # A last batch of a few clips would leave batch norm's statistics noisy for validation.
        return [batches[0], *(rest for rest in batches[1:] if len(rest) >= self.batch_size / 4)]


class RoundsDataModule(RowDataModule):
    """Lightning's epoch becomes a round of `steps`, so that it validates and saves that often."""

    def __init__(
        self, train: Rows, val: Rows, batch_size: int, seed: int, steps: int, epochs: int
    ) -> None:
        super().__init__(train, val, batch_size, seed)
        self.steps, self.epochs = steps, epochs

    def rounds(self, processes: int = 1) -> int:
        rows = len(self.train.numbers) // processes
        whole, rest = divmod(rows, self.batch_size)
        return -(-self.epochs * max(1, whole + (rest >= self.batch_size / 4)) // self.steps)

    def _plan(self) -> list[np.ndarray]:
        assert self.trainer is not None
        epoch, first = divmod(self.trainer.current_epoch * self.steps, len(self._epoch(0)))
        batches = self._epoch(epoch)[first:]
        while len(batches) < self.steps and (epoch := epoch + 1) < self.epochs:
            batches += self._epoch(epoch)
        return batches[: self.steps]


def in_batches(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def padded(arrays: list[np.ndarray], value: float = 0) -> torch.Tensor:
    tensors = [torch.tensor(each) for each in arrays]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)
