"""Prediction from true onset times: audio that ends shortly before an event, and holds none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_S, WINDOW_SAMPLES
from preblock.corpora.corpus import Corpus
from preblock.data.batches import Batch, Examples
from preblock.data.dataset import Dataset, require
from preblock.data.features import Features
from preblock.errors import PreblockError
from preblock.labels import HEADS
from preblock.metrics.onsets import HOP_S, thresholds
from preblock.models.log_mel import SILENCE
from preblock.report import analyses
from preblock.tasks.network import NetworkTask
from preblock.tasks.prediction import predict
from preblock.tasks.task import Fold, Weights, arrays_of, require_classes

SHORTEST_S = 1.0  # of audio in a window; silence fills the rest
HEAD = HEADS.index("preblock")
PREDICTING_BATCH = 64


def windows(
    duration_s: float, events_s: np.ndarray, leads_ms: Sequence[int], early_s: float
) -> pd.DataFrame:
    """A stretch's rows, as `metrics.onsets` describes them. `usable` ones hold no event."""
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

    frames: Features
    table: pd.DataFrame
    hop_samples: int

    def examples(self, balanced: bool = False) -> Examples:
        usable = self.table[self.table["usable"]]
        before_onset = usable["lead_ms"].notna()
        weights = 1 / before_onset.groupby(before_onset).transform("size").to_numpy()
        return Examples(usable.index.to_numpy(), self.gather, weights if balanced else None)

    def gather(self, numbers: np.ndarray) -> Batch:
        rows, size = self.table.loc[numbers], WINDOW_SAMPLES // self.hop_samples - 1
        cut = []
        for row, end_s in zip(rows["row"], rows["end_s"], strict=True):
            end = int(end_s * SAMPLE_RATE_HZ) // self.hop_samples - 1  # a frame is two hops wide
            heard = self.frames.cut(row, np.s_[:, max(0, end - size) : end])
            cut.append(np.pad(heard, ((0, 0), (size - heard.shape[1], 0)), constant_values=SILENCE))
        labels = torch.tensor(rows["lead_ms"].notna().to_numpy(np.float32))
        return {"features": torch.tensor(np.stack(cut)[:, None]).float(), "labels": labels}


class Onset(NetworkTask):
    leads_ms: Sequence[int]
    early_s: float
    windows_per_epoch: int | None

    analysis, layout = analyses.ONSETS, "sep28k"

    def loss(self, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(*self.scores(batch)["onset"])

    def scores(self, batch: Batch) -> dict[str, tuple[Tensor, Tensor]]:
        return {"onset": (self.network(batch["features"])[:, HEAD].float(), batch["labels"])}

    def prepare(self, corpus: Corpus) -> Dataset:
        if self.model["clips"] > 1:
            raise PreblockError("model.clips would do nothing in task=onset; leave it out")
        require(corpus, "timeline")
        assert corpus.timeline
        return Dataset.of(replace(corpus, clips=corpus.timeline.stretches))

    def fit(self, fold: Fold) -> tuple[nn.Module, dict[str, float]]:
        train, val = self._cutter(fold.train), self._cutter(fold.val)
        for part, each in (("training", train), ("validation", val)):
            require_classes(each.table.query("usable")["lead_ms"].notna(), "windows", part)
        examples = replace(train.examples(balanced=True), per_epoch=self.windows_per_epoch)
        network = self.train_network(
            self.new_network(), fold, examples, val.examples(), "val/onset_auc"
        )
        return network, thresholds(self._scored(network, val).assign(clip=val.table["row"]))

    def predict(self, model: Any, dataset: Dataset) -> pd.DataFrame:
        return self._scored(model[0], self._cutter(dataset)).assign(**model[1])

    def weights(self, model: Any) -> Weights:
        return arrays_of(model[0]) | {name: np.array(value) for name, value in model[1].items()}

    def _cutter(self, dataset: Dataset) -> Cutter:
        assert dataset.corpus.timeline
        events = dataset.own_rows(dataset.corpus.timeline.events)
        times_s, places = (
            events[["start_s", "end_s"]].to_numpy(float),
            events.groupby("row").indices,
        )
        tables = [
            windows(duration_s, times_s[places.get(row, [])], self.leads_ms, self.early_s).assign(
                row=row
            )
            for row, duration_s in dataset.durations_s.items()
        ]
        hop_samples = self.model["front_end"]["hop_samples"]
        return Cutter(
            self.features(dataset.clips["span"]), pd.concat(tables, ignore_index=True), hop_samples
        )

    def _scored(self, network: nn.Module, cutter: Cutter) -> pd.DataFrame:
        """A score is a logit: near 1, probabilities would tie."""
        table = cutter.table.assign(
            score=np.nan, heard_s=cutter.table["end_s"].clip(upper=WINDOW_S)
        )
        examples = cutter.examples()
        logits = predict(network, examples, self.accelerator, PREDICTING_BATCH)
        table.loc[examples.numbers, "score"] = logits[:, HEAD].astype(float)
        return table.drop(columns="usable")
