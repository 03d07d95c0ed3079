"""What the experiments on rated speech share."""

import pandas as pd

from preblock.console import say
from preblock.corpora.corpus import Corpus
from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.labels import LEVELS
from preblock.metrics.ratings import RATER
from preblock.report import analyses
from preblock.tasks.task import Task


class Rated(Task):
    analysis, scale = analyses.RATINGS, "fluency"

    def prepare(self, corpus: Corpus) -> Dataset:
        dataset = Dataset.of(corpus)
        median = dataset.ratings(self.scale).median(axis=1)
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
        return dataset.where(median.notna())

    def strata(self, dataset: Dataset) -> pd.Series:
        return Dataset.of_text(dataset.corpus).levels(self.scale)


def rated_rows(dataset: Dataset, scale: str, **predicted: object) -> pd.DataFrame:
    ratings = dataset.ratings(scale)
    rows = ratings.add_prefix(RATER).rename_axis(index="row", columns=None)
    return rows.assign(
        scale=scale,
        rating=ratings.median(axis=1),
        level=dataset.levels(scale),
        duration_s=dataset.durations_s,
        **predicted,
    ).reset_index()
