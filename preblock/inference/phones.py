"""A trained phone head."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from preblock.errors import PreblockError


class PhoneHead(NamedTuple):
    names: list[str]  # the first is "", for no phone
    weight: np.ndarray  # (names, the encoder's width)
    bias: np.ndarray
    prior: np.ndarray  # the mean posterior over the frames that it learned from

    def log_posteriors(self, frames: np.ndarray) -> np.ndarray:
        logits = np.asarray(frames, np.float32) @ self.weight.T + self.bias
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def numbers(self, phones: Iterable[str]) -> list[int]:
        if unknown := set(phones := list(phones)) - set(self.names):
            raise PreblockError(
                f"the phone {min(unknown)} is not among those that the head learned"
            )
        return [self.names.index(phone) for phone in phones]

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"phone_{name}": np.array(value) for name, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> PhoneHead:
        names, *rest = (arrays[f"phone_{name}"] for name in cls._fields)
        return cls(names.tolist(), *rest)
