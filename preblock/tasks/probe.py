"""Class-balanced logistic regression on frozen features."""

import torch
from sklearn.linear_model import LogisticRegression

from preblock.labels import HEADS
from preblock.models.linear import LinearProbe
from preblock.tasks.task import FoldData, Task


class ProbeTask(Task):
    network: LinearProbe

    def __init__(self, network: LinearProbe, inverse_penalty: float = 1.0) -> None:
        self.network, self.inverse_penalty = network, inverse_penalty

    @torch.no_grad()
    def fit(self, fold: FoldData) -> None:
        """The fit is copied into the network, so it is stored and scored as any other is."""
        features = torch.from_numpy(fold.windows[fold.train.index.to_numpy()][:, -1]).float()
        self.network.standardise.fit(features)
        scaled = self.network.standardise(features).numpy()
        for index, head in enumerate(HEADS):
            labels = fold.train[head]
            model = LogisticRegression(
                C=self.inverse_penalty, class_weight="balanced", max_iter=2000
            )
            model.fit(scaled[labels.notna()], labels.dropna())
            self.network.heads.weight[index] = torch.from_numpy(model.coef_[0])
            self.network.heads.bias[index] = float(model.intercept_[0])
