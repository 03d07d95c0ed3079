"""Where there is speech, by Silero's detector, in a recording of any level."""

import faster_whisper.vad as silero
import numpy as np

from preblock.audio import SAMPLE_RATE_HZ, SPEECH_RMS, Samples
from preblock.inference.chunking import FRAME_SAMPLES
from preblock.inference.utterance import levels_of

# A silence is cut down to its two margins, so that Whisper has none to invent text for.
SILENCES = {"min_silence_duration_ms": 400, "speech_pad_ms": 200}
FAINT, LIKELY, SURE = 0.15, 0.5, 0.9  # probabilities of speech
PEAK_FRAMES, PEAK_RATIO = 25, 5.6  # a peak lasts under 0.5 s, and stands 15 dB above the rest
SHORTEST_BESIDE_PEAK_S = 1.5  # with the margins


def speech_in(samples: Samples, threshold: float = LIKELY) -> Samples:
    """The speech alone, of samples that are `loud_enough`."""
    spans = silero.get_speech_timestamps(samples, silero.VadOptions(threshold, **SILENCES))
    return np.concatenate([samples[:0], *(samples[each["start"] : each["end"]] for each in spans)])


def may_hold_speech(samples: Samples) -> bool:
    return len(speech_in(loud_enough(samples), FAINT)) > 0


def loud_enough(samples: Samples) -> Samples:
    """The detector would pass over a quiet recording."""
    loudest = float(np.percentile(levels_of(samples), 99))
    return samples * np.float32(SPEECH_RMS / loudest) if 0 < loudest < SPEECH_RMS else samples


def without_peak(samples: Samples) -> Samples:
    """Turn down a knock or a cough that would be taken for the level of the speech."""
    levels = levels_of(samples)
    ranked = np.sort(levels)[::-1]
    if len(ranked) <= PEAK_FRAMES:
        return samples
    rest = ranked[PEAK_FRAMES]
    if max(ranked[4], np.percentile(levels, 99)) <= PEAK_RATIO * rest:
        return samples
    widened = np.lib.stride_tricks.sliding_window_view(np.pad(levels, 1), 3).max(axis=1)
    gains = np.minimum(1, 2 * rest / (widened + 1e-9))
    middles = (np.arange(len(levels)) + 0.5) * FRAME_SAMPLES
    limited = samples * np.interp(np.arange(len(samples)), middles, gains).astype(np.float32)
    # Where little else is said, the peak is a short word.
    beside_s = len(speech_in(loud_enough(limited))) / SAMPLE_RATE_HZ
    return limited if beside_s > SHORTEST_BESIDE_PEAK_S else samples
