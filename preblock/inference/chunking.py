"""Cut what is too long for a model into overlapping chunks, and join its outputs again."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from preblock.audio import SAMPLE_RATE_HZ, Samples

FRAME_S = 0.02  # of Whisper's and wav2vec 2.0's outputs
FRAME_SAMPLES = round(FRAME_S * SAMPLE_RATE_HZ)
CUT_WITHIN_SAMPLES, QUIET_SAMPLES = 10 * SAMPLE_RATE_HZ, SAMPLE_RATE_HZ // 5


class Chunk(NamedTuple):
    """A model is given `start` to `stop`, and answers for `first` to `end`."""

    start: int
    first: int
    end: int
    stop: int

    @property
    def own(self) -> slice:
        """Where the part that it answers for lies in the chunk."""
        return slice(self.first - self.start, self.end - self.start)


def overlapping(length: int, longest: int, context: int) -> list[Chunk]:
    """Chunks of like size and at most `longest`, which answer for every place exactly once."""
    count = 1 if length <= longest else -(-length // (longest - 2 * context))
    edges = [length * number // count for number in range(count + 1)]
    return [
        Chunk(max(0, first - context), first, end, min(length, end + context))
        for first, end in pairwise(edges)
    ]


def framewise(
    samples: Samples,
    encode: Callable[[Samples], np.ndarray],
    longest_s: float,
    context_s: float,
    map_all: Callable[..., Iterable[np.ndarray]] = map,
) -> np.ndarray:
    """`encode` gives a row for each 20 ms of a chunk; this gives them for any length."""
    count = max(2, len(samples) // FRAME_SAMPLES)
    samples = np.pad(samples, (0, max(0, count * FRAME_SAMPLES - len(samples))))
    chunks = overlapping(count, round(longest_s / FRAME_S), round(context_s / FRAME_S))

    def own_frames(chunk: Chunk) -> np.ndarray:
        return encode(samples[chunk.start * FRAME_SAMPLES : chunk.stop * FRAME_SAMPLES])[chunk.own]

    return np.concatenate(list(map_all(own_frames, chunks)))


def parts(blocks: Iterable[Samples], part_s: int) -> Iterator[Samples]:
    """A recording in parts, each cut at a quiet moment, so that its length costs no memory."""
    held, first = np.zeros(0, np.float32), part_s * SAMPLE_RATE_HZ
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > first + 2 * CUT_WITHIN_SAMPLES:
            levels = held[first : first + CUT_WITHIN_SAMPLES].reshape(-1, QUIET_SAMPLES).std(axis=1)
            part, held = np.split(held, [first + int((levels.argmin() + 0.5) * QUIET_SAMPLES)])
            yield part
    yield held
