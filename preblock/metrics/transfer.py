"""How a model's scores fare on another corpus's utterances."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from preblock.metrics import auc
from preblock.metrics.estimate import Estimate
from preblock.metrics.predictions import pooled_auc

COLUMNS = {  # metric key: title, label, score
    "event_auc": ("event head", "event", "event_score"),
    "preblock_as_detector_auc": ("preblock head used as a detector", "event", "preblock_score"),
    "length_auc": ("length alone", "event", "duration_s"),
    "next_utterance_auc": ("preblock head, next utterance", "preblock", "preblock_score"),
    "next_utterance_length_auc": ("length alone, next utterance", "preblock", "duration_s"),
}
WITHIN_KEY = "next_utterance_auc_within_speaker"


@dataclass(frozen=True)
class Result:
    cohort: str
    key: str
    title: str
    by_speaker: Estimate
    by_utterance: Estimate | None


def results(table: pd.DataFrame) -> Iterator[Result]:
    """Each cohort or show stands apart. `group` is the speaker where known, else the episode."""
    for cohort, rows in table.groupby("show"):
        timed = rows["preblock"].notna().any()
        for key, (title, label, score) in COLUMNS.items():
            if timed or label == "event":
                by_speaker = pooled_auc(rows, label, score)
                yield Result(cohort, key, title, by_speaker, auc.pooled(rows[label], rows[score]))
        if timed:
            within = auc.within(
                rows["preblock"], rows["preblock_score"], rows["group"], rows["group"]
            )
            yield Result(cohort, WITHIN_KEY, "next utterance, within speaker", within, None)
