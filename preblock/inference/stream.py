"""Decisions from samples as they arrive."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from preblock.audio import SAMPLE_RATE_HZ, Resampler, Samples
from preblock.inference.description import Description

Scores = dict[str, float]
Runner = Callable[..., list[np.ndarray]]  # a graph's inputs, in a batch of one -> its outputs


@dataclass(frozen=True, slots=True)
class Decision:
    time_s: float  # the end of the window that the scores are about
    scores: Scores


class Stream:
    """Decides once it has a whole window, and then at every hop."""

    def __init__(
        self,
        description: Description,
        run: Runner,
        sample_rate_hz: int = SAMPLE_RATE_HZ,
        map_all: Callable[..., Iterable] = map,
    ) -> None:
        """`map_all` may run windows in parallel; a model with state takes its hops in turn."""
        self._description, self._run, self._sample_rate_hz = description, run, sample_rate_hz
        self._map_all = map if description.state_size else map_all
        self._hop, self._window, self._history = (
            round(seconds * SAMPLE_RATE_HZ)
            for seconds in (description.hop_s, description.window_s, description.history_s)
        )
        (self._taken,) = description.input_shape
        self.reset()

    def reset(self) -> None:
        """Forget all audio and the speaker's rate, and count time from zero again."""
        self._resampler = Resampler(self._sample_rate_hz)
        self._pending = np.zeros(self._history, np.float32)  # from the next input's first sample
        self._state = first_state(self._description)
        self._next_end = self._taken - self._history

    def push(self, samples: ArrayLike) -> list[Decision]:
        """Take any number of samples, and return the decisions that they complete."""
        return self.take(self._resampler.push(samples))

    def finish(self) -> list[Decision]:
        """End the audio, and reset. Resampling lags by a millisecond or two, so one may be left."""
        decisions = self.take(self._resampler.flush())
        self.reset()
        return decisions

    def take(self, block: Samples) -> list[Decision]:
        """As `push`, for what `audio` has already checked and brought to 16 kHz."""
        pending = np.concatenate([self._pending, block])
        starts = range(0, len(pending) - self._taken + 1, self._hop)
        inputs = [pending[None, start : start + self._taken] for start in starts]
        decisions = [
            Decision(end / SAMPLE_RATE_HZ, scores)
            for start, scores in zip(starts, self._map_all(self._scores, inputs), strict=True)
            if (end := self._next_end + start) >= self._window
        ]
        used = len(starts) * self._hop
        self._pending = pending[used:].copy() if used else pending  # a view would keep all alive
        self._next_end += used
        return decisions

    def _scores(self, samples: np.ndarray) -> Scores:
        names, values = self._description.outputs, self._run(samples, *self._state)
        self._state = values[len(values) - len(self._state) :]
        return {name: value.item() for name, value in zip(names, values, strict=False)}


def first_state(description: Description) -> list[np.ndarray]:
    return [np.zeros((1, description.state_size), np.float32)] if description.state_size else []


def run_on_window(description: Description, run: Runner, heard: np.ndarray) -> np.ndarray:
    """The scores for all that one decision depends on, then any last frames, from a fresh start."""
    state = first_state(description)
    count = len(description.graph_outputs) - len(state)
    for piece in np.split(heard, heard.shape[1] // description.input_shape[0], axis=1):
        values = run(piece, *state)
        state = values[count:]
    return np.concatenate([each.ravel() for each in values[:count]])
