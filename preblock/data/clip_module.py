"""Batches of cached clip features for Lightning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from lightning import LightningDataModule

from preblock.data.features import Windows

Batch = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Batches:
    """Whole batches straight from the cache: one gather is faster than any worker pool."""

    windows: Windows
    labels: pd.DataFrame
    plan: Callable[[], list[np.ndarray]]  # the row numbers of each batch

    def __len__(self) -> int:
        return len(self.plan())

    def __iter__(self) -> Iterator[Batch]:
        for rows in self.plan():
            labels = self.labels.loc[rows]
            batch = {name: torch.tensor(labels[name].to_numpy(np.float32)) for name in labels}
            yield batch | {"features": torch.from_numpy(self.windows[rows]).float()}


class ClipDataModule(LightningDataModule):
    """One fold. `train` and `val` hold a column for each label, indexed by row of `windows`."""

    def __init__(
        self,
        windows: Windows,
        train: pd.DataFrame,
        val: pd.DataFrame,
        batch_size: int,
        seed: int,
        sampling_weights: np.ndarray | None = None,
    ) -> None:
        super().__init__()
        self.windows, self.train, self.val = windows, train, val
        self.batch_size, self.seed, self.sampling_weights = batch_size, seed, sampling_weights

    def train_dataloader(self) -> Batches:
        return Batches(self.windows, self.train, self._shuffled)

    def val_dataloader(self) -> Batches:
        """Every process validates on every row, so none is counted twice or left out."""
        rows = self.val.index.to_numpy()
        return Batches(self.windows, self.val, lambda: in_batches(rows, self.batch_size))

    def _shuffled(self) -> list[np.ndarray]:
        """The order depends on the seed and the epoch alone, so a resumed run repeats it."""
        assert self.trainer is not None
        rng = np.random.default_rng([self.seed, self.trainer.current_epoch])
        rows, weights = self.train.index.to_numpy(), self.sampling_weights
        if weights is None:
            rows = rng.permutation(rows)
        else:
            rows = rng.choice(rows, len(rows), p=weights / weights.sum())
        processes = self.trainer.world_size
        share = rows[self.trainer.global_rank :: processes][: len(rows) // processes]
        batches = in_batches(share, self.batch_size)
        # A last batch of a few clips would leave batch norm's statistics noisy for validation.
        return [batches[0], *(rest for rest in batches[1:] if len(rest) >= self.batch_size / 4)]


def in_batches(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]
