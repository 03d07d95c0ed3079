"""Changed copies of a window, each with the origin of its frames."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from preblock.audio import WINDOW_SAMPLES, Samples
from preblock.data import channels, edits, non_speech
from preblock.data.channels import Noises

FRAMES = 75
FRAME_SAMPLES = WINDOW_SAMPLES // FRAMES


def _made(make: Callable[[int, Generator], np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda track, rng: edits.track(make(WINDOW_SAMPLES, rng))


EDITS: dict[str, Callable[[np.ndarray, Generator], np.ndarray]] = {
    "varied": lambda track, rng: track,
    "stuttered": edits.stutter,
    "paused": edits.pause,
    "between": lambda track, rng: edits.between_sentences(track[0], track[0], rng),
    "music": _made(non_speech.music),
    "typing": _made(non_speech.typing),
    "steady": _made(non_speech.steady),
}


def make(change: str, sound: Samples, noises: Noises, rng: Generator) -> tuple[Samples, np.ndarray]:
    """A window, and for each frame its frame in `sound` or the mark of what was put in."""
    track = edits.track(sound)
    if change != "original":
        track = edits.window(edits.at_any_speed(EDITS[change](track, rng), rng), rng)
        if change == "varied" or rng.random() < 0.5:
            track[0] = channels.any_channel(track[0], noises, rng)
    origin = track[1, FRAME_SAMPLES // 2 :: FRAME_SAMPLES]
    return track[0].astype(np.float32), np.where(origin < 0, origin, origin // FRAME_SAMPLES)
