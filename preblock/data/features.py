"""Features computed once into a memory-mapped cache, named by the sound and the settings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from preblock import audio
from preblock.console import track
from preblock.corpora.audit import Span
from preblock.data import augmentation
from preblock.data.pairing import NONE
from preblock.files import cached, digest

CACHE_VERSION = 1  # raise it when the same settings would give other features
BATCH_CLIPS = 16

Extractor = Callable[[np.ndarray], np.ndarray]  # (clips, samples) -> (clips, ...)


@dataclass(frozen=True)
class Windows:
    """What a model hears for each row of a clips table: (rows, clips heard, *feature shape)."""

    features: np.ndarray | Path  # a path is mapped on use, so worker processes share the pages
    index: np.ndarray  # (rows, clips heard) into `features`; NONE is padding

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        features, index = self.distinct(), self.index[rows]
        windows = np.asarray(features[index])
        windows[index == NONE] = 0
        return windows

    def distinct(self) -> np.ndarray:
        """Each clip's features once."""
        if isinstance(self.features, Path):
            return np.load(self.features, mmap_mode="r")
        return self.features


def cached_windows(
    heard: list[list[Span | None]], settings: Any, make_extractor: Callable[[], Extractor]
) -> Windows:
    """`make_extractor` is called only if the cache lacks these features."""
    by_digest = {span.digest: span for history in heard for span in history if span}
    row_of = {name: row for row, name in enumerate(sorted(by_digest))}

    def build(path: Path) -> None:
        spans, extract = sorted(by_digest.values()), make_extractor()
        windows = map(audio.fit_to_window, read_spans(spans))
        with path.open("wb") as file:
            for first in track(range(0, len(spans), BATCH_CLIPS), "Computing features"):
                batch = extract(np.stack(list(islice(windows, BATCH_CLIPS))))
                if first == 0:
                    header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(batch))
                    header["shape"] = (len(spans), *batch.shape[1:])
                    np.lib.format.write_array_header_1_0(file, header)
                    data_start = file.tell()
                # Plain writes, since a full disk under a memory map is a crash and not an error.
                for span, features in zip(spans[first : first + len(batch)], batch, strict=True):
                    file.seek(data_start + row_of[span.digest] * features.nbytes)
                    file.write(features.tobytes())

    path = cached(f"features/{digest([CACHE_VERSION, settings, list(row_of)])}.npy", build)
    index = [[row_of[span.digest] if span else NONE for span in history] for history in heard]
    return Windows(path, np.array(index))


def read_spans(spans: Sequence[Span]) -> Iterator[audio.Samples]:
    """Neighbours in one file share one decoding."""
    for path, neighbours in groupby(spans, lambda span: span.path):
        samples = audio.load(path)
        for span in neighbours:
            sound = samples[span.start : span.stop]
            yield augmentation.apply(span.change, sound, span.digest) if span.change else sound
