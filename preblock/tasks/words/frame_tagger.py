"""Four flags for every 20 ms, from Whisper's encoder."""

from typing import Any

import numpy as np

from preblock.corpora.corpus import Corpus
from preblock.data.dataset import Dataset
from preblock.errors import PreblockError
from preblock.inference.chunking import FRAME_S
from preblock.labels import FLAGS
from preblock.report import analyses
from preblock.tasks.words.tagging import Sequences, Tagger

SLACK_S = 1.0  # aligners place a last word's end a little past the audio's


class FrameTagger(Tagger):
    analysis = analyses.FRAMES

    def prepare(self, corpus: Corpus) -> Dataset:
        dataset = self.with_flags(Dataset.of(corpus))
        words = dataset.table("words")
        if words["start_s"].isna().any():
            raise PreblockError(f"{corpus.name} has no word times; use text_tagger")
        if (late := words[words["start_s"] > words["row"].map(dataset.durations_s) + SLACK_S]).size:
            word = late.iloc[0]
            raise PreblockError(
                f"{word['clip']}: a word starts at {word['start_s']} s, after its audio"
            )
        return dataset

    def sequences(self, dataset: Dataset, network: Any) -> Sequences:
        frames, words = self.features(dataset.clips["span"]), dataset.table("words")
        times_s, flags = words[["start_s", "end_s"]].to_numpy(), words[list(FLAGS)].to_numpy()
        labels = {
            row: frame_labels(times_s[places], flags[places], frames.length(row))
            for row, places in words.groupby("row").indices.items()
        }
        return Sequences(frames.cut, labels, network.longest)


def frame_labels(times_s: np.ndarray, flags: np.ndarray, count: int) -> np.ndarray:
    """A frame has the flags of the words that cover its middle; between words it has none."""
    labels = np.zeros((count, len(FLAGS)), np.float16)
    for (first, end), own in zip(np.ceil(times_s / FRAME_S - 0.5).astype(int), flags, strict=True):
        labels[first:end] = np.fmax(labels[first:end], own)
    labels[:, np.isnan(flags).all(axis=0)] = np.nan
    return labels
