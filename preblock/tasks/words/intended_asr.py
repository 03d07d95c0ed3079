"""Whisper against what the speaker meant to say. Nothing is trained."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from preblock.audio import Samples
from preblock.corpora.corpus import Corpus
from preblock.corpora.words import is_disfluent
from preblock.data.dataset import Dataset, require
from preblock.data.features import Extract, Extractor, Features
from preblock.errors import PreblockError
from preblock.export.converted import SPELLINGS_FILE, whisper_folder
from preblock.inference import intended, recogniser
from preblock.metrics.transcripts import OURS, SYSTEMS, compare
from preblock.report import analyses
from preblock.tasks.task import Fold, Task


class IntendedAsr(Task):
    systems: Sequence[str]

    analysis = analyses.TRANSCRIPTS

    def prepare(self, corpus: Corpus) -> Dataset:
        if unknown := set(self.systems) - set(SYSTEMS):
            raise PreblockError(
                f"task.systems has {min(unknown)}; choose from {', '.join(SYSTEMS)}"
            )
        require(corpus, "words")
        return Dataset.of(corpus)

    def fit(self, fold: Fold) -> None:
        return None

    def predict(self, model: None, dataset: Dataset) -> pd.DataFrame:
        spellings = json.loads((whisper_folder(self._whisper) / SPELLINGS_FILE).read_bytes())
        words, rows = dataset.table("words"), []
        dataset = dataset.where(dataset.clips.index.to_series().isin(words["row"]))
        for system in self.systems:
            transcripts = self._transcripts(dataset, system)
            for row, said in words.groupby("row"):
                written = transcripts[row].tolist()
                if system == OURS:
                    flags = intended.tag(written)
                    written = [
                        word for word, found in zip(written, flags, strict=True) if not found
                    ]
                counts = compare(said, is_disfluent(said).tolist(), " ".join(written), spellings)
                rows.append({"row": row, "system": system, **counts})
        return pd.DataFrame(rows)

    @property
    def _whisper(self) -> str:
        return self.model["hub_id"]

    def _transcripts(self, dataset: Dataset, system: str) -> Features:
        folder, threads = whisper_folder(self._whisper), torch.get_num_threads()

        settings, load = [folder.name, system, recogniser.VERSION], partial(_load, folder, system)
        return Features(
            dataset.clips["span"], Extractor(settings, partial(load, threads), 1, threads)
        )


def _load(folder: Path, system: str, threads: int) -> Extract:
    whisper = recogniser.Recogniser(folder, 1, threads)

    def transcribe(sound: Samples) -> list[str]:
        if system == OURS:
            return [word.text for word in whisper.words([sound], False)]
        return whisper.plain(sound)

    return lambda sounds: [np.array(transcribe(sound), str) for sound in sounds]
