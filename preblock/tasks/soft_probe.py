"""Logistic regression on a frozen encoder, with the annotators' vote shares as labels."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from preblock.tasks.augmented import AugmentedTask
from preblock.tasks.prediction import predict_clips
from preblock.tasks.task import Fold

MAX_STEPS = 200


class SoftProbeTask(AugmentedTask):
    """The penalty pulls toward the starting weights, so a few clips adjust a trained model."""

    penalty: float
    deviation_penalty: float

    def learn(self, network: Any, fold: Fold) -> None:
        tables, pooled = [], []
        for table, windows in self.training_sets(fold):
            tables.append(table)
            pooled.append(
                predict_clips(network, windows, table.index, self.accelerator, network.pool)
            )
        labels = torch.tensor(pd.concat(tables).to_numpy(np.float32))
        if not network.heads.weight.any():
            network.standardise.fit(torch.from_numpy(pooled[0]))
        features = network.standardise(torch.from_numpy(np.concatenate(pooled)))
        start, known = network.heads.weight.detach().clone(), (~labels.isnan()).float()
        known *= torch.tensor([head in self.heads for head in self.learns])
        # In these units the penalty is the same in every direction, and L-BFGS needs few steps.
        penalties = torch.tensor([self.penalty, self.deviation_penalty], dtype=torch.float32)
        unit = penalties.repeat_interleave(start.shape[1] // 2).rsqrt()
        step = torch.zeros_like(start, requires_grad=True)
        offset = torch.zeros(len(start), requires_grad=True)
        at_start, scaled = network.heads(features).detach(), features * unit
        optimizer = torch.optim.LBFGS([step, offset], 1, MAX_STEPS, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            logits = at_start + scaled @ step.T + offset
            fit = binary_cross_entropy_with_logits(
                logits, labels.nan_to_num(), known, reduction="sum"
            )
            (total := fit + step.square().sum() / 2).backward()
            return total

        optimizer.step(loss)
        with torch.no_grad():
            network.heads.weight.add_(step * unit)
            network.heads.bias.add_(offset)
