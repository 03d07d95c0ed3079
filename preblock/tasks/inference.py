"""Run trained networks and front ends, in float32 and in one process."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import torch
from hydra.errors import InstantiationException
from hydra.utils import UNSAFE_DISABLE_EXECUTION_CHECKS, instantiate
from torch import Tensor, nn

from preblock.corpora.audit import Span
from preblock.data.examples import Examples
from preblock.data.features import Extractor, Windows, cached_windows
from preblock.data.frames import Frames, cached_frames
from preblock.data.history import heard_spans
from preblock.data.row_module import in_batches
from preblock.errors import PreblockError, one_line
from preblock.tasks.hardware import one_thread

BATCH_CLIPS = 16  # small enough for the activations to stay in the processor's cache


def build(spec: Any, **arguments: Any) -> Any:
    """The object that a config names, given plain types."""
    try:
        return instantiate(
            spec,
            _convert_="all",
            _execution_whitelist_=UNSAFE_DISABLE_EXECUTION_CHECKS,
            **arguments,
        )
    except InstantiationException as error:
        if isinstance(error.__cause__, PreblockError | OSError):
            raise error.__cause__ from None
        raise PreblockError(one_line(error)) from error


@torch.no_grad()
def run_network(
    network: nn.Module,
    windows: Windows,
    rows: np.ndarray,
    forward: Callable[[Tensor], Tensor] | None = None,
) -> np.ndarray:
    """The network's outputs for these rows, on the device where it lies."""
    device, was_training = next(network.parameters()).device, network.training
    network.eval().to(memory_format=torch.channels_last)
    outputs = [
        (forward or network)(torch.from_numpy(windows[batch]).to(device).float()).cpu()
        for batch in in_batches(rows, BATCH_CLIPS)
    ]
    network.train(was_training)
    if not (joined := torch.cat(outputs)).isfinite().all():
        raise PreblockError("training diverged: the model gives NaN; lower optimizer.lr")
    return joined.numpy()


def extractor(front_end_spec: dict[str, Any], device: torch.device) -> Extractor:
    front_end = build(front_end_spec)
    if next(front_end.parameters(), None) is None:
        device = torch.device("cpu")  # only an encoder is worth moving
    front_end.to(device)

    @torch.no_grad()
    def extract(samples: np.ndarray) -> np.ndarray:
        return (
            front_end(torch.from_numpy(samples).to(device)).to(front_end.cache_dtype).cpu().numpy()
        )

    return extract


def model_windows(examples: Examples, model: dict[str, Any], device: torch.device) -> Windows:
    """What a model of this config hears for each clip."""
    heard = heard_spans(examples.clips, model["clips"], examples.pairing, examples.corpus.root)
    return _windows(heard, model["front_end"], device)


def span_windows(spans: Iterable[Span], front_end: dict[str, Any], device: torch.device) -> Windows:
    return _windows([[span] for span in spans], front_end, device)


def utterance_frames(spans: pd.Series, front_end: dict[str, Any], device: torch.device) -> Frames:
    """The front end's output for each whole utterance, by the index of `spans`."""

    def make_extractor() -> Callable[[np.ndarray], np.ndarray]:
        extract = extractor(front_end, device)
        return lambda samples: extract(samples[None])[0]

    with one_thread() as threads:
        return cached_frames(spans, front_end, make_extractor, threads)


def _windows(heard: list[list[Any]], front_end: dict[str, Any], device: torch.device) -> Windows:
    return cached_windows(heard, front_end, lambda: extractor(front_end, device))
