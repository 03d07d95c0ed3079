"""One speaker's sentences joined, to stand for a longer reading."""

from functools import partial
from pathlib import Path

import pandas as pd

from preblock import audio
from preblock.corpora.audit import Span, inspect
from preblock.data.dataset import Dataset
from preblock.data.features import CACHE_VERSION, read_spans
from preblock.files import cache_dir, cached, digest
from preblock.inference.chunking import FRAME_SAMPLES
from preblock.inference.utterance import spoken_part

# For each passage of a speaker: its sentences, and whether the silence around them stays.
PLAN = ((3, True), (6, True), (3, False))
BREATH_FRAMES = 3


def passages(dataset: Dataset) -> tuple[pd.Series, pd.Series]:
    """The passage's number for each clip that is in one, and each passage's span."""
    numbers: dict[int, int] = {}
    paths: list[str] = []
    for _, spans in dataset.clips["span"].groupby(dataset.speakers):
        for count, pauses in PLAN:
            if len(own := spans[:count]) > 1:
                name = digest([CACHE_VERSION, pauses, [span.digest for span in own]])
                numbers |= dict.fromkeys(own.index, len(paths))
                paths.append(str(cached(f"passages/{name}.wav", partial(_join, own, pauses))))
            spans = spans[count:]
    found = inspect(pd.Series(paths), cache_dir())
    joined = [Span(path, 0, found[path].samples, found[path].digest) for path in paths]
    return pd.Series(numbers, dtype=int), pd.Series(joined, dtype=object)


def _join(spans: pd.Series, pauses: bool, path: Path) -> None:
    sounds = read_spans(spans.tolist())
    audio.write_wav(path, sounds if pauses else map(_trimmed, sounds))


def _trimmed(sound: audio.Samples) -> audio.Samples:
    part = spoken_part(sound, BREATH_FRAMES)
    return sound[part.start * FRAME_SAMPLES : part.stop * FRAME_SAMPLES]
