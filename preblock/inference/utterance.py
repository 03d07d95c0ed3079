"""An utterance as the rating heads hear it, the same in training and in use."""

from collections.abc import Callable, Iterable

import numpy as np

from preblock.audio import SPEECH_RMS, Samples
from preblock.inference.chunking import FRAME_SAMPLES, framewise
from preblock.inference.voice_activity import Envelope, decibels

# An encoder's frames tell their place. In short pieces they cannot tell an utterance's length,
# which goes with poor ratings only where everyone reads one short sentence.
PIECE_S, CONTEXT_S = 3.6, 0.3
MARGIN_FRAMES, SHORTEST_SOUND_FRAMES = 10, 4
BELOW_LOUDEST_DB, FLOOR_DB = 22, -60


def levels_of(samples: Samples) -> np.ndarray:
    (envelope := Envelope()).push(np.pad(samples, (0, max(0, FRAME_SAMPLES - len(samples)))))
    return envelope.levels


def is_loud(level_db: np.ndarray) -> np.ndarray:
    """Judged by the loudest 100 ms, which added silence does not move."""
    return level_db > np.sort(level_db)[-5:].min() - BELOW_LOUDEST_DB


def spoken_part(samples: Samples, margin_frames: int = MARGIN_FRAMES) -> slice:
    """The frames from just before the first sound to just after the last. A click is no sound."""
    loud = is_loud(decibels(levels_of(samples)))
    (ends,) = (np.convolve(loud, np.ones(SHORTEST_SOUND_FRAMES)) == SHORTEST_SOUND_FRAMES).nonzero()
    if not len(ends):
        return slice(0, len(loud))
    first = ends[0] + 1 - SHORTEST_SOUND_FRAMES
    return slice(max(0, first - margin_frames), min(len(loud), ends[-1] + 1 + margin_frames))


def hear(
    samples: Samples,
    encode: Callable[[Samples], np.ndarray],
    map_all: Callable[..., Iterable[np.ndarray]] = map,
) -> np.ndarray:
    """(frames of the spoken part, the encoder's width + 1); the last column is the level in dB."""
    part = spoken_part(samples)
    samples = samples[part.start * FRAME_SAMPLES : part.stop * FRAME_SAMPLES]
    levels = levels_of(samples)
    loud = levels[is_loud(decibels(levels))]
    speech_rms = np.float32(max(1e-5, np.sqrt(np.square(loud).mean())))
    frames = framewise(samples * (SPEECH_RMS / speech_rms), encode, PIECE_S, CONTEXT_S, map_all)
    level_db = np.resize(decibels(levels / speech_rms).clip(min=FLOOR_DB), len(frames))
    return np.column_stack([frames, level_db]).astype(np.float16)
