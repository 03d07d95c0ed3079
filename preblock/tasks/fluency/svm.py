"""Perceived fluency from a linear SVM, on functionals or on a bag of audio words."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.models.opensmile import descriptor_columns
from preblock.tasks.fluency.rated import Rated, rated_rows
from preblock.tasks.task import Fold, require_classes

CODEBOOK_VALUES = 1_000_000  # frames times their width, drawn to fit a codebook on
FRAMES_PER_WORD = 100  # but no fewer than this


class FunctionalsSvm(Rated):
    def fit(self, fold: Fold) -> Any:
        dataset = fold.train_and_val
        require_classes(levels := dataset.levels(self.scale), f"{self.scale} level")
        codebook = self.codebook(dataset)
        svm = make_pipeline(StandardScaler(), LinearSVC(random_state=self.seed))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return codebook, svm.fit(self.vectors(dataset, codebook), levels)

    def predict(self, model: Any, dataset: Dataset) -> pd.DataFrame:
        codebook, svm = model
        return rated_rows(
            dataset, self.scale, predicted=svm.predict(self.vectors(dataset, codebook))
        )

    def codebook(self, dataset: Dataset) -> Any:
        return None

    def vectors(self, dataset: Dataset, codebook: Any) -> np.ndarray:
        frames = self.features(dataset.clips["span"])
        return np.stack([frames[row][0] for row in dataset.clips.index])


class BagOfWordsSvm(FunctionalsSvm):
    words: int
    descriptors: str | None = None

    def __post_init__(self) -> None:
        self._columns = descriptor_columns(self.descriptors) if self.descriptors else slice(None)

    def codebook(self, dataset: Dataset) -> Any:
        rng, drawn = np.random.default_rng(self.seed), []
        for frames in self._timed(dataset):
            wanted = max(CODEBOOK_VALUES // frames.shape[1], FRAMES_PER_WORD * self.words)
            drawn.append(rng.permutation(frames)[: -(-wanted // len(dataset.clips))].copy())
        if len(sample := np.concatenate(drawn)) < self.words:
            raise PreblockError(f"a fold has too little speech for {self.words} audio words")
        clusters = KMeans(self.words, max_iter=30, random_state=self.seed)
        return make_pipeline(StandardScaler(), clusters).fit(sample)

    def vectors(self, dataset: Dataset, codebook: Any) -> np.ndarray:
        """How often each word occurs, as a share of the utterance."""
        scaler, centres = codebook[0], codebook[1].cluster_centers_
        # The nearest centre, without scikit-learn's checks on each of thousands of small arrays.
        weights = (centres / scaler.scale_).T
        offsets = -scaler.mean_ @ weights - (centres**2).sum(axis=1) / 2
        nearest = ((frames @ weights + offsets).argmax(axis=1) for frames in self._timed(dataset))
        return np.stack([np.bincount(each, minlength=self.words) / len(each) for each in nearest])

    def _timed(self, dataset: Dataset) -> Any:
        """Each utterance's frames, with their time in seconds as one more feature."""
        frames = self.features(dataset.clips["span"])
        for row, duration_s in dataset.durations_s.items():
            own = frames[row][:, self._columns]
            yield np.column_stack([own, np.linspace(0, duration_s, len(own), endpoint=False)])
