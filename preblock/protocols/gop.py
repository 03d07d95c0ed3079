"""Goodness of pronunciation against people's ratings, or against the rubric."""

from dataclasses import dataclass

import pandas as pd

from preblock.corpora.corpus import Corpus
from preblock.corpora.rubric import RUBRICS
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.inference.phones import PhoneHead
from preblock.protocols.phone_head import WithPhoneHead
from preblock.protocols.protocol import Lesson, Weights
from preblock.report.analyses import GOODNESS

SCALE = "pronunciation"


@dataclass
class Gop(WithPhoneHead):
    analysis = GOODNESS

    def speech(self, corpus: Corpus) -> Speech:
        speech = Speech.of(corpus)
        if not (rated := self.utterance_ratings(speech).notna()).any():
            raise PreblockError(
                f"{corpus.name} has no ratings of pronunciation or articulation errors"
            )
        self.phones(
            speech := speech.where(rated)
        )  # a word without phones is refused before training
        return speech

    def utterance_ratings(self, speech: Speech) -> pd.Series:
        rated = super().utterance_ratings(speech)
        return rated if rated.notna().any() else _rubric(speech)

    def fit(self, lesson: Lesson) -> PhoneHead:
        return self.fit_phone_head(lesson)

    def predict(self, model: PhoneHead, speech: Speech) -> pd.DataFrame:
        by_clip = {
            "utterance_rating": speech.ratings(SCALE).median(axis=1),
            "level": speech.levels(SCALE),
            "rubric": _rubric(speech),
        }
        return self.goodness(model, speech).join(pd.DataFrame(by_clip), on="row")

    def weights(self, model: PhoneHead) -> Weights:
        return model.arrays()


def _rubric(speech: Speech) -> pd.Series:
    return speech.ratings(RUBRICS[SCALE]).median(axis=1)
