"""What the experiments on rated speech share."""

from dataclasses import dataclass

import pandas as pd

from preblock.console import say
from preblock.corpora.corpus import Corpus
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.labels import LEVELS
from preblock.metrics.ratings import RATER
from preblock.protocols.protocol import Protocol
from preblock.report.analyses import RATINGS


@dataclass
class Rated(Protocol):
    analysis = RATINGS
    scale = "fluency"

    def speech(self, corpus: Corpus) -> Speech:
        speech = Speech.of(corpus)
        median = speech.ratings(self.scale).median(axis=1)
        if median.isna().all():
            raise PreblockError(f"{corpus.name} has no ratings of {self.scale}")
        if median.max() >= corpus.lowest_level + LEVELS + 1:
            raise PreblockError(
                f"ratings reach {median.max():g}, past five levels from {corpus.lowest_level}; "
                "set corpus.lowest_level"
            )
        if median.min() < corpus.lowest_level or median.max() >= corpus.lowest_level + LEVELS:
            highest = corpus.lowest_level + LEVELS - 1
            say(
                f"Ratings up to {corpus.lowest_level} make one level, as do those from {highest} up"
            )
        return speech.where(median.notna())

    def strata(self, speech: Speech) -> pd.Series:
        return Speech.of(speech.corpus, needs_audio=False).levels(self.scale)


def rated_rows(speech: Speech, scale: str, **predicted: object) -> pd.DataFrame:
    ratings = speech.ratings(scale)
    rows = ratings.add_prefix(RATER).rename_axis(index="row", columns=None)
    return rows.assign(
        scale=scale,
        rating=ratings.median(axis=1),
        level=speech.levels(scale),
        duration_s=speech.durations_s,
        **predicted,
    ).reset_index()
