"""The one form that sound has here: mono float32, with full scale at 1."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from preblock.errors import PreblockError

Samples = NDArray[np.float32]

SAMPLE_RATE_HZ = 16_000
WINDOW_S = 3
WINDOW_SAMPLES = WINDOW_S * SAMPLE_RATE_HZ
SPEECH_RMS = 0.05  # the level at which pretrained encoders are given speech

INT16_FULL_SCALE = 32_768
MAX_PEAK = 4.0  # codecs and filters overshoot 1 a little; unscaled integers pass it by far


def as_samples(array: ArrayLike) -> Samples:
    """Check a user's array or tensor, and scale it if it is int16."""
    if isinstance(array, bytes | bytearray):
        raise PreblockError("bytes have no known sample type; pass numpy.frombuffer(data, 'int16')")
    samples = _as_array(array)
    if samples.ndim == 2 and 1 in samples.shape:  # a microphone's column, or torchaudio's row
        samples = samples.ravel()
    if samples.ndim != 1:
        raise PreblockError(f"samples must be one channel, not of shape {samples.shape}")
    if samples.dtype.name == "int16":
        return samples.astype(np.float32) / np.float32(INT16_FULL_SCALE)
    if "float" not in samples.dtype.name:  # JAX's bfloat16 is of no NumPy kind
        raise PreblockError(f"{samples.dtype} samples have no known scale; pass float32 or int16")
    peak = float(np.abs(samples).max()) if len(samples) else 0.0
    if not math.isfinite(peak):
        raise PreblockError("the samples hold NaN or infinity")
    if peak > MAX_PEAK:
        raise PreblockError(f"samples reach {peak:g}; scale them to between -1 and 1")
    return samples.astype(np.float32, copy=False)


def fit_to_window(samples: Samples, length: int = WINDOW_SAMPLES) -> Samples:
    """The last `length` samples. Silence goes in front, so that the window still ends now."""
    return np.pad(samples[-length:], (max(0, length - len(samples)), 0))


def _as_array(array: Any) -> np.ndarray:
    if hasattr(array, "detach"):  # PyTorch's, which may be on a GPU or of a type that NumPy lacks
        return (array.float() if array.is_floating_point() else array).numpy(force=True)
    return np.asarray(array)
