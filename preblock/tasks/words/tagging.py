"""What the text and the frame tagger share: the Timestamped paper's recipe."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.data.batches import Batch, Examples, Rounds, padded
from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.inference.chunking import Chunk, overlapping
from preblock.labels import FLAGS
from preblock.tasks.losses import mean_where
from preblock.tasks.network import NetworkTask
from preblock.tasks.prediction import predict
from preblock.tasks.task import Fold, require_classes

CONTEXT_SHARE = 0.1  # of a window, at each end where it is cut
PREDICTING_BATCH = 8
MONITOR = "val/unweighted_recall"


@dataclass
class Sequences:
    """By clip, an input and four labels for each place. A place without labels is not scored."""

    cut: Callable[[int, slice], np.ndarray]  # from a row, that part of its input
    labels: dict[int, np.ndarray]
    longest: int
    pieces: list[tuple[int, Chunk]] = field(init=False)

    def __post_init__(self) -> None:
        context = int(self.longest * CONTEXT_SHARE)
        self.pieces = [
            (row, piece)
            for row, labels in self.labels.items()
            for piece in overlapping(len(labels), self.longest, context)
        ]

    @property
    def examples(self) -> Examples:
        return Examples(np.arange(len(self.pieces)), self.gather)

    def gather(self, numbers: np.ndarray) -> Batch:
        inputs, labels = [], []
        for row, piece in (self.pieces[number] for number in numbers):
            part = slice(piece.start, piece.stop)
            inputs.append(self.cut(row, part))
            labels.append(np.full((piece.stop - piece.start, len(FLAGS)), np.nan, np.float32))
            labels[-1][piece.own] = self.labels[row][piece.first : piece.end]
        present = padded([np.ones(len(each), bool) for each in inputs])
        return {"features": padded(inputs), "present": present, "labels": padded(labels, np.nan)}


class Tagger(NetworkTask):
    validate_every_steps: int

    predicts_validation = True

    def sequences(self, dataset: Dataset, network: Any) -> Sequences:
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        logits, labels = self.network(batch["features"], batch["present"]).float(), batch["labels"]
        each = functional.binary_cross_entropy_with_logits(
            logits, labels.nan_to_num(), reduction="none"
        )
        return mean_where(each, ~labels.isnan())

    def on_validation_epoch_start(self) -> None:
        self.hits, self.true = torch.zeros(2, len(FLAGS), device=self.device)

    def validation_step(self, batch: Batch) -> None:
        true = batch["labels"] == 1
        self.hits += (true & (self.network(batch["features"], batch["present"]) >= 0)).sum(
            dim=(0, 1)
        )
        self.true += true.sum(dim=(0, 1))

    def validation_metrics(self) -> dict[str, Tensor]:
        return {MONITOR: (self.hits / self.true).nanmean()}

    def schedule(self, optimizer: torch.optim.Optimizer) -> None:
        return None

    def with_flags(self, dataset: Dataset) -> Dataset:
        words = dataset.table("words")
        if words[list(FLAGS)].isna().all(axis=None):
            raise PreblockError(
                f"{dataset.corpus.name} does not flag its disfluent words; choose another"
            )
        return dataset.where(dataset.clips.index.to_series().isin(words["row"]))

    def fit(self, fold: Fold) -> nn.Module:
        for part, dataset in (("training", fold.train), ("validation", fold.val)):
            require_classes((dataset.table("words")[list(FLAGS)] == 1).any(axis=1), "words", part)
        network, epochs = self.new_network(), self.trainer_options["max_epochs"]
        train, val = (self.sequences(each, network).examples for each in (fold.train, fold.val))
        rounds = partial(Rounds, steps=self.validate_every_steps, epochs=epochs)
        return self.train_network(network, fold, train, val, MONITOR, sampler=rounds)

    def predict(self, model: Any, dataset: Dataset) -> pd.DataFrame:
        def scored_places(batch: Batch) -> Tensor:
            logits = model(batch["features"], batch["present"])
            return logits[~batch["labels"].isnan().all(dim=2)].sigmoid()

        sequences = self.sequences(dataset, model)
        scores = predict(
            model, sequences.examples, self.accelerator, PREDICTING_BATCH, scored_places
        )
        labels = np.concatenate(list(sequences.labels.values()))
        table = pd.DataFrame(labels, columns=list(FLAGS))
        table["row"] = np.repeat(
            list(sequences.labels), [len(e) for e in sequences.labels.values()]
        )
        table = table.dropna(subset=list(FLAGS), how="all", ignore_index=True)
        table[[f"{flag}_score" for flag in FLAGS]] = scores
        return table.assign(place=table.groupby("row").cumcount())
