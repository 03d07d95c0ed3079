"""Ratings of fluency and pronunciation, from what `hearing` gives."""

from typing import NamedTuple

import numpy as np

from preblock.inference.phones import PhoneHead
from preblock.labels import SCALES

HIGHEST = 10.0
# Between these counts of phones, speech goes from one sentence, as was rated, to a passage.
SENTENCE_TO_PASSAGE = (45, 65)


def phone_starts(log_posteriors: np.ndarray) -> np.ndarray:
    best = log_posteriors.argmax(axis=1)
    return np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))


def features(frames: np.ndarray, log_posteriors: np.ndarray) -> np.ndarray:
    """The frames' mean and deviation, and their mean at phones. None grows with length."""
    frames, at_phone = np.asarray(frames, np.float32), 1 + 1e-6 - np.exp(log_posteriors[:, 0])
    return np.concatenate(
        [frames.mean(axis=0), frames.std(axis=0), at_phone @ frames / at_phone.sum()]
    )


class Rater(NamedTuple):
    phones: PhoneHead
    weight: np.ndarray  # (scales, features)
    bias: np.ndarray
    passage_weight: np.ndarray  # added in a passage, where a pause between sentences is no fault
    passage_bias: np.ndarray
    word_curve: np.ndarray  # slope and intercept, from GMM-GoP to the logit of a rating's share
    phone_curve: np.ndarray

    def rate(self, frames: np.ndarray, log_posteriors: np.ndarray) -> dict[str, float]:
        heard = features(frames, log_posteriors)
        as_passage = np.interp(len(phone_starts(log_posteriors)), SENTENCE_TO_PASSAGE, (0, 1))
        values = self.weight @ heard + self.bias
        values += as_passage * (self.passage_weight @ heard + self.passage_bias)
        return dict(zip(SCALES, values.clip(0, HIGHEST).tolist(), strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.phones.arrays() | dict(zip(self._fields[1:], self[1:], strict=True))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Rater:
        return cls(PhoneHead.from_arrays(arrays), *(arrays[name] for name in cls._fields[1:]))


def on_curve(curve: np.ndarray, gop: float) -> float:
    return float(HIGHEST / 2 * (1 + np.tanh((curve[0] * gop + curve[1]) / 2)))
