"""Prediction from true onset times: audio that ends shortly before an event, and holds none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchmetrics.functional.classification import binary_auroc

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S, WINDOW_SAMPLES
from preblock.corpora.corpus import Corpus
from preblock.data.frames import Frames
from preblock.data.row_module import Batch, RowDataModule, Rows, in_batches
from preblock.data.speech import Speech, require
from preblock.labels import HEADS
from preblock.metrics.onsets import HOP_S, thresholds
from preblock.models.log_mel import SILENCE
from preblock.protocols.protocol import Lesson, Protocol, Weights, arrays_of, require_classes
from preblock.report.analyses import ONSETS
from preblock.tasks.learner import Learner

SHORTEST_S = 1.0  # of audio in a window; silence fills the rest
HEAD = HEADS.index("preblock")
PREDICTING_BATCH = 64


def windows(
    duration_s: float, events_s: np.ndarray, leads_ms: Sequence[int], early_s: float
) -> pd.DataFrame:
    """A stretch's rows, as `evaluation.onsets` describes them. `usable` ones hold no event."""
    starts_s, ends_s = events_s[:, 0], events_s[:, 1]

    def is_clear(first_s: np.ndarray, last_s: np.ndarray) -> np.ndarray:
        begun = np.searchsorted(np.sort(starts_s), last_s)
        return begun == np.searchsorted(np.sort(ends_s), first_s, "right")

    grid_s = np.arange(SHORTEST_S, duration_s + 1e-6, HOP_S)
    quiet = pd.DataFrame({"end_s": grid_s[is_clear(grid_s - WINDOW_S, grid_s + early_s)]})
    tables = [quiet.assign(lead_ms=np.nan, usable=True)]
    for lead_ms in leads_ms:
        end_s = starts_s[starts_s >= 0] - lead_ms / 1000
        usable = is_clear(end_s - WINDOW_S, end_s) & (end_s >= SHORTEST_S) & (end_s <= duration_s)
        tables.append(pd.DataFrame({"end_s": end_s, "lead_ms": float(lead_ms), "usable": usable}))
    return pd.concat(tables, ignore_index=True)


@dataclass(frozen=True)
class Cutter:
    """Cuts windows from the spectrograms of whole stretches."""

    frames: Frames
    table: pd.DataFrame
    hop_samples: int

    def rows(self, balanced: bool = False) -> Rows:
        usable = self.table[self.table["usable"]]
        before_onset = usable["lead_ms"].notna()
        weights = 1 / before_onset.groupby(before_onset).transform("size").to_numpy()
        return Rows(usable.index.to_numpy(), self.gather, weights if balanced else None)

    def gather(self, numbers: np.ndarray) -> Batch:
        rows, size = self.table.loc[numbers], WINDOW_SAMPLES // self.hop_samples - 1
        cut = []
        for row, end_s in zip(rows["row"], rows["end_s"], strict=True):
            end = int(end_s * SAMPLE_RATE_HZ) // self.hop_samples - 1  # a frame is two hops wide
            heard = self.frames[row][:, max(0, end - size) : end]
            cut.append(np.pad(heard, ((0, 0), (size - heard.shape[1], 0)), constant_values=SILENCE))
        labels = torch.tensor(rows["lead_ms"].notna().to_numpy(np.float32))
        return {"features": torch.tensor(np.stack(cut)[:, None]).float(), "labels": labels}


class OnsetTask(Learner):
    monitor = "val/onset_auc"

    def loss(self, batch: Batch) -> Tensor:
        logits = self.network(batch["features"])[:, HEAD].float()
        return functional.binary_cross_entropy_with_logits(logits, batch["labels"])

    def on_validation_epoch_start(self) -> None:
        self.seen: list[Tensor] = []

    def validation_step(self, batch: Batch) -> None:
        scores = self.network(batch["features"])[:, HEAD].float().sigmoid()
        self.seen.append(torch.stack([scores, batch["labels"]]))

    def on_validation_epoch_end(self) -> None:
        scores, labels = torch.cat(self.seen, dim=1)
        self.log(self.monitor, binary_auroc(scores, labels.long()))


@dataclass
class Onset(Protocol):
    leads_ms: Sequence[int]
    early_s: float
    windows_per_epoch: int | None

    analysis = ONSETS
    layout = "sep28k"

    def speech(self, corpus: Corpus) -> Speech:
        require(corpus, "timeline")
        assert corpus.timeline
        return Speech.of(replace(corpus, clips=corpus.timeline.stretches))

    def fit(self, lesson: Lesson) -> tuple[nn.Module, dict[str, float]]:
        train, val = self._cutter(lesson.train), self._cutter(lesson.val)
        for part, each in (("training", train), ("validation", val)):
            require_classes(each.table.query("usable")["lead_ms"].notna(), "windows", part)
        size, seed = self.config["batch_size"], self.config["seed"]
        data = RowDataModule(
            train.rows(balanced=True), val.rows(), size, seed, self.windows_per_epoch
        )
        network = self.train(OnsetTask, self.network(), data, lesson)
        return network, thresholds(self._scored(network, val).assign(clip=val.table["row"]))

    def predict(self, model: Any, speech: Speech) -> pd.DataFrame:
        return self._scored(model[0], self._cutter(speech)).assign(**model[1])

    def weights(self, model: Any) -> Weights:
        return arrays_of(model[0]) | {name: np.array(value) for name, value in model[1].items()}

    def _cutter(self, speech: Speech) -> Cutter:
        assert speech.corpus.timeline
        events = speech.own_rows(speech.corpus.timeline.events)
        times_s, places = (
            events[["start_s", "end_s"]].to_numpy(float),
            events.groupby("row").indices,
        )
        tables = [
            windows(duration_s, times_s[places.get(row, [])], self.leads_ms, self.early_s).assign(
                row=row
            )
            for row, duration_s in speech.durations_s.items()
        ]
        hop_samples = self.config["model"]["front_end"]["hop_samples"]
        return Cutter(self.frames(speech), pd.concat(tables, ignore_index=True), hop_samples)

    @torch.no_grad()
    def _scored(self, network: nn.Module, cutter: Cutter) -> pd.DataFrame:
        """A score is a logit: near 1, probabilities would tie."""
        table = cutter.table.assign(
            score=np.nan, heard_s=cutter.table["end_s"].clip(upper=WINDOW_S)
        )
        for numbers in in_batches(cutter.rows().numbers, PREDICTING_BATCH):
            logits = network(cutter.gather(numbers)["features"].to(self.device))
            table.loc[numbers, "score"] = logits[:, HEAD].cpu().double().numpy()
        return table.drop(columns="usable")
