"""What the text and the frame tagger share: the Timestamped paper's recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.corpora.corpus import Corpus
from preblock.data.frames import Frames
from preblock.data.row_module import Batch, RoundsDataModule, Rows, in_batches, padded
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.inference.chunking import Chunk, overlapping
from preblock.labels import FLAGS
from preblock.protocols.protocol import Lesson, Protocol, require_classes
from preblock.tasks.learner import Learner
from preblock.tasks.losses import mean_where

CONTEXT_SHARE = 0.1  # of a window, at each end where it is cut
PREDICTING_BATCH = 8


@dataclass
class Sequences:
    """By clip, an input and four labels for each place. A place without labels is not scored."""

    inputs: Mapping[int, np.ndarray] | Frames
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
    def rows(self) -> Rows:
        return Rows(np.arange(len(self.pieces)), self.gather)

    def gather(self, numbers: np.ndarray) -> Batch:
        inputs, labels = [], []
        for row, piece in (self.pieces[number] for number in numbers):
            inputs.append(self.inputs[row][piece.start : piece.stop])
            labels.append(np.full((piece.stop - piece.start, len(FLAGS)), np.nan, np.float32))
            labels[-1][piece.own] = self.labels[row][piece.first : piece.end]
        present = padded([np.ones(len(each), bool) for each in inputs])
        return {"features": padded(inputs), "present": present, "labels": padded(labels, np.nan)}


class TaggerTask(Learner):
    monitor = "val/unweighted_recall"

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

    def on_validation_epoch_end(self) -> None:
        self.log(self.monitor, (self.hits / self.true).nanmean())

    def schedule(self, optimizer: torch.optim.Optimizer) -> None:
        return None


@dataclass
class Tagger(Protocol):
    validate_every_steps: int

    predicts_validation = True

    def sequences(self, speech: Speech, network: Any) -> Sequences:
        raise NotImplementedError

    def with_flags(self, corpus: Corpus, needs_audio: bool) -> Speech:
        speech = Speech.of(corpus, needs_audio)
        words = speech.table("words")
        if words[list(FLAGS)].isna().all(axis=None):
            raise PreblockError(f"{corpus.name} does not flag its disfluent words; choose another")
        return speech.where(speech.clips.index.to_series().isin(words["row"]))

    def fit(self, lesson: Lesson) -> nn.Module:
        for part, speech in (("training", lesson.train), ("validation", lesson.val)):
            require_classes((speech.table("words")[list(FLAGS)] == 1).any(axis=1), "words", part)
        network, config = self.network(), self.config
        train, val = (self.sequences(each, network).rows for each in (lesson.train, lesson.val))
        trainer = config["trainer"]
        data = RoundsDataModule(
            train,
            val,
            config["batch_size"],
            config["seed"],
            self.validate_every_steps,
            trainer["max_epochs"],
        )
        processes = (
            trainer["num_nodes"] * trainer["devices"] if type(trainer["devices"]) is int else 1
        )
        return self.train(TaggerTask, network, data, lesson, max_epochs=data.rounds(processes))

    @torch.no_grad()
    def predict(self, model: Any, speech: Speech) -> pd.DataFrame:
        sequences, scores = self.sequences(speech, model), []
        for numbers in in_batches(sequences.rows.numbers, PREDICTING_BATCH):
            batch = {name: each.to(self.device) for name, each in sequences.gather(numbers).items()}
            scored = ~batch["labels"].isnan().all(dim=2)
            scores.append(
                model(batch["features"], batch["present"])[scored].sigmoid().cpu().numpy()
            )
        labels = np.concatenate(list(sequences.labels.values()))
        table = pd.DataFrame(labels, columns=list(FLAGS))
        table["row"] = np.repeat(
            list(sequences.labels), [len(e) for e in sequences.labels.values()]
        )
        table = table.dropna(subset=list(FLAGS), how="all", ignore_index=True)
        table[[f"{flag}_score" for flag in FLAGS]] = np.concatenate(scores)
        return table.assign(place=table.groupby("row").cumcount())
