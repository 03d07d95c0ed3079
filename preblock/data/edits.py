"""Stuttering and ordinary pauses, cut into real speech, with the origin of every sample.

A track is (2, samples): the sound, and under it each sample's place in the original, or one of
the negative marks below where it was put in. So the labels of an edited copy's frames are known.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import resample_poly

from preblock.audio import WINDOW_SAMPLES
from preblock.corpora.simulator.sounds import fade, samples_in

BLOCK, PROLONGATION, SOUND_REP, PAUSE = -1, -2, -3, -4
STEP = samples_in(0.01)
GRAIN = samples_in(0.04)
SEARCH = samples_in(0.008)  # covers a pitch period, either way
MARGIN_STEPS = 25
RELEASE_S = 0.12  # transcribers count the syllable that at last comes out


def track(sound: np.ndarray) -> np.ndarray:
    return np.stack([sound, np.arange(len(sound))]).astype(np.float32)


def at_any_speed(edited: np.ndarray, rng: Generator) -> np.ndarray:
    """More often faster and higher than slower, which brings adults nearer to children."""
    sound = resample_poly(edited[0], 40, rng.integers(35, 51))
    places = np.linspace(0, edited.shape[1] - 1, len(sound)).astype(int)
    return np.stack([sound, edited[1, places]])


def window(edited: np.ndarray, rng: Generator) -> np.ndarray:
    """A window that keeps the middle of what was put in. The room fills what is lacking."""
    if (spare := edited.shape[1] - WINDOW_SAMPLES) < 0:
        tone, before = _tone(edited[0], -spare, PAUSE, rng), rng.integers(-spare + 1)
        return np.hstack([tone[:, :before], edited, tone[:, before:]])
    first, last = 0, spare
    if len(new := np.flatnonzero(edited[1] < 0)):
        middle = new[len(new) // 2]
        first, last = np.clip(middle - WINDOW_SAMPLES * np.array([0.85, 0.15]), 0, spare)
    return edited[:, rng.integers(int(first), int(last) + 1) :][:, :WINDOW_SAMPLES]


def stutter(edited: np.ndarray, rng: Generator) -> np.ndarray:
    """Delay one syllable with a repetition, a block or a prolongation."""
    sound = edited[0]
    at = int(rng.choice(_onsets(sound)))

    def gap(shortest_s: float, longest_s: float, mark: int) -> np.ndarray:
        length_s = np.exp(rng.uniform(np.log(shortest_s), np.log(longest_s)))
        return _tone(sound, samples_in(length_s), mark, rng)

    def attempt(unit_s: float, mark: int) -> np.ndarray:
        unit = sound[at : at + samples_in(unit_s * rng.uniform(0.7, 1.3))]
        unit = resample_poly(unit, 20, rng.integers(19, 22))  # no two attempts are the same
        return _marked(fade(unit) * rng.uniform(0.5, 1.1), mark)

    mark = int(rng.choice([SOUND_REP, BLOCK, PROLONGATION], p=[0.45, 0.2, 0.35]))
    if mark == SOUND_REP:
        unit_s, pieces = rng.uniform(0.06, 0.2), []
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5])):
            pieces += [attempt(unit_s, mark), gap(0.03, 0.3, mark)]
    elif mark == BLOCK:
        pieces = [attempt(rng.uniform(0.04, 0.12), mark), gap(0.3, 2, mark)]
    else:
        at += samples_in(rng.uniform(-0.05, 0.1))
        length = samples_in(0.25 * 5 ** rng.random())
        pieces = [_marked(_held(sound, at, length, rng), mark)]
    before, after = edited[:, :at].copy(), edited[:, at:].copy()
    before[0], after[0] = fade(before[0]), fade(after[0])
    after[1, : samples_in(RELEASE_S)] = mark
    return np.hstack([before, *pieces, after])


def hiss(edited: np.ndarray, rng: Generator) -> np.ndarray:
    """Prolong one of the sounds most like an s or an f, wherever in its word it is."""
    sound = edited[0]
    sharpness = uniform_filter1d(_level(np.diff(sound, 2)) - 0.8 * _level(sound[2:]), 5)
    at = int(rng.choice(_peaks(sharpness[MARGIN_STEPS:-MARGIN_STEPS], 2)) + MARGIN_STEPS) * STEP
    grains = sound[at - GRAIN // 2 + np.arange(-STEP, STEP + 1, STEP)[:, None] + np.arange(GRAIN)]
    held = _noise_like(grains, samples_in(0.2 * 5 ** rng.random()), rng) * grains.std()
    held *= np.interp(np.linspace(0, 3, len(held)), range(4), rng.uniform(0.6, 1.2, 4))
    edited = edited.copy()
    edited[1, at - samples_in(RELEASE_S / 2) : at + samples_in(RELEASE_S)] = PROLONGATION
    return np.hstack([edited[:, :at], _marked(held, PROLONGATION), edited[:, at:]])


def pause(edited: np.ndarray, rng: Generator) -> np.ndarray:
    """Draw out the quietest fifth of a second, where a phrase is likeliest to have ended."""
    quiet = uniform_filter1d(_level(edited[0]), 20)[MARGIN_STEPS:-MARGIN_STEPS]
    at = (int(quiet.argmin()) + MARGIN_STEPS) * STEP
    tone = _tone(edited[0], samples_in(rng.uniform(0.3, 2.2)), PAUSE, rng)
    return np.hstack([edited[:, :at], tone, edited[:, at:]])


def between_sentences(first: np.ndarray, second: np.ndarray, rng: Generator) -> np.ndarray:
    """The sound of one sentence's end, a rest, and the next one's start."""
    rest = _tone(first, samples_in(rng.uniform(0.05, 2)), PAUSE, rng) * [[rng.random() < 0.7], [1]]
    return np.hstack([track(first[-WINDOW_SAMPLES:]), rest, track(second[:WINDOW_SAMPLES])])


def _marked(sound: np.ndarray, mark: int) -> np.ndarray:
    return np.stack([sound, np.full(len(sound), mark)])


def _tone(sound: np.ndarray, length: int, mark: int, rng: Generator) -> np.ndarray:
    """Noise with the spectrum of the sound's quietest moments, and at least 25 dB below it."""
    grains = np.resize(sound, (max(1, len(sound) // GRAIN), GRAIN))
    quietest = grains[np.argsort(grains.std(axis=1))[:3]]
    level = min(quietest.std(), sound.std() / 18)
    return _marked(_noise_like(quietest, length, rng) * level, mark)


def _noise_like(grains: np.ndarray, length: int, rng: Generator) -> np.ndarray:
    """Of unit power."""
    shape = np.abs(np.fft.rfft(grains * np.hanning(GRAIN))).mean(axis=0)
    spectrum = np.fft.rfft(rng.standard_normal((length // 4096 + 1) * 4096))
    spectrum *= np.interp(np.linspace(0, 1, len(spectrum)), np.linspace(0, 1, len(shape)), shape)
    tone = np.fft.irfft(spectrum)
    return (tone / (tone.std() + 1e-12))[:length]


def _level(sound: np.ndarray) -> np.ndarray:
    return np.log(sound[: len(sound) // STEP * STEP].reshape(-1, STEP).std(axis=1) + 1e-7)


def _onsets(sound: np.ndarray) -> np.ndarray:
    """The few moments, away from the edges, after which the level rises most."""
    level = _level(sound)
    level = level.clip(min=level.max() - 4.5)
    rise = (level[7:] + level[6:-1] - level[1:-6] - level[:-7])[MARGIN_STEPS:-MARGIN_STEPS]
    return (_peaks(rise, 4) + MARGIN_STEPS + 2) * STEP


def _peaks(values: np.ndarray, count: int) -> np.ndarray:
    peaks = np.flatnonzero(values == maximum_filter1d(values, 15))
    return peaks[np.argsort(-values[peaks])[:count]]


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
