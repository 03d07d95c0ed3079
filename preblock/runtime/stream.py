"""Decisions from samples as they arrive."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from preblock.audio import SAMPLE_RATE_HZ, Samples, as_samples
from preblock.runtime.description import Description

Scores = dict[str, float]


@dataclass(frozen=True, slots=True)
class Decision:
    time_s: float  # the end of the window that the scores are about
    scores: Scores


class Stream:
    """Decides once it has a whole window, and then at every hop."""

    def __init__(
        self, description: Description, score_all: Callable[[list[Samples]], Iterable[Scores]]
    ) -> None:
        self._score_all = score_all
        self._hop, self._window, self._history = (
            round(seconds * SAMPLE_RATE_HZ)
            for seconds in (description.hop_s, description.window_s, description.history_s)
        )
        self.reset()

    def reset(self) -> None:
        """Forget all audio, and count time from zero again."""
        self._pending = np.zeros(self._history, np.float32)  # from the next decision's first sample
        self._next_end = self._window

    def push(self, samples: ArrayLike) -> list[Decision]:
        """Take any number of 16 kHz samples, and return the decisions that they complete."""
        pending = np.concatenate([self._pending, as_samples(samples)])
        heard = self._history + self._window
        starts = range(0, len(pending) - heard + 1, self._hop)
        scores = self._score_all([pending[start : start + heard] for start in starts])
        decisions = [
            Decision((self._next_end + start) / SAMPLE_RATE_HZ, each)
            for start, each in zip(starts, scores, strict=True)
        ]
        used = len(starts) * self._hop
        self._pending = pending[used:].copy() if used else pending  # a view would keep all alive
        self._next_end += used
        return decisions
