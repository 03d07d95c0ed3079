"""Samples as a file."""

import io
import wave
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from preblock.audio.resampling import mono_frame
from preblock.audio.samples import INT16_FULL_SCALE, SAMPLE_RATE_HZ, Samples
from preblock.files import atomic


def write_wav(path: Path, pieces: Iterable[Samples]) -> None:
    with atomic(path) as draft, wave.open(str(draft), "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
        for piece in pieces:
            levels = np.rint(piece * INT16_FULL_SCALE).clip(-INT16_FULL_SCALE, INT16_FULL_SCALE - 1)
            wav.writeframes(levels.astype("<i2").tobytes())


def encode(pieces: Iterable[Samples], container: str, codec: str, bits_per_s: int) -> bytes:
    with av.open(encoded := io.BytesIO(), "w", container) as sink:
        stream = sink.add_stream(codec, SAMPLE_RATE_HZ, bit_rate=bits_per_s, layout="mono")
        assert isinstance(stream, av.AudioStream)
        for piece in pieces:
            sink.mux(stream.encode(mono_frame(piece, SAMPLE_RATE_HZ)))
        sink.mux(stream.encode(None))
    return encoded.getvalue()
