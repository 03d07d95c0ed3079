"""Train a fusion of several clips on top of the frozen baseline."""

from dataclasses import field

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from preblock.data.batches import Examples
from preblock.data.features import Windows
from preblock.models.history_gru import HistoryGru
from preblock.tasks.prediction import predict_clips
from preblock.tasks.task import Config, Fold
from preblock.tasks.two_head import BASELINE, TwoHeadTask


class FrozenHistoryTask(TwoHeadTask):
    """Each clip is embedded once, before the first epoch. Only the baseline is augmented."""

    network: HistoryGru = field(init=False)

    def prerequisites(self) -> dict[str, Config]:
        return self.baseline_settings()

    def examples(self, fold: Fold, windows: Windows) -> tuple[Examples, Examples]:
        encoder, clips = self.network.encoder, np.arange(windows.index.max() + 1)
        encoder.load_state_dict(fold.parents[BASELINE].weights)
        one_each = Windows(windows.features, clips[:, None])
        vectors = predict_clips(encoder, one_each, pd.Index(clips), self.accelerator, encoder.embed)
        embedded = Windows(vectors, windows.index)
        inputs = embedded[fold.train.clips.index.to_numpy()][:, -1]
        self.network.standardise.fit(torch.from_numpy(inputs))
        return super().examples(fold, embedded)

    def forward(self, features: Tensor) -> Tensor:
        return self.network.fuse(features).float()
