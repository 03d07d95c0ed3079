"""Goodness of pronunciation against people's ratings, or against the rubric."""

import pandas as pd

from preblock.corpora.corpus import Corpus
from preblock.corpora.rubric import RUBRICS
from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.inference.phones import PhoneHead
from preblock.report import analyses
from preblock.tasks.pronunciation.phone_head import WithPhoneHead
from preblock.tasks.task import Fold, Weights

SCALE = "pronunciation"


class Gop(WithPhoneHead):
    analysis = analyses.GOODNESS

    def prepare(self, corpus: Corpus) -> Dataset:
        dataset = Dataset.of(corpus)
        if not (rated := self.utterance_ratings(dataset).notna()).any():
            raise PreblockError(
                f"{corpus.name} has no ratings of pronunciation or articulation errors"
            )
        self.phones(
            dataset := dataset.where(rated)
        )  # a word without phones is refused before training
        return dataset

    def utterance_ratings(self, dataset: Dataset) -> pd.Series:
        rated = super().utterance_ratings(dataset)
        return rated if rated.notna().any() else _rubric(dataset)

    def fit(self, fold: Fold) -> PhoneHead:
        return self.fit_phone_head(fold)

    def predict(self, model: PhoneHead, dataset: Dataset) -> pd.DataFrame:
        by_clip = {
            "utterance_rating": dataset.ratings(SCALE).median(axis=1),
            "level": dataset.levels(SCALE),
            "rubric": _rubric(dataset),
        }
        return self.goodness(model, dataset).join(pd.DataFrame(by_clip), on="row")

    def weights(self, model: PhoneHead) -> Weights:
        return model.arrays()


def _rubric(dataset: Dataset) -> pd.Series:
    return dataset.ratings(RUBRICS[SCALE]).median(axis=1)
