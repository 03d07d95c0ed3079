"""Changed copies of a clip: what real microphones do to it, and variety for training."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, resample_poly, sosfilt

from preblock import audio
from preblock.audio import SAMPLE_RATE_HZ, WINDOW_SAMPLES, Samples
from preblock.data import splices
from preblock.files import digest

Change = Callable[[np.ndarray, Generator], np.ndarray]

TELEPHONE_BAND = butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE_HZ, output="sos")


def apply(change: str, sound: Samples, seed: str) -> Samples:
    return CHANGES[change](sound, np.random.default_rng(int(digest(seed), 16))).astype(np.float32)


def noise(length: int, tilt: float, rng: Generator) -> np.ndarray:
    """Unit power. A tilt of 0 is white, 1 pink and 2 brown."""
    hz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE_HZ).clip(min=50)
    made = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) / hz ** (tilt / 2), length)
    return made / made.std()


def with_noise(sound: np.ndarray, rng: Generator, snr_db: float = 20) -> np.ndarray:
    return sound + noise(len(sound), rng.uniform(0, 1), rng) * sound.std() * 10 ** (-snr_db / 20)


def telephone(sound: np.ndarray, rng: Generator) -> np.ndarray:
    return resample_poly(resample_poly(sosfilt(TELEPHONE_BAND, sound), 1, 2), 2, 1)[: len(sound)]


def varied(sound: np.ndarray, rng: Generator) -> np.ndarray:
    """A window of the same speech, faster or slower, and at times through a worse microphone."""
    sound = resample_poly(sound, 40, rng.integers(34, 48))
    if (spare := len(sound) - WINDOW_SAMPLES) >= 0:
        sound = sound[rng.integers(spare + 1) :][:WINDOW_SAMPLES]
    else:
        before = rng.integers(-spare + 1)
        tone = splices.room_tone(sound, -spare, rng)
        sound = np.concatenate([tone[:before], sound, tone[before:]])
    if rng.random() < 0.2:
        sound = telephone(sound, rng)
    return with_noise(sound, rng, rng.uniform(15, 35)) if rng.random() < 0.3 else sound


def steady(sound: np.ndarray, rng: Generator) -> np.ndarray:
    """No speech at all: the clip's own room, or noise of any colour, perhaps with a hum."""
    made = noise(WINDOW_SAMPLES, rng.uniform(-0.5, 2.5), rng)
    if rng.random() < 0.3:
        room = splices.room_tone(sound, WINDOW_SAMPLES, rng)
        made = room / (room.std() + 1e-9)
    if rng.random() < 0.4:
        base_hz = rng.choice([50, 60, 100, 120, 10 ** rng.uniform(2, 3.3)])
        phase = 2 * np.pi * base_hz * np.arange(WINDOW_SAMPLES) / SAMPLE_RATE_HZ
        hum = sum(rng.random() * np.sin(k * phase) / k for k in range(1, rng.integers(2, 8)))
        made = made * 10 ** rng.uniform(-3, 0) + hum
    return made * 10 ** rng.uniform(-3.3, -1)


ROBUSTNESS: dict[str, Change] = {
    "gain": lambda sound, rng: sound * 10 ** (-20 / 20),
    "telephone": telephone,
    "opus": lambda sound, rng: audio.through_opus(sound.astype(np.float32), 16_000),
    "noise": with_noise,
}
CHANGES: dict[str, Change] = ROBUSTNESS | {
    "varied": varied,
    "spliced": lambda sound, rng: splices.disfluency(varied(sound, rng), rng),
    "paused": lambda sound, rng: splices.pause(varied(sound, rng), rng),
    "between": lambda sound, rng: splices.between_sentences(sound, WINDOW_SAMPLES, rng),
    "steady": steady,
}
