"""The predictions table: where every experiment ends and every metric starts.

It has a row for each validation and test clip of each fold; docs/formats.md lists the columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from preblock.labels import TYPED_HEADS, TYPES, UPCOMING
from preblock.metrics import auc, calibration
from preblock.metrics.estimate import Estimate

LABEL_COLUMNS = ["clip", "show", "episode", "speaker", "group", "start", "stop", "event", *TYPES]
PAIR_COLUMNS = [
    "target",
    "target_start",
    "target_stop",
    "target_position",
    "gap_s",
    "preblock",
    *UPCOMING,
]
TAIL_MASKS_MS = (128, 256, 512, 1024)

ByHead = dict[str, dict[str, float]]


def score_column(head: str, tail_mask_ms: int = 0) -> str:
    return f"{head}_score{tail_suffix(tail_mask_ms)}"


def tail_suffix(mask_ms: int) -> str:
    return f"_tail_{mask_ms}ms" if mask_ms else ""


def logit_columns(logits: np.ndarray, suffix: str = "") -> dict[str, np.ndarray]:
    """A network's outputs, (rows, heads), by column name."""
    return {
        f"{head}_logit{suffix}": each for head, each in zip(TYPED_HEADS, logits.T, strict=False)
    }


def fit_calibration(held_out: pd.DataFrame) -> tuple[ByHead, ByHead]:
    """Platt parameters and event thresholds for each head that has labels."""
    platt, thresholds = {}, {}
    for head in TYPED_HEADS:
        if f"{head}_logit" not in held_out or not (held_out[head] == 0).any():
            continue
        logits = held_out[f"{head}_logit"]
        platt[head] = calibration.fit_platt(held_out[head], logits)
        scores = calibration.apply_platt(logits, platt[head])
        thresholds[head] = calibration.event_thresholds(held_out[head], scores)
    return platt, thresholds


def calibrated(table: pd.DataFrame, platt: ByHead) -> pd.DataFrame:
    """Add a score column for every logit column."""
    scores = {
        column.replace("_logit", "_score"): calibration.apply_platt(table[column], platt[head])
        for head in platt
        for column in table
        if column.startswith(f"{head}_logit")
    }
    return table.assign(**scores)


def pooled_auc(rows: pd.DataFrame, label: str, score: str) -> Estimate:
    return auc.pooled(rows[label], rows[score], rows["group"])


def by_clip_auc(rows: pd.DataFrame, label: str, score: str) -> Estimate:
    """The paper's interval. It treats clips as independent, so it is too narrow."""
    return auc.pooled(rows[label], rows[score])


def within_episode_auc(rows: pd.DataFrame, label: str, score: str) -> Estimate:
    return auc.within(rows[label], rows[score], rows["episode"], rows["group"])


def within_speaker_auc(rows: pd.DataFrame, label: str, score: str) -> Estimate:
    """Comparisons share an episode and a speaker. Undefined where no speaker is named."""
    rows = rows[rows["speaker"].notna()]
    stratum = rows.groupby(["episode", "speaker"]).ngroup()
    return auc.within(rows[label], rows[score], stratum, rows["group"])


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    labels: pd.DataFrame  # every label row of the corpus, for the label-only baselines

    @cached_property
    def test(self) -> pd.DataFrame:
        return self.table[self.table["part"] == "test"].sort_values("row", ignore_index=True)

    @cached_property
    def val(self) -> pd.DataFrame:
        return self.table[self.table["part"] == "val"]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The test rows that have a target."""
        return self.test[self.test["preblock"].notna()]
