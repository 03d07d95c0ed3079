"""Four flags for every 20 ms, from Whisper's encoder."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from preblock.corpora.corpus import Corpus
from preblock.data.speech import Speech
from preblock.errors import PreblockError
from preblock.inference.chunking import FRAME_S
from preblock.labels import FLAGS
from preblock.protocols.tagging import Sequences, Tagger
from preblock.report.analyses import FRAMES

SLACK_S = 1.0  # aligners place a last word's end a little past the audio's


@dataclass
class FrameTagger(Tagger):
    analysis = FRAMES

    def speech(self, corpus: Corpus) -> Speech:
        speech = self.with_flags(corpus, needs_audio=True)
        words = speech.table("words")
        if words["start_s"].isna().any():
            raise PreblockError(f"{corpus.name} has no word times; use text_tagger")
        if (late := words[words["start_s"] > words["row"].map(speech.durations_s) + SLACK_S]).size:
            word = late.iloc[0]
            raise PreblockError(
                f"{word['clip']}: a word starts at {word['start_s']} s, after its audio"
            )
        return speech

    def sequences(self, speech: Speech, network: Any) -> Sequences:
        frames, words = self.frames(speech), speech.table("words")
        times_s, flags = words[["start_s", "end_s"]].to_numpy(), words[list(FLAGS)].to_numpy()
        labels = {
            row: frame_labels(times_s[places], flags[places], len(frames[row]))
            for row, places in words.groupby("row").indices.items()
        }
        return Sequences(frames, labels, network.longest)


def frame_labels(times_s: np.ndarray, flags: np.ndarray, count: int) -> np.ndarray:
    """A frame has the flags of the words that cover its middle; between words it has none."""
    labels = np.zeros((count, len(FLAGS)), np.float16)
    for (first, end), own in zip(np.ceil(times_s / FRAME_S - 0.5).astype(int), flags, strict=True):
        labels[first:end] = np.fmax(labels[first:end], own)
    labels[:, np.isnan(flags).all(axis=0)] = np.nan
    return labels
