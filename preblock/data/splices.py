"""Disfluencies and ordinary pauses, cut into real speech."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d

from preblock.corpora.simulator.sounds import fade, samples_in

FRAME = samples_in(0.01)
GRAIN = samples_in(0.04)
SEARCH = samples_in(0.008)  # covers a pitch period, either way


def room_tone(sound: np.ndarray, length: int, rng: Generator) -> np.ndarray:
    """Noise with the spectrum of the sound's quietest moments, and at least 25 dB below it."""
    grains = np.resize(sound, (max(1, len(sound) // GRAIN), GRAIN))
    quietest = grains[np.argsort(grains.std(axis=1))[:3]]
    shape = np.abs(np.fft.rfft(quietest * np.hanning(GRAIN))).mean(axis=0)
    spectrum = np.fft.rfft(rng.standard_normal(length + GRAIN))
    spectrum *= np.interp(np.linspace(0, 1, len(spectrum)), np.linspace(0, 1, len(shape)), shape)
    tone = np.fft.irfft(spectrum)
    return (tone / (tone.std() + 1e-12) * min(quietest.std(), sound.std() / 18))[:length]


def disfluency(sound: np.ndarray, rng: Generator) -> np.ndarray:
    """Delay one syllable with a repetition, a block or a prolongation. The length is kept."""
    onsets = _onsets(sound)
    at = int(rng.choice(onsets))

    def gap(shortest_s: float, longest_s: float) -> np.ndarray:
        return room_tone(sound, samples_in(rng.uniform(shortest_s, longest_s)), rng)

    def tries(unit_s: float, count: int) -> list[np.ndarray]:
        made = []
        for _ in range(count):
            unit = sound[at : at + samples_in(unit_s * rng.uniform(0.75, 1.25))]
            made += [fade(unit) * rng.uniform(0.6, 1.1), gap(0.03, 0.3)]
        return made

    match rng.integers(5):
        case 0 | 1:
            pieces = tries(rng.uniform(0.07, 0.2), int(rng.integers(1, 5)))
        case 2:
            pieces = tries(rng.uniform(0.25, 0.5), int(rng.integers(1, 3)))
        case 3:
            pieces = [*tries(0.06, int(rng.integers(2))), gap(0.3, 1.2)]
        case _:
            at += samples_in(rng.uniform(-0.05, 0.12))
            pieces = [_held(sound, at, samples_in(rng.uniform(0.3, 1.1)), rng)]
    joined = np.concatenate([fade(sound[:at]), *pieces, fade(sound[at:])])
    added = len(joined) - len(sound)
    # Drop what no longer fits from either end, but keep the disfluency.
    earliest = min(added, max(0, at + added + samples_in(0.3) - len(sound)))
    return joined[rng.integers(earliest, max(earliest, min(added, at)) + 1) :][: len(sound)]


def pause(sound: np.ndarray, rng: Generator) -> np.ndarray:
    """The speech ends, or has yet to start, at a quiet moment; the room goes on."""
    at, tone = int(rng.choice(_onsets(sound))), room_tone(sound, len(sound), rng)
    first, second = (fade(sound[:at]), tone) if rng.random() < 0.5 else (tone, fade(sound[at:]))
    joined = np.concatenate([first, second])
    return joined[rng.integers(len(joined) - len(sound) + 1) :][: len(sound)]


def between_sentences(sentence: np.ndarray, length: int, rng: Generator) -> np.ndarray:
    """A whole sentence ends, and after a breath it is said again."""
    breath = room_tone(sentence, samples_in(rng.uniform(0, 1)), rng)
    edge = room_tone(sentence, length, rng)
    before = np.concatenate([edge, sentence, breath[: len(breath) // 2]])[-length:]
    joined = np.concatenate([before, breath[len(breath) // 2 :], sentence, edge])
    return joined[int(rng.uniform(0.1, 0.9) * length) :][:length]


def _onsets(sound: np.ndarray) -> np.ndarray:
    """The few moments, away from the edges, after which the level rises most."""
    level = np.log(sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1) + 1e-5)
    level = level.clip(min=level.max() - 4.5)
    rise = (level[7:] + level[6:-1] - level[1:-6] - level[:-7])[20:-50]
    peaks = np.flatnonzero(rise == maximum_filter1d(rise, 15))
    return (peaks[np.argsort(-rise[peaks])[:4]] + 22) * FRAME


def _held(sound: np.ndarray, at: int, length: int, rng: Generator) -> np.ndarray:
    """The sound at one moment, drawn out: grains from near it, each lined up with the last."""
    held, start, half = np.zeros(length + GRAIN), at, GRAIN // 2
    for position in range(0, length, half):
        near = at - GRAIN + position * half // length + int(rng.integers(-SEARCH, SEARCH))
        candidates = sound[near - SEARCH : near + SEARCH + half]
        follows = sound[start + half : start + GRAIN]
        start = near - SEARCH + int(np.correlate(candidates, follows).argmax())
        held[position : position + GRAIN] += sound[start : start + GRAIN] * np.hanning(GRAIN)
    return held[:length]
