"""The prediction paper's protocol for timing a call."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

WARM_UPS, TRIALS = 20, 500


def times_ms(call: Callable[[], object], trials: int = TRIALS) -> np.ndarray:
    warm_ups, ticks_s = max(1, WARM_UPS * trials // TRIALS), [time.perf_counter()]
    for _ in range(warm_ups + trials):
        call()
        ticks_s.append(time.perf_counter())
    return 1000 * np.diff(ticks_s)[warm_ups:]


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def noise(samples: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, 0.1, samples).astype(np.float32)
