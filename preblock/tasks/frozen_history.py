"""Train a fusion of several clips on top of the frozen baseline."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from preblock.data.clip_module import ClipDataModule
from preblock.data.features import Windows
from preblock.models.history_gru import HistoryGru
from preblock.tasks.inference import run_network
from preblock.tasks.task import FoldData
from preblock.tasks.two_head import TwoHeadTask


class FrozenHistoryTask(TwoHeadTask):
    """Each clip is embedded once, before the first epoch, and so is not augmented."""

    needs_baseline = True
    network: HistoryGru

    def data_module(self, fold: FoldData, batch_size: int, seed: int) -> ClipDataModule:
        assert fold.baseline is not None
        encoder = self.network.encoder
        encoder.load_state_dict(fold.baseline.state_dict())
        clips = np.arange(len(fold.windows.distinct()))
        one_each = Windows(fold.windows.features, clips[:, None])
        embedded = Windows(run_network(encoder, one_each, clips, encoder.embed), fold.windows.index)
        self.network.standardise.fit(torch.from_numpy(embedded[fold.train.index.to_numpy()][:, -1]))
        return super().data_module(replace(fold, windows=embedded), batch_size, seed)

    def forward(self, features: Tensor) -> Tensor:
        return self.network.fuse(features).float()
