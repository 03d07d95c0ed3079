"""Perceived fluency from CNNs on the waveform, from scratch or by articulatory transfer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SAMPLE_RATE_HZ
from preblock.data.batches import Batch, Examples
from preblock.data.dataset import Dataset
from preblock.data.features import Features
from preblock.errors import PreblockError
from preblock.labels import LEVELS
from preblock.models.waveform import WINDOW_SAMPLES
from preblock.tasks.fluency import articulation
from preblock.tasks.fluency.rated import Rated, rated_rows
from preblock.tasks.network import NetworkTask
from preblock.tasks.prediction import predict
from preblock.tasks.task import Fold, Weights, arrays_of, require_classes

SHIFT_SAMPLES = SAMPLE_RATE_HZ // 100
LOWEST_RATE = 1e-6
PREDICTING_BATCH = 128
SCRATCH, SILENCE = "scratch", "silence"
CATEGORIES = (*articulation.CLASSES, "vowel")


@dataclass(frozen=True)
class Windows:
    """Every 250 ms window of some utterances, 10 ms apart, numbered in turn."""

    frames: Features
    clips: np.ndarray  # of each window
    starts: np.ndarray
    labels: np.ndarray | None = None

    @classmethod
    def of(cls, frames: Features) -> Windows:
        starts = [
            np.arange(0, frames.length(row) - WINDOW_SAMPLES + 1, SHIFT_SAMPLES)
            for row in frames.paths
        ]
        return cls(
            frames, np.repeat(list(frames.paths), list(map(len, starts))), np.concatenate(starts)
        )

    def balanced(self, labels: np.ndarray) -> Examples:
        """Each class is drawn equally often. A label of -1 is never drawn."""
        (numbers,) = (labels >= 0).nonzero()
        gather = Windows(self.frames, self.clips, self.starts, labels).gather
        return Examples(numbers, gather, 1 / np.bincount(labels[numbers])[labels[numbers]])

    def gather(self, numbers: np.ndarray) -> Batch:
        places = zip(self.clips[numbers], self.starts[numbers], strict=True)
        cut = np.stack(
            [self.frames.cut(row, np.s_[at : at + WINDOW_SAMPLES]) for row, at in places]
        )
        batch = {"features": torch.tensor(cut).float()}
        return (
            batch if self.labels is None else batch | {"labels": torch.tensor(self.labels[numbers])}
        )


class FluencyCnn(Rated, NetworkTask):
    """The learning rate halves whenever the training loss stops falling, down to its lowest."""

    categories: Sequence[str]  # to pretrain a network on each; with none, one starts from scratch
    windows_per_epoch: int | None
    test_windows: int | None  # of an utterance, evenly spaced

    data_settings = (*NetworkTask.data_settings, "reference")

    def loss(self, batch: Batch) -> Tensor:
        return functional.cross_entropy(self.network(batch["features"]).float(), batch["labels"])

    def schedule(self, optimizer: torch.optim.Optimizer) -> Any:
        halving = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
        return {"scheduler": halving, "monitor": "train/loss"}

    def on_train_epoch_end(self) -> None:
        super().on_train_epoch_end()
        self.trainer.should_stop |= (
            self.trainer.optimizers[0].param_groups[0]["lr"] / 2 < LOWEST_RATE
        )

    def __post_init__(self) -> None:
        if unknown := set(self.categories) - set(CATEGORIES):
            raise PreblockError(
                f"task.categories has {min(unknown)}; choose from {', '.join(CATEGORIES)}"
            )

    def fit(self, fold: Fold) -> dict[str, nn.Module]:
        dataset, networks = fold.train_and_val, {}
        require_classes(levels := dataset.levels(self.scale), f"{self.scale} level")
        windows = Windows.of(self.features(dataset.clips["span"]))
        rows = windows.balanced(levels[windows.clips].to_numpy(int) - 1)
        for name in self.categories or [SCRATCH]:
            if name == SCRATCH:
                network = self.new_network(classes=LEVELS)
            else:
                network = self._pretrained(name, fold.step(f"{name}_pretraining"))
                torch.manual_seed(self.seed)
                network.output = nn.Linear(network.output.in_features, LEVELS)
            networks[name] = self._train(
                network, rows, fold if name == SCRATCH else fold.step(name)
            )
        return networks

    def predict(self, model: dict[str, Any], dataset: Dataset) -> pd.DataFrame:
        windows = Windows.of(self.features(dataset.clips["span"]))
        by_clip = pd.Series(windows.clips).groupby(windows.clips).indices.values()
        numbers = np.concatenate([_evenly(each, self.test_windows) for each in by_clip])
        examples, means = Examples(numbers, windows.gather), {}
        for name, network in model.items():
            shares = softmax(predict(network, examples, self.accelerator, PREDICTING_BATCH), axis=1)
            means[name] = pd.DataFrame(shares).groupby(windows.clips[numbers]).mean()
        levels = {f"predicted_{name}": each.idxmax(axis=1) + 1 for name, each in means.items()}
        overall = pd.concat(means.values()).groupby(level=0).mean().idxmax(axis=1) + 1
        return rated_rows(
            dataset, self.scale, predicted=overall, **(levels if len(model) > 1 else {})
        )

    def weights(self, model: dict[str, Any]) -> Weights:
        weights = {
            f"response/{name}": network.frequency_response() for name, network in model.items()
        }
        for name, network in model.items():
            weights |= arrays_of(network, f"{name}/")
        return weights

    def _pretrained(self, category: str, fold: Fold) -> Any:
        """A window's label is the class of the phone in its middle."""
        if not fold.reference or fold.reference.table("phones").get("start_s") is None:
            raise PreblockError(
                "articulatory transfer needs alignments: corpus@reference=textgrids"
            )
        phones, windows = (
            fold.reference.table("phones"),
            Windows.of(self.features(fold.reference.clips["span"])),
        )
        middles_s = (windows.starts + WINDOW_SAMPLES / 2) / SAMPLE_RATE_HZ
        middles = pd.DataFrame({"row": windows.clips, "middle_s": middles_s}).sort_values(
            "middle_s"
        )
        found = (
            pd.merge_asof(
                middles,
                phones.sort_values("start_s"),
                left_on="middle_s",
                right_on="start_s",
                by="row",
            )
            .set_axis(middles.index)
            .sort_index()
        )
        names = found["phone"].str.rstrip("\u02d0").map(articulation.classes_by_phone(category))
        names = names.astype(object).where(found["middle_s"] < found["end_s"], SILENCE)
        require_classes(names, f"{category}, in ARPAbet or IPA")
        labels, classes = pd.factorize(names, sort=True)
        return self._train(self.new_network(classes=len(classes)), windows.balanced(labels), fold)

    def _train(self, network: nn.Module, rows: Examples, fold: Fold) -> Any:
        return self.train_network(network, fold, replace(rows, per_epoch=self.windows_per_epoch))


def _evenly(numbers: np.ndarray, count: int | None) -> np.ndarray:
    if not count or count >= len(numbers):
        return numbers
    return numbers[((np.arange(count) + 0.5) * len(numbers) / count).astype(int)]
