"""The prediction paper's latency protocol, for each runtime that this machine can run."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from preblock.audio import SAMPLE_RATE_HZ, WINDOW_SAMPLES
from preblock.bench.timing import TRIALS, WARM_UPS, noise, times_ms
from preblock.data.lineage import Lineage
from preblock.export import bundle
from preblock.export.graph import exportable
from preblock.export.window_graph import Exportable
from preblock.hardware import one_thread
from preblock.inference.model import Model
from preblock.inference.stream import first_state
from preblock.labels import HEADS
from preblock.tasks.building import build
from preblock.tasks.checkpoint import Checkpoint
from preblock.training.loading import ONNX_FILE, find_checkpoint
from preblock.training.settings import default_config

TITLE = f"One decision from samples, on one thread ({WARM_UPS} warm-ups, {TRIALS} trials)"


def measure(model: str | None) -> list[dict[str, Any]]:
    formats = bundle.writable([])
    if model and (Path(model) / ONNX_FILE).exists():
        return _time_files(Path(model), formats)
    checkpoint, source = find_checkpoint(model) if model else untrained_cnn()
    with tempfile.TemporaryDirectory() as scratch:
        for name in formats:
            bundle.FORMATS[name].write(exportable(checkpoint, source), Path(scratch))
        return _time_files(Path(scratch), formats, exportable(checkpoint, source, portable=False))


def untrained_cnn() -> tuple[Checkpoint, dict[str, str]]:
    return untrained(default_config()["model"])


def untrained(model: dict[str, Any]) -> tuple[Checkpoint, dict[str, str]]:
    """Time does not depend on the weights."""
    platt = {head: {"slope": 1.0, "intercept": 0.0} for head in HEADS}
    thresholds = {head: {"on": 0.6, "off": 0.4} for head in HEADS}
    weights = build(model["network"]).state_dict()
    return Checkpoint(model, weights, Lineage(), platt, thresholds), {"id": "", "name": "untrained"}


def _time_files(
    folder: Path, formats: list[str], eager: Exportable | None = None
) -> list[dict[str, Any]]:
    model = Model(folder / ONNX_FILE)
    hop_s = model.description.hop_s
    inputs = [noise(*model.description.input_shape)[None], *first_state(model.description)]
    calls: dict[str, Callable[[], object]] = {}
    if eager:
        calls["PyTorch"] = partial(eager, *map(torch.from_numpy, inputs))
    for name in formats:
        for path in sorted(folder.glob(f"*{bundle.FORMATS[name].suffix}")):
            for runtime, run in bundle.FORMATS[name].runners(path).items():
                calls[f"{runtime}, {path.name}"] = partial(run, *inputs)
    calls["stream().push, a hop"] = one_push(model)
    with one_thread():
        return [{"runtime": name} | _summary(times_ms(call), hop_s) for name, call in calls.items()]


def one_push(model: Model) -> Callable[[], object]:
    """A call that gives a running stream one more hop, and so gets one decision."""
    stream = model.stream()
    stream.push(noise(WINDOW_SAMPLES))
    return partial(stream.push, noise(round(model.description.hop_s * SAMPLE_RATE_HZ)))


def _summary(times_ms: np.ndarray, hop_s: float) -> dict[str, float]:
    return {
        "mean_ms": float(times_ms.mean()),
        "median_ms": float(np.median(times_ms)),
        "p95_ms": float(np.percentile(times_ms, 95)),
        "deviation_ms": float(times_ms.std(ddof=1)),
        "percent_of_real_time": float(100 * times_ms.mean() / (1000 * hop_s)),
    }
