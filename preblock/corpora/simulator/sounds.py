"""The sound of each stuttering event, made from the word that it delays, and of a precursor."""

import numpy as np
from scipy.signal import lfilter

from preblock.audio import SAMPLE_RATE_HZ, Samples

PRECURSOR_S = 1.2
TREMOR_HZ = 7.0


def samples_in(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE_HZ)


def silence(seconds: float) -> Samples:
    return np.zeros(samples_in(seconds), np.float32)


def block(word: Samples, seconds: float, rng: np.random.Generator) -> Samples:
    """The word's first instant, then a closure with the odd faint click of strain."""
    closure = silence(seconds)
    closure[rng.integers(len(closure), size=4)] = 0.3 * np.abs(word).max()
    return np.concatenate([onset(word, 0.05), closure])


def prolongation(word: Samples, seconds: float, rng: np.random.Generator) -> Samples:
    """One pitch period from the word's first loud stretch, held."""
    shortest, longest = SAMPLE_RATE_HZ // 400, SAMPLE_RATE_HZ // 60
    steady = np.pad(word[_first_loud(word, 0.7) :], (0, 2 * longest))[: 2 * longest]
    likeness = np.correlate(steady, steady[:longest])
    period = steady[: shortest + int(likeness[shortest:longest].argmax())]
    wobble = np.sin(np.linspace(0, rng.uniform(2, 8), samples_in(seconds)))
    position = np.cumsum(1 + 0.02 * wobble)
    return fade(np.interp(position, np.arange(len(period)), period, period=len(period)))


def sound_rep(word: Samples, seconds: float, rng: np.random.Generator) -> Samples:
    """The word's first sound, again and again."""
    unit, pieces = onset(word, rng.uniform(0.07, 0.11)), list[Samples]()
    while sum(map(len, pieces)) < samples_in(seconds):
        pieces += [unit * np.float32(rng.uniform(0.8, 1.1)), silence(rng.uniform(0.09, 0.14))]
    return np.concatenate(pieces)


EVENTS = {"block": block, "prolongation": prolongation, "sound_rep": sound_rep}


def add_precursor(speech: Samples, start: int, strength: float) -> None:
    """Make the voice shake and turn harsh from `start`, in place and without moving any word."""
    stretch = speech[max(0, start) : max(0, start + samples_in(PRECURSOR_S))]
    if len(stretch) and strength:
        position = np.arange(len(stretch))
        tremor = np.sin(2 * np.pi * TREMOR_HZ * position / SAMPLE_RATE_HZ)
        shaken = np.interp(position + strength * samples_in(0.004) * tremor, position, stretch)
        # Mirroring the spectrum puts the voice's energy where speech has little of its own.
        stretch[:] = shaken * (1 + strength * 0.7 * (-1.0) ** position)


def recorded(speech: Samples, rng: np.random.Generator) -> Samples:
    """Speech with a level and a room noise of its own."""
    level_db, snr_db = rng.uniform(-30, -22), rng.uniform(20, 45)
    white = rng.standard_normal(len(speech))
    noise = lfilter([1], [1, -rng.uniform(0, 0.95)], white)
    mixed = speech / speech.std() + noise / noise.std() * 10 ** (-snr_db / 20)
    return (mixed * 10 ** (level_db / 20)).astype(np.float32)


def _first_loud(word: Samples, share_of_peak: float) -> int:
    return int((np.abs(word) >= share_of_peak * np.abs(word).max()).argmax())


def onset(word: Samples, seconds: float) -> Samples:
    return fade(word[_first_loud(word, 0.2) :][: samples_in(seconds)])


def fade(sound: np.ndarray) -> Samples:
    from_edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    return (sound * np.minimum(1, from_edge / samples_in(0.005))).astype(np.float32)
