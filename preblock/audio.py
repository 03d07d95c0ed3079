"""Any file or array as 16 kHz mono float32. The only place that decodes."""

import gc
import io
import math
import wave
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from os import PathLike
from pathlib import Path

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from preblock.errors import PreblockError
from preblock.files import atomic

Samples = NDArray[np.float32]

SAMPLE_RATE_HZ = 16_000
WINDOW_S = 3
WINDOW_SAMPLES = WINDOW_S * SAMPLE_RATE_HZ
SPEECH_RMS = 0.05  # the level at which pretrained encoders are given speech
BLOCK_SAMPLES = 10 * SAMPLE_RATE_HZ
SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".m4a", ".opus", ".ogg", ".oga", ".aac", ".aif", ".aiff"),
    *(".caf", ".wma", ".mp4", ".mov", ".webm", ".mkv"),
)

INT16_FULL_SCALE = 32_768
MAX_PEAK = 16.0  # float audio may pass 1 a little; unscaled integers pass it by far
DEAD_CHANNEL_POWER_SHARE = 1e-3
RESAMPLERS_PER_COLLECTION = 50

_resamplers_made = count(1)


class EmptyAudioError(PreblockError):
    """A file with no samples in it."""


def as_samples(array: ArrayLike) -> Samples:
    """Check a user's 16 kHz array, and scale it if it is int16."""
    samples = np.asarray(array)
    if samples.ndim == 2 and samples.shape[1] == 1:  # as microphone libraries give mono
        samples = samples[:, 0]
    if samples.ndim != 1:
        raise PreblockError(f"samples must be one channel, not of shape {samples.shape}")
    if samples.dtype == np.int16:
        return samples.astype(np.float32) / np.float32(INT16_FULL_SCALE)
    if samples.dtype.kind != "f":
        raise PreblockError(f"{samples.dtype} samples have no known scale; pass float32 or int16")
    peak = float(np.abs(samples).max(initial=0))
    if not math.isfinite(peak):
        raise PreblockError("the samples hold NaN or infinity")
    if peak > MAX_PEAK:
        raise PreblockError(f"samples reach {peak:g}; scale them to between -1 and 1")
    return samples.astype(np.float32, copy=False)


def load(source: str | PathLike[str] | ArrayLike) -> Samples:
    """A whole file or array."""
    return np.concatenate(list(blocks(source)))


def blocks(source: str | PathLike[str] | ArrayLike) -> Iterator[Samples]:
    """A file or array in pieces, so that its length costs no memory."""
    if not isinstance(source, str | PathLike):
        yield as_samples(source)
        return
    path = Path(source)
    if not path.is_file():
        raise PreblockError(f"{path}: no such file")
    if path.stat().st_size == 0:
        raise EmptyAudioError(f"{path}: the file is empty")
    try:
        yield from _decode(path)
    except PreblockError as error:
        raise type(error)(f"{path}: {error}") from error
    except av.FFmpegError as error:
        raise PreblockError(f"{path}: not audio, or cut off ({error.strerror})") from error


def duration_s(path: Path) -> float | None:
    """The length that a file's header gives, if it gives one."""
    try:
        with _open(path) as container:
            return container.duration / av.time_base if container.duration else None
    except av.FFmpegError:
        return None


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
            sink.mux(stream.encode(_frame(piece, SAMPLE_RATE_HZ)))
        sink.mux(stream.encode(None))
    return encoded.getvalue()


class Resampler:
    """Mono samples at a microphone's rate, as they arrive, to 16 kHz."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz, self._resampler = rate_hz, _resampler(layout="mono")

    def push(self, samples: ArrayLike) -> Samples:
        frames = self._resampler.resample(_frame(as_samples(samples), self._rate_hz))
        return np.concatenate([np.zeros(0, np.float32), *(each.to_ndarray()[0] for each in frames)])


def through_opus(samples: Samples, bits_per_s: int) -> Samples:
    """What is left of the samples after Opus at this bit rate."""
    with av.open(io.BytesIO(encode([samples], "ogg", "libopus", bits_per_s)), "r") as source:
        return np.concatenate(list(_resample(source.decode(audio=0))), axis=1)[0, : len(samples)]


def fit_to_window(samples: Samples, length: int = WINDOW_SAMPLES) -> Samples:
    """The last `length` samples. Silence goes in front, so that the window still ends now."""
    return np.pad(samples[-length:], (max(0, length - len(samples)), 0))


def _resampler(layout: str | None = None, frame_size: int | None = None) -> av.AudioResampler:
    # A used one holds megabytes in a reference cycle, which the collector takes for a few bytes.
    if next(_resamplers_made) % RESAMPLERS_PER_COLLECTION == 0:
        gc.collect()
    return av.AudioResampler("flt", layout, SAMPLE_RATE_HZ, frame_size, threads=1)


def _frame(samples: Samples, rate_hz: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "flt", "mono")
    frame.sample_rate = rate_hz
    return frame


def _open(path: Path) -> av.container.InputContainer:
    # A playlist can name URLs, and decoding must never reach the network.
    options = {"protocol_whitelist": "file"}
    if path.suffix.lower() == ".wav":
        options["max_probe_packets"] = "1"  # looking for DTS in it takes five times its decoding
    return av.open(f"file:{path}", "r", options=options)


def _decode(path: Path) -> Iterator[Samples]:
    with _open(path) as container:
        if not container.streams.audio:
            raise PreblockError("the file has no sound track")
        stream = container.streams.audio[0]
        decoded = 0
        for channels in _resample(_frames(container, stream)):
            decoded += channels.shape[1]
            yield as_samples(_mix(channels))
        if decoded == 0:
            raise EmptyAudioError("the file is empty")
        if stream.duration and stream.time_base and not _length_is_a_guess(container, path):
            found_s, promised_s = decoded / SAMPLE_RATE_HZ, stream.duration * stream.time_base
            if found_s < 0.99 * promised_s - 0.25:
                raise PreblockError(f"cut off after {found_s:.1f} s of {float(promised_s):.1f} s")


def _length_is_a_guess(container: av.container.InputContainer, path: Path) -> bool:
    """FFmpeg estimates the length of a bare MP3 or AAC stream from its size and bit rate."""
    if container.format.name not in ("mp3", "aac"):
        return False
    stream = container.streams.audio[0]
    promised_bytes = (container.duration or 0) / av.time_base * (stream.bit_rate or 0) / 8
    return promised_bytes <= 1.01 * path.stat().st_size


def _frames(
    container: av.container.InputContainer, stream: av.AudioStream
) -> Iterator[av.AudioFrame]:
    for packet in container.demux(stream):
        if packet.is_corrupt and not _was_piped(container):
            raise PreblockError("cut off: it holds less audio than its header says")
        yield from packet.decode()


def _was_piped(container: av.container.InputContainer) -> bool:
    """A WAV written to a pipe has a huge placeholder for a size, so it always ends 'early'."""
    with Path(container.name.removeprefix("file:")).open("rb") as file:
        header = file.read(8)
    return header[:4] == b"RIFF" and not 0 < int.from_bytes(header[4:], "little") < 0x7FFF0000


def _resample(frames: Iterator[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    """Blocks of shape (channels, samples). Joined files may change rate or layout midway."""

    def kind(frame: av.AudioFrame) -> tuple[int, str, str]:
        return frame.sample_rate, frame.layout.name, frame.format.name

    for (rate_hz, _, sample_format), alike in groupby(frames, kind):
        gathered = _gathered(alike, BLOCK_SAMPLES * rate_hz // SAMPLE_RATE_HZ)
        scale = np.float32(1)
        if (rate_hz, sample_format) == (SAMPLE_RATE_HZ, "s16"):
            scale /= INT16_FULL_SCALE  # most corpora; starting a resampler would double their cost
        else:
            resampler = _resampler(frame_size=BLOCK_SAMPLES)
            gathered = chain.from_iterable(map(resampler.resample, chain(gathered, [None])))
        for block in gathered:
            yield (
                (block.to_ndarray() * scale)
                .astype(np.float32, copy=False)
                .reshape(block.samples, -1)
                .T
            )


def _gathered(frames: Iterable[av.AudioFrame], samples: int) -> Iterator[av.AudioFrame]:
    """A codec's small frames as large ones, which are far cheaper to convert."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        yield from queue.read_many(samples)
    if rest := queue.read():
        yield rest


def _mix(channels: NDArray[np.float32]) -> Samples:
    """The mean of the live channels: an unplugged one would otherwise halve the level."""
    if len(channels) == 1:
        return channels[0]
    channels = np.ascontiguousarray(channels)
    power = np.square(channels).mean(axis=1)
    dead = power < DEAD_CHANNEL_POWER_SHARE * power.max()
    return channels[~dead].mean(axis=0)
