"""espeak-ng through its C interface (speak_lib.h), for speech that comes cut into words."""

import ctypes
from dataclasses import dataclass
from typing import Any

import espeakng_loader
import numpy as np
from scipy.signal import resample_poly

from preblock.audio import SAMPLE_RATE_HZ, Samples, as_samples

SYNCHRONOUS_OUTPUT = 2
RATE_PARAMETER, PITCH_PARAMETER = 1, 3
LIST_END_EVENT, MARK_EVENT, PHONEME_EVENT = 0, 3, 7
PHONEME_EVENTS_IN_IPA = 0x01 | 0x02
CHARACTER_POSITIONS = 1
UTF8_SSML = 0x01 | 0x10


@dataclass(frozen=True)
class Voice:
    name: str
    words_per_min: int
    pitch: int  # espeak-ng's scale, 0 to 100


class Event(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("unique_identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("audio_position_ms", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("id", ctypes.c_char * 8),
    )


Callback = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(Event)
)


class Synthesiser:
    def __init__(self, timed_phones: bool = False) -> None:
        self._library = ctypes.CDLL(espeakng_loader.get_library_path())
        data_path = espeakng_loader.get_data_path().encode()
        options = PHONEME_EVENTS_IN_IPA * timed_phones
        self._rate_hz = self._library.espeak_Initialize(
            SYNCHRONOUS_OUTPUT, 1000, data_path, options
        )
        self.phones: list[tuple[int, str]] = []  # of the last sentence: start in ms, and symbol
        self._library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        self._callback = Callback(self._receive)
        self._library.espeak_SetSynthCallback(self._callback)
        self._voice: Voice | None = None
        self._chunks: list[np.ndarray] = []
        self._marks_ms: list[int] = []

    def say(self, words: list[str], voice: Voice) -> list[Samples]:
        """Speak the words as one sentence, and return the sound of each."""
        if voice != self._voice:
            if self._library.espeak_SetVoiceByName(voice.name.encode()):
                raise RuntimeError(f"espeak-ng has no voice {voice.name}")
            self._library.espeak_SetParameter(RATE_PARAMETER, voice.words_per_min, 0)
            self._library.espeak_SetParameter(PITCH_PARAMETER, voice.pitch, 0)
            self._voice = voice
        self._chunks, self._marks_ms, self.phones = [], [], []
        # Word events skip words that espeak-ng runs together ("in the"); marks do not.
        text = ' <mark name="w"/>'.join(words).encode()
        size = ctypes.c_size_t(len(text) + 1)
        self._library.espeak_Synth(text, size, 0, CHARACTER_POSITIONS, 0, UTF8_SSML, None, None)
        sound = as_samples(np.concatenate(self._chunks))
        sound = resample_poly(sound, SAMPLE_RATE_HZ, self._rate_hz)
        sound = sound[: np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())[-1] + 1]
        return np.split(sound, [mark * SAMPLE_RATE_HZ // 1000 for mark in self._marks_ms])

    def _receive(self, samples: Any, count: int, events: Any) -> int:
        if count:
            self._chunks.append(np.ctypeslib.as_array(samples, (count,)).copy())
        index = 0
        while events[index].type != LIST_END_EVENT:
            if events[index].type == MARK_EVENT:
                self._marks_ms.append(events[index].audio_position_ms)
            elif events[index].type == PHONEME_EVENT:
                self.phones.append((events[index].audio_position_ms, events[index].id.decode()))
            index += 1
        return 0
