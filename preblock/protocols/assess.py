"""The heads of `preblock assess`: phones, and ridge regression on pooled frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from preblock.corpora.corpus import Corpus
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.inference import rater
from preblock.inference.phones import PhoneHead
from preblock.inference.rater import Rater
from preblock.labels import SCALES
from preblock.protocols.passages import passages
from preblock.protocols.phone_head import WithPhoneHead
from preblock.protocols.protocol import Lesson, Weights
from preblock.protocols.rated import Rated, rated_rows

HIGHEST_PHONE_RATING = 2
CURVE_CLIPS_PER_SPEAKER = 8


@dataclass
class Assess(Rated, WithPhoneHead):
    penalty: float
    passage_penalty: float

    def speech(self, corpus: Corpus) -> Speech:
        speech = super().speech(corpus)
        rated = speech.where(self.utterance_ratings(speech).notna())
        if rated.clips.empty or self.phones(rated)["word_rating"].isna().all():
            raise PreblockError(f"{corpus.name} does not rate the pronunciation of each word")
        return rated

    def fit(self, lesson: Lesson) -> Rater:
        speech, head = lesson.everything, self.fit_phone_head(lesson)
        sentences = self._features(head, speech.clips["span"])
        ratings = np.column_stack([speech.ratings(scale).mean(axis=1) for scale in SCALES])
        weight, bias = _ridge(sentences, ratings, self.penalty)
        # A passage is to get the mean of what its sentences get.
        numbers, spans = passages(speech)
        if spans.empty:
            raise PreblockError("assess needs several sentences from one speaker, to join them")
        joined = self._features(head, spans)
        lost = (sentences.groupby(numbers).mean().to_numpy() - joined) @ weight.T
        phones = self.goodness(head, speech.at_most(CURVE_CLIPS_PER_SPEAKER))
        words = phones.groupby(["row", "word_number"])[["gmm", "word_rating"]].mean()
        return Rater(
            head,
            weight,
            bias,
            *_ridge(joined, lost, self.passage_penalty),
            _curve(words["gmm"], words["word_rating"] / rater.HIGHEST),
            _curve(phones["gmm"], phones["phone_rating"] / HIGHEST_PHONE_RATING),
        )

    def predict(self, model: Rater, speech: Speech) -> pd.DataFrame:
        numbers, spans = passages(speech)
        alone, joined = (self._rate(model, each) for each in (speech.clips["span"], spans))
        return pd.concat(
            rated_rows(
                speech,
                scale,
                predicted=alone[scale],
                passage=numbers,
                of_passage=numbers.map(joined[scale]),
            )
            for scale in SCALES
        )

    def weights(self, model: Rater) -> Weights:
        return model.arrays()

    def _features(self, head: PhoneHead, spans: pd.Series) -> pd.DataFrame:
        frames = self.frames_of(spans)
        rows = [
            rater.features(frames[row], head.log_posteriors(frames[row])) for row in spans.index
        ]
        return pd.DataFrame(np.stack(rows), spans.index)

    def _rate(self, model: Rater, spans: pd.Series) -> pd.DataFrame:
        frames = self.frames_of(spans)
        rows = [
            model.rate(frames[row], model.phones.log_posteriors(frames[row])) for row in spans.index
        ]
        return pd.DataFrame(rows, spans.index, list(SCALES))


def _ridge(
    values: pd.DataFrame, targets: ArrayLike, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fitted on standardised values; the weight and bias are for the values as they are."""
    scaler = StandardScaler().fit(values)
    ridge = Ridge(penalty).fit(scaler.transform(values), targets)
    weight = ridge.coef_ / scaler.scale_
    return weight, ridge.intercept_ - weight @ scaler.mean_


def _curve(gop: pd.Series, share: pd.Series) -> np.ndarray:
    """Logistic regression on shares: each row is once a yes and once a no, weighted."""
    gop, share = gop[share.notna()], share.dropna()
    fit = LogisticRegression().fit(
        np.tile(gop, 2)[:, None], np.repeat([1, 0], len(gop)), np.r_[share, 1 - share]
    )
    return np.r_[fit.coef_[0], fit.intercept_]
