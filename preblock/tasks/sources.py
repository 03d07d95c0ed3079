"""The speech that changed copies are made from, and their features."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import torch

from preblock.data.copies import SOFT_LABELS, copies
from preblock.data.features import Windows
from preblock.tasks.inference import span_windows

Plan = Mapping[str, Mapping[str, float]]  # "clips" and "read_speech" -> change -> copies a clip


@dataclass(frozen=True)
class Sources:
    clips: pd.DataFrame  # of every fold, so that all folds share one cache
    read_speech: pd.DataFrame | None  # unlabelled, and tested in no fold
    front_end: dict[str, Any]
    device: torch.device

    def training_sets(
        self, train: pd.DataFrame, plan: Plan, front_end: dict[str, Any] | None = None
    ) -> Iterator[tuple[pd.DataFrame, Windows]]:
        """Soft labels and features: of `train`, then of each kind of copy.

        A table's index is the row number in its windows. Held-out episodes are in none of them.
        """
        tables = [(each, True) for each in (self.clips, *copies(self.clips, plan["clips"]))]
        if self.read_speech is not None:
            tables += [(each, False) for each in copies(self.read_speech, plan["read_speech"])]
        for table, from_corpus in tables:
            table = table.reset_index(drop=True)
            chosen = table[table["episode"].isin(train["episode"])] if from_corpus else table
            if len(chosen):
                windows = span_windows(table["span"], front_end or self.front_end, self.device)
                yield chosen[SOFT_LABELS], windows
