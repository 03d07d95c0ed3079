"""Perceived fluency from CNNs on the waveform, from scratch or by articulatory transfer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SAMPLE_RATE_HZ
from preblock.data.frames import Frames
from preblock.data.row_module import Batch, RowDataModule, Rows, in_batches
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.labels import LEVELS
from preblock.models.waveform import WINDOW_SAMPLES
from preblock.protocols import articulation
from preblock.protocols.protocol import Lesson, Weights, arrays_of, require_classes
from preblock.protocols.rated import Rated, rated_rows
from preblock.tasks.learner import Learner

SHIFT_SAMPLES = SAMPLE_RATE_HZ // 100
LOWEST_RATE = 1e-6
PREDICTING_BATCH = 128
SCRATCH, SILENCE = "scratch", "silence"
CATEGORIES = (*articulation.CLASSES, "vowel")


@dataclass(frozen=True)
class Windows:
    """Every 250 ms window of some utterances, 10 ms apart, numbered in turn."""

    frames: Frames
    clips: np.ndarray  # of each window
    starts: np.ndarray
    labels: np.ndarray | None = None

    @classmethod
    def of(cls, frames: Frames) -> Windows:
        starts = [
            np.arange(0, len(frames[row]) - WINDOW_SAMPLES + 1, SHIFT_SAMPLES)
            for row in frames.paths
        ]
        return cls(
            frames, np.repeat(list(frames.paths), list(map(len, starts))), np.concatenate(starts)
        )

    def balanced(self, labels: np.ndarray) -> Rows:
        """Each class is drawn equally often. A label of -1 is never drawn."""
        (numbers,) = (labels >= 0).nonzero()
        gather = Windows(self.frames, self.clips, self.starts, labels).gather
        return Rows(numbers, gather, 1 / np.bincount(labels[numbers])[labels[numbers]])

    def gather(self, numbers: np.ndarray) -> Batch:
        places = zip(self.clips[numbers], self.starts[numbers], strict=True)
        cut = np.stack([self.frames[row][start : start + WINDOW_SAMPLES] for row, start in places])
        batch = {"features": torch.tensor(cut).float()}
        return (
            batch if self.labels is None else batch | {"labels": torch.tensor(self.labels[numbers])}
        )


class HalvingTask(Learner):
    """The learning rate halves whenever the training loss stops falling, down to its lowest."""

    def loss(self, batch: Batch) -> Tensor:
        return functional.cross_entropy(self.network(batch["features"]).float(), batch["labels"])

    def schedule(self, optimizer: torch.optim.Optimizer) -> Any:
        halving = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
        return {"scheduler": halving, "monitor": "train/loss"}

    def on_train_epoch_end(self) -> None:
        self.trainer.should_stop |= (
            self.trainer.optimizers[0].param_groups[0]["lr"] / 2 < LOWEST_RATE
        )


@dataclass
class FluencyCnn(Rated):
    categories: Sequence[str]  # to pretrain a network on each; with none, one starts from scratch
    windows_per_epoch: int | None
    test_windows: int | None  # of an utterance, evenly spaced

    def __post_init__(self) -> None:
        if unknown := set(self.categories) - set(CATEGORIES):
            raise PreblockError(
                f"task.categories has {min(unknown)}; choose from {', '.join(CATEGORIES)}"
            )

    def fit(self, lesson: Lesson) -> dict[str, nn.Module]:
        speech, networks = lesson.everything, {}
        require_classes(levels := speech.levels(self.scale), f"{self.scale} level")
        windows = Windows.of(self.frames(speech))
        rows = windows.balanced(levels[windows.clips].to_numpy(int) - 1)
        for name in self.categories or [SCRATCH]:
            if name == SCRATCH:
                network = self.network(classes=LEVELS)
            else:
                network = self._pretrained(name, lesson.step(f"{name}_pretraining"))
                torch.manual_seed(self.config["seed"])
                network.output = nn.Linear(network.output.in_features, LEVELS)
            networks[name] = self._train(
                network, rows, lesson if name == SCRATCH else lesson.step(name)
            )
        return networks

    @torch.no_grad()
    def predict(self, model: dict[str, Any], speech: Speech) -> pd.DataFrame:
        windows = Windows.of(self.frames(speech))
        by_clip = pd.Series(windows.clips).groupby(windows.clips).indices.values()
        numbers = np.concatenate([_evenly(each, self.test_windows) for each in by_clip])
        found: dict[str, list[np.ndarray]] = {name: [] for name in model}
        for batch in in_batches(numbers, PREDICTING_BATCH):
            features = windows.gather(batch)["features"].to(self.device)
            for name, network in model.items():
                found[name].append(network(features).softmax(dim=1).cpu().numpy())
        means = {
            name: pd.DataFrame(np.concatenate(each)).groupby(windows.clips[numbers]).mean()
            for name, each in found.items()
        }
        levels = {f"predicted_{name}": each.idxmax(axis=1) + 1 for name, each in means.items()}
        overall = pd.concat(means.values()).groupby(level=0).mean().idxmax(axis=1) + 1
        return rated_rows(
            speech, self.scale, predicted=overall, **(levels if len(model) > 1 else {})
        )

    def weights(self, model: dict[str, Any]) -> Weights:
        weights = {
            f"response/{name}": network.frequency_response() for name, network in model.items()
        }
        for name, network in model.items():
            weights |= arrays_of(network, f"{name}/")
        return weights

    def _pretrained(self, category: str, lesson: Lesson) -> Any:
        """A window's label is the class of the phone in its middle."""
        if not lesson.reference or lesson.reference.table("phones").get("start_s") is None:
            raise PreblockError(
                "articulatory transfer needs alignments: corpus@reference=textgrids"
            )
        phones, windows = (
            lesson.reference.table("phones"),
            Windows.of(self.frames(lesson.reference)),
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
        return self._train(self.network(classes=len(classes)), windows.balanced(labels), lesson)

    def _train(self, network: nn.Module, rows: Rows, lesson: Lesson) -> Any:
        size, seed = self.config["batch_size"], self.config["seed"]
        data = RowDataModule(rows, None, size, seed, self.windows_per_epoch)
        return self.train(HalvingTask, network, data, lesson)


def _evenly(numbers: np.ndarray, count: int | None) -> np.ndarray:
    if not count or count >= len(numbers):
        return numbers
    return numbers[((np.arange(count) + 0.5) * len(numbers) / count).astype(int)]
