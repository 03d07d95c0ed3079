"""Sounds that are not speech, though they repeat, hold and stop as stuttering does."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from preblock.audio import SAMPLE_RATE_HZ
from preblock.corpora.simulator.sounds import samples_in

SCALE_SEMITONES = (0, 2, 3, 4, 5, 7, 9, 10, 12, 14, 16)
TABLE = np.linspace(0, 2 * np.pi, 512, endpoint=False)  # one period of an instrument


def noise(length: int, tilt: float, rng: Generator) -> np.ndarray:
    """Unit power. A tilt of 0 is white, 1 pink and 2 brown."""
    hz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE_HZ).clip(min=50)
    made = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) / hz ** (tilt / 2), length)
    return made / made.std()


def steady(length: int, rng: Generator) -> np.ndarray:
    """Noise of any colour, perhaps with a hum."""
    made = noise(length, rng.uniform(-0.5, 2.5), rng)
    if rng.random() < 0.5:
        base_hz = rng.choice([50, 60, 100, 120, 10 ** rng.uniform(2, 3.3)])
        phase = 2 * np.pi * base_hz * np.arange(length) / SAMPLE_RATE_HZ
        hum = sum(rng.random() * np.sin(k * phase) / k for k in range(1, rng.integers(2, 8)))
        made = made * 10 ** rng.uniform(-3, 0) + hum
    return made


def typing(length: int, rng: Generator) -> np.ndarray:
    """Clicks and knocks, in or out of time."""
    made, at = np.zeros(length), rng.uniform(0, 0.5)
    gap_s, jitter = 10 ** rng.uniform(-1.1, -0.2), rng.choice([0, 0.3, 0.7])
    decay_s, ring_hz = 10 ** rng.uniform(-2.7, -1.4), 10 ** rng.uniform(2.1, 3.7)
    while (start := samples_in(at)) < length:
        hit = _hit(decay_s, ring_hz * rng.uniform(0.85, 1.15), rng)[: length - start]
        made[start : start + len(hit)] += rng.uniform(0.3, 1) * hit
        at += gap_s * rng.lognormal(0, jitter)
    return made


def music(length: int, rng: Generator) -> np.ndarray:
    """One to four instruments in one key and tempo, perhaps with drums."""
    beat_s, key_hz = rng.uniform(0.12, 0.6), 55 * 2 ** rng.uniform(0, 2)
    parts = [_part(length, beat_s, key_hz, rng) for _ in range(rng.integers(1, 5))]
    for _ in range(rng.choice([0, 0, 1, 3])):
        hit = _hit(10 ** rng.uniform(-2, -1), 10 ** rng.uniform(1.7, 3.8), rng)
        bar = np.zeros(samples_in(beat_s * rng.choice([0.5, 1, 2])))
        bar[: len(hit)] = hit[: len(bar)]
        parts.append(np.roll(np.resize(bar, length), samples_in(beat_s * rng.integers(2))))
    return np.sum([part / (part.std() + 1e-9) * rng.uniform(0.3, 1) for part in parts], axis=0)


def _part(length: int, beat_s: float, key_hz: float, rng: Generator) -> np.ndarray:
    root_hz = key_hz * 2 ** rng.integers(4)
    harmonics = np.arange(1, min(int(rng.choice([2, 5, 12, 40])), int(3500 / root_hz) + 2))
    strengths = rng.lognormal(0, 0.7, len(harmonics)) / harmonics ** rng.uniform(0.3, 2)
    period = strengths @ np.sin(harmonics[:, None] * TABLE)
    attack_s, decay_s = 10 ** rng.uniform(-2.7, -0.9), 10 ** rng.uniform(-1.2, 0.8)
    vibrato, held_share = rng.choice([0, 0, 0.005, 0.02]), rng.choice([0.5, 0.9, 1, 2])
    made, start, pace = np.zeros(length), 0, rng.choice([1, 1, 2, 4])
    repeats, step = rng.choice([0.1, 0.5, 0.9]), 0
    while start < length:
        count = samples_in(beat_s * pace * rng.choice([1, 1, 1, 2]))
        time_s = np.arange(min(int(count * held_share), length - start)) / SAMPLE_RATE_HZ
        step = step if rng.random() < repeats else rng.choice(SCALE_SEMITONES)
        turns = root_hz * 2 ** (step / 12) * (time_s + vibrato / 35 * np.sin(35 * time_s))
        edges = np.minimum(time_s / attack_s, time_s[::-1] / 0.01).clip(max=1)
        note = period[(turns * len(TABLE)).astype(int) % len(TABLE)] * np.exp(-time_s / decay_s)
        made[start : start + len(note)] += note * edges * (rng.random() < 0.9)
        start += count
    return made


def _hit(decay_s: float, ring_hz: float, rng: Generator) -> np.ndarray:
    time_s = np.arange(samples_in(6 * decay_s)) / SAMPLE_RATE_HZ
    radius, angle = rng.uniform(0.6, 0.99), 2 * np.pi * ring_hz / SAMPLE_RATE_HZ
    burst = rng.standard_normal(len(time_s)) * np.exp(-time_s / decay_s)
    rung = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], burst)
    return rung / np.abs(rung).max()
