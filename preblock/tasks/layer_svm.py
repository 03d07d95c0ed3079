"""An SVM for each disfluency type on each layer of wav2vec 2.0."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from preblock.console import track
from preblock.corpora.corpus import Corpus
from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.labels import TYPES
from preblock.report import analyses
from preblock.tasks.task import Fold, Task, require_classes

MAX_TRAINING_CLIPS = 30_000  # their kernel takes 7 GB


class Choice(NamedTuple):
    """The best SVM on validation for one layer and type."""

    val_f1: float
    gamma: float
    penalty: float
    support: np.ndarray
    coefficients: np.ndarray
    intercept: float

    def decide(self, points: np.ndarray) -> np.ndarray:
        return rbf_kernel(points, self.support, self.gamma) @ self.coefficients + self.intercept > 0


class LayerSvm(Task):
    variance: float
    gammas: Sequence[float]
    penalties: Sequence[float]
    class_weight: str | None

    analysis, layout = analyses.LAYERS, "sep28k"

    def prepare(self, corpus: Corpus) -> Dataset:
        if not corpus.clips[list(TYPES)].notna().all().any():
            raise PreblockError(f"{corpus.name} labels no type, such as {TYPES[0]}, in every clip")
        return Dataset.of(corpus)

    def fit(self, fold: Fold) -> list[tuple[PCA, dict[str, Choice]]]:
        train, val = fold.train.clips, fold.val.clips
        if len(train) > MAX_TRAINING_CLIPS:
            raise PreblockError(
                f"more than {MAX_TRAINING_CLIPS:,} training clips; set clips_per_speaker"
            )
        types = [name for name in TYPES if train[name].notna().all() and val[name].notna().all()]
        for name in types:
            require_classes(train[name], name)
            require_classes(val[name], name, "validation")
        layers = []
        by_layer = list(zip(self._means(fold.train), self._means(fold.val), strict=True))
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            for means, val_means in track(by_layer, "Fitting SVMs"):
                pca = PCA(self.variance, svd_solver="covariance_eigh").fit(means)
                points, val_points = pca.transform(means), pca.transform(val_means)
                tried = []
                for gamma in self.gammas:
                    kernel = rbf_kernel(points, gamma=gamma)
                    best = partial(self._best, gamma, kernel, points, val_points)
                    tried.append(
                        list(pool.map(best, (train[n] for n in types), (val[n] for n in types)))
                    )
                layers.append(
                    (pca, dict(zip(types, map(_highest, zip(*tried, strict=True)), strict=True)))
                )
        return layers

    def predict(self, model: Any, dataset: Dataset) -> pd.DataFrame:
        tables = []
        for layer, (means, (pca, choices)) in enumerate(
            zip(self._means(dataset), model, strict=True), 1
        ):
            points = pca.transform(means)
            for name, choice in choices.items():
                overall = _highest([others[name] for _, others in model])
                found = {"type": name, "layer": layer, "chosen": choice is overall}
                found |= {"gamma": choice.gamma, "penalty": choice.penalty, "val_f1": choice.val_f1}
                found |= {
                    "label": dataset.clips[name],
                    "predicted": choice.decide(points).astype(int),
                }
                tables.append(pd.DataFrame(found).dropna(subset="label"))
        if not any(map(len, tables)):
            raise PreblockError(f"{dataset.corpus.name} labels none of the types that were learned")
        return pd.concat(tables).rename_axis("row").reset_index()

    def _means(self, dataset: Dataset) -> np.ndarray:
        """(layers, clips, width)"""
        frames = self.features(dataset.clips["span"])
        return np.stack([frames[row].astype(float) for row in dataset.clips.index], axis=1)

    def _best(
        self,
        gamma: float,
        kernel: np.ndarray,
        points: np.ndarray,
        val_points: np.ndarray,
        labels: pd.Series,
        val_labels: pd.Series,
    ) -> Choice:
        choices, true = [], val_labels.to_numpy() == 1
        for penalty in self.penalties:
            svm = SVC(C=penalty, kernel="precomputed", class_weight=self.class_weight)
            svm.fit(kernel, labels.to_numpy(int))
            choice = Choice(
                0, gamma, penalty, points[svm.support_], svm.dual_coef_[0], svm.intercept_[0]
            )
            called = choice.decide(val_points)
            choices.append(
                choice._replace(val_f1=2 * (called & true).sum() / (called.sum() + true.sum()))
            )
        return _highest(choices)


def _highest(choices: Sequence[Choice]) -> Choice:
    return max(choices, key=lambda choice: choice.val_f1)
