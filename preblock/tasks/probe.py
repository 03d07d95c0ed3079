"""Class-balanced logistic regression on frozen features."""

from typing import Any

import torch
from sklearn.linear_model import LogisticRegression

from preblock.errors import PreblockError
from preblock.labels import HEADS
from preblock.models.linear import LinearProbe
from preblock.tasks.clips import ClipTask
from preblock.tasks.task import Fold


class ProbeTask(ClipTask):
    inverse_penalty: float = 1.0

    @torch.no_grad()
    def learn(self, network: Any, fold: Fold) -> None:
        """The fit is copied into the network, so it is stored and scored as any other is."""
        if not isinstance(network, LinearProbe) or self.model["clips"] > 1:
            raise PreblockError("task=probe needs a linear model of one clip, as model=prosody is")
        rows = fold.train.clips
        features = torch.from_numpy(self.windows[rows.index.to_numpy()][:, -1]).float()
        network.standardise.fit(features)
        scaled = network.standardise(features).numpy()
        for head in self.heads:
            fit = LogisticRegression(
                alpha=1 / self.inverse_penalty, class_weight="balanced", max_iter=2000
            )
            fit.fit(scaled[rows[head].notna()], rows[head].dropna())
            network.heads.weight[HEADS.index(head)] = torch.from_numpy(fit.coef_[0])
            network.heads.bias[HEADS.index(head)] = float(fit.intercept_[0])
