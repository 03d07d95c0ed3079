"""Goodness of pronunciation, from a phone head's posteriors. Class 0 is "no phone"."""

from collections.abc import Sequence

import numpy as np
import torch
from torchaudio.functional import forced_align, merge_tokens

from preblock.errors import PreblockError
from preblock.inference.chunking import FRAME_S

MIN_FRAMES_PER_PHONE = 2  # nobody says more than 25 phones a second


def align(log_posteriors: np.ndarray, phones: Sequence[int]) -> tuple[list[slice], float]:
    """The frames of each phone on the likeliest path through them all, and its log probability."""
    if len(log_posteriors) < MIN_FRAMES_PER_PHONE * len(phones):
        raise PreblockError(
            f"the text is too long for its audio: {len(phones)} phones "
            f"in {len(log_posteriors) * FRAME_S:.1f} s"
        )
    path, scores = forced_align(torch.tensor(log_posteriors)[None], torch.tensor([phones]))
    spans = merge_tokens(path[0], scores[0])
    return [slice(span.start, span.end) for span in spans], float(scores.sum())


def likeliest_ways(log_posteriors: np.ndarray, ways: list[list[list[int]]]) -> list[int]:
    """For each word, which of its pronunciations best fits the frames between its neighbours."""
    spans, _ = align(log_posteriors, [phone for word in ways for phone in word[0]])
    edges = [slice(0, 0), *spans, slice(len(log_posteriors), None)]
    chosen, first = [], 0
    for word in ways:
        last = first + len(word[0])
        frames = log_posteriors[edges[first].stop : edges[last + 1].start]
        fits = [
            align(frames, way)[1] if len(word) > 1 and len(frames) >= 2 * len(way) else -np.inf
            for way in word
        ]
        chosen.append(int(np.argmax(fits)))
        first = last
    return chosen


def goodness(log_posteriors: np.ndarray, phone: int, prior: np.ndarray) -> dict[str, float]:
    """Of one phone over its frames: equations 1, 2 and 4 of the pronunciation paper."""
    mean = np.exp(log_posteriors.astype(float)).mean(axis=0)
    return {
        "gmm": float(log_posteriors[:, phone].mean()),
        "nn": float(np.log(mean[phone]) - np.log(mean.max())),
        "dnn": float(mean[phone] / prior[phone]),
    }
