"""Batches of cached clip features for Lightning."""

from functools import partial

import numpy as np
import pandas as pd
import torch

from preblock.data.features import Windows
from preblock.data.row_module import Batch, RowDataModule, Rows


class ClipDataModule(RowDataModule):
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
        super().__init__(
            Rows(train.index.to_numpy(), partial(_gather, windows, train), sampling_weights),
            Rows(val.index.to_numpy(), partial(_gather, windows, val)),
            batch_size,
            seed,
        )


def _gather(windows: Windows, labels: pd.DataFrame, rows: np.ndarray) -> Batch:
    labels = labels.loc[rows]
    batch = {name: torch.tensor(labels[name].to_numpy(np.float32)) for name in labels}
    return batch | {"features": torch.from_numpy(windows[rows]).float()}
