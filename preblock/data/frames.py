"""Features of whole utterances, computed once each and shared by all folds and experiments."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from preblock.audio import Samples
from preblock.console import track
from preblock.corpora.audit import Span
from preblock.data.features import CACHE_VERSION, read_spans
from preblock.files import atomic, cache_dir, digest

Extractor = Callable[[Samples], np.ndarray]


@dataclass(frozen=True)
class Frames:
    """An array for each row of a clips table."""

    paths: dict[int, Path]

    def __getitem__(self, row: int) -> np.ndarray:
        return np.load(self.paths[row], mmap_mode="r")


def cached_frames(
    spans: pd.Series, settings: Any, make_extractor: Callable[[], Extractor], threads: int
) -> Frames:
    """A file for each utterance, so a stopped job loses none and a subset costs nothing."""
    folder = cache_dir() / "frames" / digest([CACHE_VERSION, settings])

    def path_of(span: Span) -> Path:
        return folder / f"{digest(span.digest)}.npy"

    def compute(in_one_file: list[Span]) -> None:
        for span, samples in zip(in_one_file, read_spans(in_one_file), strict=True):
            with atomic(path_of(span)) as draft:
                np.save(draft, extract(samples))

    if lacking := sorted({span for span in spans if not path_of(span).exists()}):
        extract = make_extractor()
        jobs = [list(group) for _, group in groupby(lacking, lambda span: span.path)]
        with ThreadPoolExecutor(threads) as pool:
            list(track(pool.map(compute, jobs), "Computing features", len(jobs)))
    return Frames({row: path_of(span) for row, span in spans.items()})
