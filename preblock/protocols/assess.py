"""The heads of `preblock assess`: phones, and ridge regression on pooled frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from preblock.corpora.corpus import Corpus
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.labels import SCALES
from preblock.protocols.phone_head import WithPhoneHead
from preblock.protocols.protocol import Lesson, Weights
from preblock.protocols.rated import Rated, rated_rows
from preblock.runtime import rater
from preblock.runtime.rater import Rater

HIGHEST_PHONE_RATING = 2
CURVE_CLIPS_PER_SPEAKER = 8


@dataclass
class Assess(Rated, WithPhoneHead):
    penalty: float

    def speech(self, corpus: Corpus) -> Speech:
        speech = super().speech(corpus)
        rated = speech.where(self.utterance_ratings(speech).notna())
        if rated.clips.empty or self.phones(rated)["word_rating"].isna().all():
            raise PreblockError(f"{corpus.name} does not rate the pronunciation of each word")
        return rated

    def fit(self, lesson: Lesson) -> Rater:
        speech, head = lesson.everything, self.fit_phone_head(lesson)
        frames = self.frames(speech)
        values = np.stack(
            [
                rater.features(frames[row], head.log_posteriors(frames[row]))
                for row in speech.clips.index
            ]
        )
        ratings = np.column_stack([speech.ratings(scale).mean(axis=1) for scale in SCALES])
        scaler = StandardScaler().fit(values)
        ridge = Ridge(self.penalty).fit(scaler.transform(values), ratings)
        weight = ridge.coef_ / scaler.scale_
        phones = self.goodness(head, speech.at_most(CURVE_CLIPS_PER_SPEAKER))
        words = phones.groupby(["row", "word_number"])[["gmm", "word_rating"]].mean()
        return Rater(
            head,
            weight,
            ridge.intercept_ - weight @ scaler.mean_,
            _curve(words["gmm"], words["word_rating"] / rater.HIGHEST),
            _curve(phones["gmm"], phones["phone_rating"] / HIGHEST_PHONE_RATING),
        )

    def predict(self, model: Rater, speech: Speech) -> pd.DataFrame:
        frames, rows = self.frames(speech), speech.clips.index
        found = pd.DataFrame(
            [model.rate(frames[row], model.phones.log_posteriors(frames[row])) for row in rows],
            rows,
        )
        return pd.concat(rated_rows(speech, scale, predicted=found[scale]) for scale in SCALES)

    def weights(self, model: Rater) -> Weights:
        return model.arrays()


def _curve(gop: pd.Series, share: pd.Series) -> np.ndarray:
    """Logistic regression on shares: each row is once a yes and once a no, weighted."""
    gop, share = gop[share.notna()], share.dropna()
    fit = LogisticRegression().fit(
        np.tile(gop, 2)[:, None], np.repeat([1, 0], len(gop)), np.r_[share, 1 - share]
    )
    return np.r_[fit.coef_[0], fit.intercept_]
