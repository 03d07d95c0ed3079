"""The prediction paper's latency protocol, for each runtime that this machine can run."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from preblock import artifacts
from preblock.audio import SAMPLE_RATE_HZ
from preblock.export import bundle
from preblock.export.graph import Exportable
from preblock.labels import HEADS
from preblock.loading import ONNX_FILE
from preblock.runtime.model import Model
from preblock.tasks.checkpoint import Checkpoint, Lineage
from preblock.tasks.inference import build
from preblock.tracking import Store
from preblock.training.settings import default_config

WARM_UPS, TRIALS = 20, 500
TITLE = f"One decision from samples, on one thread ({WARM_UPS} warm-ups, {TRIALS} trials)"


def measure(model: str | None) -> list[dict[str, Any]]:
    if model and (Path(model) / ONNX_FILE).exists():
        return _time_files(Path(model))
    checkpoint = artifacts.checkpoint(Store().find(model)) if model else untrained_checkpoint()
    source = {"id": "", "name": model or "untrained"}
    with tempfile.TemporaryDirectory() as scratch:
        for name in bundle.available_formats():
            bundle.FORMATS[name].write(Exportable(checkpoint, source), Path(scratch))
        return _time_files(Path(scratch), Exportable(checkpoint, source, portable=False))


def untrained_checkpoint() -> Checkpoint:
    """Time does not depend on the weights."""
    model = default_config()["model"]
    platt = {head: {"slope": 1.0, "intercept": 0.0} for head in HEADS}
    thresholds = {head: {"on": 0.6, "off": 0.4} for head in HEADS}
    return Checkpoint(model, build(model["network"]).state_dict(), Lineage(), platt, thresholds)


def _time_files(folder: Path, eager: Exportable | None = None) -> list[dict[str, Any]]:
    model = Model(folder / ONNX_FILE)
    hop_s, stream = model.description.hop_s, model.stream()
    window = (
        np.random.default_rng(0).normal(0, 0.1, [1, *model.description.input_shape]).astype("f")
    )
    calls: dict[str, Callable[[], object]] = {}
    if eager:
        calls["PyTorch"] = partial(eager, torch.from_numpy(window))
    for name in bundle.available_formats():
        for path in sorted(folder.glob(f"*{bundle.FORMATS[name].suffix}")):
            for runtime, run in bundle.FORMATS[name].runners(path).items():
                calls[f"{runtime}, {path.name}"] = partial(run, window)
    stream.push(window[0])
    calls["stream().push, a hop"] = partial(stream.push, window[0, : round(hop_s * SAMPLE_RATE_HZ)])
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return [{"runtime": name} | _time(call, hop_s) for name, call in calls.items()]
    finally:
        torch.set_num_threads(threads)


def _time(call: Callable[[], object], hop_s: float) -> dict[str, float]:
    ticks_s = [time.perf_counter()]
    for _ in range(WARM_UPS + TRIALS):
        call()
        ticks_s.append(time.perf_counter())
    times_ms = 1000 * np.diff(ticks_s)[WARM_UPS:]
    return {
        "mean_ms": float(times_ms.mean()),
        "median_ms": float(np.median(times_ms)),
        "p95_ms": float(np.percentile(times_ms, 95)),
        "deviation_ms": float(times_ms.std(ddof=1)),
        "percent_of_real_time": float(100 * times_ms.mean() / (1000 * hop_s)),
    }
