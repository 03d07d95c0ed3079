"""Ratings of fluency and pronunciation, from what `hearing` gives."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from preblock.labels import SCALES
from preblock.runtime.hearing import is_loud
from preblock.runtime.phones import PhoneHead

HIGHEST = 10.0
PAUSE_FRAMES = (10, 25)  # 200 ms and 500 ms
TIMING_FEATURES = 12


def phone_starts(log_posteriors: np.ndarray) -> np.ndarray:
    best = log_posteriors.argmax(axis=1)
    return np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))


def features(frames: np.ndarray, log_posteriors: np.ndarray) -> np.ndarray:
    """The frames' means and deviations, and then rates and shares. None grows with length."""
    frames, starts = np.asarray(frames, np.float32), phone_starts(log_posteriors)
    loud, count = is_loud(frames[:, -1]), len(starts) + 1
    pauses = np.array([len(list(run)) for is_on, run in groupby(loud) if not is_on][1:-1])
    gaps = np.diff(starts) if len(starts) > 1 else np.array([len(frames)])
    at_phones = log_posteriors[starts] if len(starts) else log_posteriors
    timing = [
        np.log(count / len(frames)),
        np.log(count / loud.sum()),
        np.log(gaps).mean(),
        np.log(gaps).std(),
        np.log(gaps.mean()),
        *(gaps[gaps > least].sum() / gaps.sum() for least in PAUSE_FRAMES),
        *(pauses[pauses >= least].sum() / len(frames) for least in PAUSE_FRAMES),
        (pauses >= PAUSE_FRAMES[0]).sum() / count,
        at_phones.max(axis=1).mean(),
        (np.exp(at_phones) * at_phones).sum(axis=1).mean(),
    ]
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0), timing], dtype=np.float32)


class Rater(NamedTuple):
    phones: PhoneHead
    weight: np.ndarray  # (scales, features)
    bias: np.ndarray
    word_curve: np.ndarray  # slope and intercept, from GMM-GoP to the logit of a rating's share
    phone_curve: np.ndarray

    def rate(self, frames: np.ndarray, log_posteriors: np.ndarray) -> dict[str, float]:
        values = self.weight @ features(frames, log_posteriors) + self.bias
        return dict(zip(SCALES, values.clip(0, HIGHEST).tolist(), strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.phones.arrays() | dict(zip(self._fields[1:], self[1:], strict=True))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Rater":
        return cls(PhoneHead.from_arrays(arrays), *(arrays[name] for name in cls._fields[1:]))


def on_curve(curve: np.ndarray, gop: float) -> float:
    return float(HIGHEST / 2 * (1 + np.tanh((curve[0] * gop + curve[1]) / 2)))
