"""Whisper against what the speaker meant to say. Nothing is trained."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from preblock.audio import Samples
from preblock.corpora.corpus import Corpus
from preblock.corpora.words import is_disfluent
from preblock.data.frames import Frames, cached_frames
from preblock.data.speech import Speech, require
from preblock.errors import PreblockError
from preblock.export.converted import SPELLINGS_FILE, whisper_folder
from preblock.inference import intended, recogniser
from preblock.metrics.transcripts import OURS, SYSTEMS, compare
from preblock.protocols.protocol import Lesson, Protocol
from preblock.report.analyses import TRANSCRIPTS


@dataclass
class IntendedAsr(Protocol):
    systems: Sequence[str]

    analysis = TRANSCRIPTS

    def speech(self, corpus: Corpus) -> Speech:
        if unknown := set(self.systems) - set(SYSTEMS):
            raise PreblockError(
                f"task.systems has {min(unknown)}; choose from {', '.join(SYSTEMS)}"
            )
        require(corpus, "words")
        return Speech.of(corpus)

    def fit(self, lesson: Lesson) -> None:
        return None

    def predict(self, model: None, speech: Speech) -> pd.DataFrame:
        spellings = json.loads((whisper_folder(self._whisper) / SPELLINGS_FILE).read_bytes())
        words, rows = speech.table("words"), []
        speech = speech.where(speech.clips.index.to_series().isin(words["row"]))
        for system in self.systems:
            transcripts = self._transcripts(speech, system)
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
        return self.config["model"]["hub_id"]

    def _transcripts(self, speech: Speech, system: str) -> Frames:
        folder, threads = whisper_folder(self._whisper), torch.get_num_threads()

        def make_extractor() -> Callable[[Samples], np.ndarray]:
            whisper = recogniser.Recogniser(folder, 1, threads)
            if system == OURS:
                return lambda sound: np.array([w.text for w in whisper.words([sound], False)], str)
            return lambda sound: np.array(whisper.plain(sound), str)

        settings = [folder.name, system, recogniser.VERSION]
        return cached_frames(speech.clips["span"], settings, make_extractor, threads)
