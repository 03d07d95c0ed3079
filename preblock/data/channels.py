"""What rooms, microphones and lines do to a sound. None of them moves it in time."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, resample_poly, sosfilt

from preblock.audio import SAMPLE_RATE_HZ
from preblock.corpora.simulator.sounds import samples_in
from preblock.data import non_speech

TELEPHONE_BAND = butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE_HZ, output="sos")
Noises = Sequence[np.ndarray]  # recordings of everyday sound


def telephone(sound: np.ndarray) -> np.ndarray:
    return resample_poly(resample_poly(sosfilt(TELEPHONE_BAND, sound), 1, 2), 2, 1)[: len(sound)]


def quantised(sound: np.ndarray, bits: int) -> np.ndarray:
    return np.rint(sound * 2 ** (bits - 1)) / 2 ** (bits - 1)


def mixed(sound: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    return sound + noise * sound.std() / (noise.std() + 1e-9) * 10 ** (-snr_db / 20)


def everyday(length: int, noises: Noises, rng: Generator) -> np.ndarray:
    """Recorded noise, or pink noise where there is none."""
    if not noises:
        return non_speech.noise(length, 1, rng)
    chosen = rng.integers(len(noises), size=length // min(map(len, noises)) + 2).tolist()
    joined = np.concatenate([noises[at] / (noises[at].std() + 1e-9) for at in chosen])
    return joined[rng.integers(len(noises[chosen[0]])) :][:length]


def reverberant(sound: np.ndarray, rt60_s: float, direct_db: float, rng: Generator) -> np.ndarray:
    """`direct_db` is the direct sound's energy over the echoes'."""
    count = samples_in(rt60_s)
    echoes = non_speech.noise(count, rng.uniform(0, 0.7), rng) * np.logspace(0, -3, count)
    echoes *= 10 ** (-direct_db / 20) / np.linalg.norm(echoes)
    echoes[0] = 1
    heard = fftconvolve(sound, echoes)[: len(sound)]
    return heard * sound.std() / (heard.std() + 1e-12)


def any_channel(sound: np.ndarray, noises: Noises, rng: Generator) -> np.ndarray:
    """A few faults at once, of any strength."""
    if rng.random() < 0.35:
        sound = reverberant(sound, rng.uniform(0.2, 0.9), rng.uniform(-8, 8), rng)
    if rng.random() < 0.35:
        sound = mixed(sound, everyday(len(sound), noises, rng), rng.uniform(8, 25))
    if rng.random() < 0.25:
        sound = mixed(sound, non_speech.steady(len(sound), rng), rng.uniform(10, 35))
    if rng.random() < 0.2:
        sound = telephone(sound)
    elif rng.random() < 0.25:
        cut = butter(8, rng.uniform(3500, 7000), fs=SAMPLE_RATE_HZ, output="sos")
        sound = sosfilt(cut, sound)
    if rng.random() < 0.2:
        sound = quantised(sound / (sound.std() + 1e-9) * 10 ** rng.uniform(-2, -1), 8)
    return sound


# What a model is tested through.
CONDITIONS: dict[str, Callable[[np.ndarray, Noises, Generator], np.ndarray]] = {
    "quiet": lambda sound, noises, rng: quantised(sound / 100, 16),
    "offset": lambda sound, noises, rng: sound + 0.1,
    "eight_bits": lambda sound, noises, rng: quantised(sound, 8),
    "telephone": lambda sound, noises, rng: telephone(sound),
    "noise": lambda sound, noises, rng: mixed(sound, everyday(len(sound), noises, rng), 15),
    "room": lambda sound, noises, rng: reverberant(sound, 0.5, 0, rng),
}
