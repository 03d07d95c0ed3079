"""What every task, Lightning or scikit-learn, is given and must offer."""

from dataclasses import dataclass

import pandas as pd
from torch import nn

from preblock.data.features import Windows
from preblock.tasks.sources import Sources


@dataclass(frozen=True)
class FoldData:
    """One fold's rows. Their index is the row number in `windows` and in the clips table."""

    windows: Windows
    train: pd.DataFrame
    val: pd.DataFrame  # empty in the last fit on all folds
    baseline: nn.Module | None = None  # trained on the same fold, for a task that needs it
    sources: Sources | None = None  # for a task that trains on changed copies
    first_teacher: nn.Module | None = None  # where a teacher starts, when a student is tuned
    tuning: bool = False  # whether the network starts from trained weights


class Task:
    shared_settings: tuple[str, ...] = ()  # top-level config groups that it is built with
    plain_settings: tuple[str, ...] = ()  # those that it is given unbuilt
    needs_baseline = False
    needs_target_audio = False
    target = "preblock"  # the label that the preblock head learns
    network: nn.Module
