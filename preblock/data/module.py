"""The DataModule: a corpus read, prepared and split, and served one fold at a time."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, Self

import pandas as pd
import torch
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from preblock.console import say
from preblock.corpora.audit import count_audio
from preblock.corpora.corpus import Corpus
from preblock.data import splits
from preblock.data.batches import Batch, Examples, TrainingBatches, in_batches
from preblock.data.dataset import Dataset
from preblock.data.lineage import Lineage
from preblock.errors import PreblockError
from preblock.files import digest

MOST_WORKERS = 4

Reader = Callable[[], Corpus]


class Preparer(Protocol):
    """What the DataModule needs of a task."""

    def prepare(self, corpus: Corpus) -> Dataset: ...
    def strata(self, dataset: Dataset) -> pd.Series: ...


class CorpusDataModule(LightningDataModule):
    dataset: Dataset
    train: Examples
    val: Examples | None
    sampler: Callable[..., TrainingBatches]

    def __init__(
        self,
        task: Preparer,
        corpus: Reader,
        split: splits.Splitter,
        batch_size: int,
        seed: int,
        test_corpus: Reader | None = None,
        reference: Reader | None = None,
        clips_per_speaker: int | None = None,
        workers: int | None = None,
    ) -> None:
        super().__init__()
        self.task, self.split, self.clips_per_speaker = task, split, clips_per_speaker
        self.readers = corpus, test_corpus, reference
        self.batch_size, self.seed, self.workers = batch_size, seed, workers
        self.other: Dataset | None = None  # of `test_corpus`
        self.reference: Dataset | None = None

    def setup(self, stage: str = "fit") -> None:
        if hasattr(self, "dataset") or hasattr(self, "train"):  # Lightning calls it for each fit
            return
        corpus, test_corpus, reference = self.readers
        dataset = self._prepared(corpus())
        self.dataset = splits.split(dataset, self.split, self.task.strata(dataset))
        if test_corpus:
            whole = self._prepared(test_corpus())
            whole = whole.with_table(whole.all_clips.assign(group=whole.speakers))
            self.other = unheard(whole, Lineage.of(dataset), "corpus")
        if reference:
            self.reference = Dataset.of(reference())

    @property
    def fingerprint(self) -> str:
        datasets = (self.dataset, self.other, self.reference)
        return digest([each and each.fingerprint for each in datasets])

    @property
    def content_fingerprint(self) -> str:
        """The same for every split and choice of the rows, so that a report can compare them."""
        datasets = (self.dataset, self.other, self.reference)
        return digest([e and replace(e, clips=e.all_clips, folds={}).fingerprint for e in datasets])

    def reference_for(self, test: Dataset) -> Dataset | None:
        """The reference speech, without the speakers that this fold is tested on."""
        reference = self.reference
        for tested in filter(None, (test, self.other)):
            if reference:
                reference = reference.where(~Lineage.of(tested).has_heard(reference, tested.corpus))
        if self.reference and not reference:
            raise PreblockError(
                "every speaker of reference is tested; give each a folder, and add others"
            )
        return reference

    def serving(
        self, train: Examples, val: Examples | None, sampler: Callable[..., TrainingBatches]
    ) -> Self:
        """A copy whose loaders give what a task has made of one fold."""
        module = copy(self)
        module.train, module.val = train, val if val and len(val.numbers) else None
        module.sampler = partial(
            sampler, examples=train, batch_size=self.batch_size, seed=self.seed
        )
        return module

    def train_dataloader(self) -> DataLoader[Batch]:
        return self._loader(self.train, self.sampler(self.trainer))

    def val_dataloader(self) -> DataLoader[Batch] | list[Any]:
        """Every process validates on every row, so none is counted twice or left out."""
        if not self.val:
            return []
        return self._loader(self.val, in_batches(self.val.numbers, self.batch_size))

    def _prepared(self, corpus: Corpus) -> Dataset:
        dataset = self.task.prepare(corpus).at_most(self.clips_per_speaker)
        found = f"{corpus.name}: {len(dataset):,} clips to use"
        if speakers := dataset.clips["speaker"].nunique():
            found += f", of {speakers:,} speakers"
        counts = count_audio(dataset.all_clips) if "audio" in dataset.all_clips else {}
        if lacking := [f"{n:,} {status}" for status, n in counts.items() if n and status != "ok"]:
            found += f"; other audio is {', '.join(lacking)}"
        say(found)
        return dataset

    def _loader(self, examples: Examples, batches: Any) -> DataLoader[Batch]:
        """On a GPU, workers fetch ahead. On a CPU they would only take its cores."""
        assert self.trainer is not None
        on_gpu, workers = self.trainer.strategy.root_device.type == "cuda", self.workers
        if workers is None:
            workers = min(MOST_WORKERS, (os.process_cpu_count() or 1) - 1) if on_gpu else 0
        return DataLoader(
            examples,
            batch_size=None,
            sampler=batches,
            num_workers=workers,
            persistent_workers=workers > 0,
            pin_memory=on_gpu,
            generator=torch.Generator(),  # else each new iterator draws from the epoch's seed
        )


def unheard(dataset: Dataset, lineage: Lineage, learned_from: str) -> Dataset:
    """The rows of another corpus that can test a model."""
    fresh = dataset.where(~lineage.has_heard(dataset))
    if not fresh:
        raise PreblockError(
            f"every speaker of {dataset.corpus.name} is in {learned_from} too; test on another"
        )
    if shared := len(dataset) - len(fresh):
        say(f"Leaving out {shared:,} clips, whose sound or speaker is in {learned_from}")
    return fresh
